from collections.abc import Mapping
from typing import IO, Any

from rest_framework.parsers import BaseParser, MultiPartParser

from governance.errors import Invalid
from governance.lib import json_input
from memory.text.cleaning import clean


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


class FormWithFileParser(MultiPartParser):
    """Gives a plain dict, as the JSON parser does. A file is its name and content."""

    def parse(self, *arguments: Any, **options: Any) -> Any:
        form: Any = super().parse(*arguments, **options)
        given: dict[str, Any] = {}
        for name, values in (*form.data.lists(), *form.files.lists()):
            if len(values) > 1 or clean(name) in given:
                raise Invalid("Send this field once.", field=clean(name)[:100])
            [value] = values
            is_text = isinstance(value, str)
            given[clean(name)] = clean(value) if is_text else (clean(value.name), value.read())
        return given


WITH_FILES = (CleanJSONParser, FormWithFileParser)
