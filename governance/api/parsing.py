from collections.abc import Mapping
from typing import IO, Any

from rest_framework.parsers import BaseParser

from governance import json_input


class CleanJSONParser(BaseParser):
    media_type = "application/json"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        assert parser_context is not None
        # Django's `body`, unlike the stream, keeps to the size limit.
        return json_input.read_object(parser_context["request"]._request.body, "The body")
