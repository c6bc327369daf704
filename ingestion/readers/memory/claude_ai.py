"""Claude.ai's conversations.json, and the memories.json beside it."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from governance.import_entries import Entry, EntryType
from ingestion.readers.memory import records, transcripts
from ingestion.readers.memory.documents import Paths, documents
from ingestion.readers.memory.transcripts import Message, as_dict, text_of, when
from ingestion.readers.tree import Tree

_ROLES = {"human": "user", "user": "user", "assistant": "assistant"}
_KEPT_APART = "The export has several accounts, so this is kept for its own account alone."


def _entries(tree: Tree, name: str) -> Iterator[Entry]:
    """A team's export has several people's chats, and each person's are kept for them alone."""
    folder = name[: name.rfind("/") + 1]
    files = {name, *({f"{folder}conversations.json", f"{folder}memories.json"} & {*tree.names()})}
    rows = (as_dict(record.value) for file in files for record in records.read(tree, file))
    accounts = {*map(_account, rows)} - {""}

    def convert(place: str, row: dict[str, Any]) -> Iterator[Entry]:
        account = _account(row)
        # A lone account is whoever made the export, and no customer.
        row.pop("account_uuid", None)
        for entry in _record(place, row):
            is_apart = account and len(accounts) > 1 and entry.type != EntryType.SKIPPED
            yield replace(entry, subject=account, remark=_KEPT_APART) if is_apart else entry

    yield from records.each(convert, tree, name)


def _account(row: dict[str, Any]) -> str:
    return str(row.get("account_uuid") or as_dict(row.get("account")).get("uuid") or "")


def _record(place: str, row: dict[str, Any]) -> Iterator[Entry]:
    if "chat_messages" not in row:
        yield from _memories(place, row)
        return
    if not isinstance(listed := row["chat_messages"], list):
        raise ValueError("Its “chat_messages” isn't a list.")
    by_key = {str(as_dict(one).get("uuid") or n): as_dict(one) for n, one in enumerate(listed)}
    said = [one for key in _current(by_key, row) for one in _said(key, by_key[key])]
    key = row.get("uuid") or transcripts.digest([row.get("created_at"), said[:1]])
    at = when(row.get("created_at"))
    yield transcripts.transcript(place, f"claude:{key}", row.get("name"), said, at)


def _current(by_key: dict[str, dict[str, Any]], row: dict[str, Any]) -> list[str]:
    """Return the branch that was last written on. Older exports name no parents."""
    parents = {key: message.get("parent_message_uuid") for key, message in by_key.items()}
    if not any(str(parent) in parents for parent in parents.values()):
        return list(by_key)
    last = str(row.get("current_leaf_message_uuid"))
    if last not in by_key:
        last = max(reversed(by_key), key=lambda key: when(by_key[key].get("created_at")) or "")
    return transcripts.branch(parents, last)


def _said(key: str, message: dict[str, Any]) -> Iterator[Message]:
    # Words from a sender that isn't known are nobody's that can be vouched for.
    role, at = _ROLES.get(str(message.get("sender")), "tool"), when(message.get("created_at"))
    # `text` runs the blocks together, with the hidden reasoning among them.
    for number, block in enumerate(_listed(message, "content") or [message.get("text")]):
        parts, name = as_dict(block), f"{key}:{number}"
        if parts.get("type") == "tool_use":
            given = json.dumps(parts.get("input"), ensure_ascii=False)
            yield from transcripts.messages(name, role, given, at, parts.get("name"))
        elif parts.get("type") == "tool_result":
            found = text_of(parts.get("content"))
            yield from transcripts.messages(name, "tool", found, at, parts.get("name"))
        elif parts.get("type") != "token_budget":
            yield from transcripts.messages(name, role, text_of(block), at)
    # A file's words aren't the user's own.
    files = [*_listed(message, "attachments"), *_listed(message, "files")]
    for number, file in enumerate(map(as_dict, files)):
        words = text_of(file.get("extracted_content"))
        text = f"[file: {file.get('file_name') or 'unnamed'}]\n\n{words}".strip()
        name = f"{key}:file:{number}"
        yield from transcripts.messages(name, "tool" if words else role, text, at, words and "file")


def _listed(message: dict[str, Any], name: str) -> list[Any]:
    return found if isinstance(found := message.get(name), list) else []


def _memories(place: str, row: dict[str, Any]) -> Iterator[Entry]:
    kept = {"Claude memory": row.get("conversations_memory")}
    for project, text in as_dict(row.get("project_memories")).items():
        kept[f"Claude memory of project {project}"] = text
    if not (kept := {name: text for name, text in kept.items() if text_of(text).strip()}):
        raise ValueError("It has no “chat_messages”, and no memory.")
    paths = Paths("")
    for name, text in kept.items():
        yield from documents(place, name, text_of(text), paths, {})


FORMAT = records.Format(
    "Claude.ai export",
    lambda row: not row.keys().isdisjoint(("chat_messages", "conversations_memory")),
    _entries,
)
