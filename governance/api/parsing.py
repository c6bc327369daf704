import json
from collections.abc import Mapping
from typing import IO, Any

from rest_framework.parsers import BaseParser

from governance.errors import Invalid
from memory.text.cleaning import clean_json

DEEPEST = 32


class CleanJSONParser(BaseParser):
    media_type = "application/json"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        assert parser_context is not None
        too_deep = Invalid(f"JSON may be nested at most {DEEPEST} deep.", code="too_deep")
        try:
            # Django's `body`, unlike the stream, keeps to the size limit.
            parsed = json.loads(parser_context["request"]._request.body, parse_constant=_refuse)
        except RecursionError as error:
            raise too_deep from error
        except ValueError as error:
            raise Invalid(f"The body isn't valid JSON: {error}.", code="invalid_json") from error
        if not isinstance(parsed, dict):
            raise Invalid("The body must be a JSON object.", code="invalid_json")
        if _is_too_deep(parsed):
            raise too_deep
        return clean_json(parsed)


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} isn't a number")


def _is_too_deep(parsed: Any) -> bool:
    level = [parsed]
    for _ in range(DEEPEST):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return False
    return True
