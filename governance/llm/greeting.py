"""The question that shows whether a model's settings work. It holds nothing from memory."""

import json
from typing import Any

from governance.llm.chat import Question


def _said(reply: dict[str, Any]) -> str:
    greeting = reply.get("greeting")
    return greeting if isinstance(greeting, str) else json.dumps(reply, ensure_ascii=False)


QUESTION = Question(
    system="This is a test of the connection. Greet the user in one short sentence.",
    user="Are you there?",
    schema={
        "type": "object",
        "properties": {"greeting": {"type": "string"}},
        "required": ["greeting"],
        "additionalProperties": False,
    },
    parse=_said,
    is_public=True,
)
