"""Which optional parameters an endpoint takes, learned from what it refuses."""

import re
from typing import Any

# Refusals come as 400 or 422, and from some local servers as 500 or 501.
REFUSAL_STATUSES = {400, 422, 500, 501}

_MENTIONS = {
    "limit": re.compile(r"max_(?:completion_|new_|output_)?tokens"),
    "temperature": re.compile(r"temperature"),
    "format": re.compile(r"response.format|json.(?:schema|object|mode)|structured.output|grammar"),
}


class Dialect:
    """Each parameter has a list of forms, best first. A refusal moves it on to the next."""

    def __init__(self, schema_name: str, schema: dict[str, Any]) -> None:
        by_schema = {"name": schema_name, "schema": schema, "strict": True}
        # max_tokens goes first: servers that don't know the newer name tend to ignore it silently.
        self._forms: dict[str, list[Any]] = {
            "limit": ["max_tokens", "max_completion_tokens"],
            "temperature": [0],
            "format": [{"type": "json_schema", "json_schema": by_schema}, {"type": "json_object"}],
        }

    @property
    def sends_schema(self) -> bool:
        return any("json_schema" in form for form in self._forms["format"])

    def parameters(self, max_tokens: int) -> dict[str, Any]:
        parameters = {}
        if names := self._forms["limit"]:
            parameters[names[0]] = max_tokens
        if temperatures := self._forms["temperature"]:
            parameters["temperature"] = temperatures[0]
        if formats := self._forms["format"]:
            parameters["response_format"] = formats[0]
        return parameters

    def adapt(self, error_body: object) -> bool:
        """Give way on the parameter that the error names. False if it names none that we send."""
        complaint = _complaint(error_body).lower()
        for parameter, mention in _MENTIONS.items():
            if self._forms[parameter] and mention.search(complaint):
                del self._forms[parameter][0]
                return True
        return False


def _complaint(body: object) -> str:
    """The error's words, without the copy of our request that some servers add."""
    if isinstance(body, dict):
        return " ".join(
            _complaint(value) for key, value in body.items() if key not in ("input", "body")
        )
    if isinstance(body, list):
        return " ".join(map(_complaint, body))
    return str(body)
