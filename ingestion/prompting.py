"""What the jobs that ask a model share: prompts, schemas and reading replies."""

from importlib import resources
from typing import Any

from governance.llm.chat import BadReply

TEXT = {"type": "string"}


def prompt(package: str, name: str) -> str:
    return resources.files(package).joinpath(f"{name}.txt").read_text(encoding="utf-8")


def list_of(**fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": object_of(**fields)}


def object_of(**fields: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def entries(reply: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """A missing list is a bad reply, and never "nothing found". A bad entry is rejected alone."""
    if not isinstance(reply.get(name), list):
        raise BadReply(f"“{name}” must be a list, which may be empty.")
    return [entry if isinstance(entry, dict) else {} for entry in reply[name]]


def one_line(entry: dict[str, Any], name: str) -> str:
    value = entry.get(name)
    return " ".join(value.split()) if isinstance(value, str) else ""
