"""Minutebook's own Markdown: a whole export, a folder of one, or a single file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any
from uuid import UUID

from governance.errors import Invalid
from governance.import_entries import Contents, Entry, EntryType
from governance.lib import json_input
from ingestion.readers import decoding, front_matter, values
from ingestion.readers.tree import Tree
from ingestion.transfer import markdown_fields
from ingestion.transfer.file_names import ESCAPE
from ingestion.transfer.markdown_fields import text, value, word
from ingestion.transfer.markdown_writing import DECISIONS, MANIFEST, README, stem_of
from ingestion.transfer.sections import SECTION, require_known_version
from memory.models import Kind
from memory.trust import Trust

FORMAT = "Minutebook Markdown export"

_FOLDERS = {
    "notes": EntryType.NOTE,
    "lessons": EntryType.NOTE,
    "documents": EntryType.DOCUMENT,
    "library": EntryType.DOCUMENT,
    "tasks": EntryType.TASK,
    "profiles": EntryType.PROFILE,
}
_FILE_BYTES = 2 * 1024**2
_FILES_SAMPLED = 20
_OURS = re.compile(r"""(?i)\s*(?:---.*\n(?:(?!---).*\n)*?)?"?minutebook"?: *["']?\d+["']?\s*\n""")


@dataclass(frozen=True)
class _Layout:
    """What places a file that doesn't say where it belongs."""

    # The one agent that was exported, or None for a company.
    agent: str | None
    # A path here, less the folders `above` and after those `missing`, is a path in the export.
    above: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()

    def parts(self, path: str) -> list[str]:
        parts = path.split("/")
        inside = tuple(parts[: len(self.above)]) == self.above
        return [*self.missing, *parts[len(self.above) :]] if inside else parts


def recognises(tree: Tree) -> bool:
    return _manifest(tree) is not None or next(_exported(tree), None) is not None


def contents(tree: Tree, *, for_agent: bool) -> Contents:
    manifest = _manifest(tree)
    if manifest is None:
        return Contents(FORMAT, _files(tree, _layout_of_part(tree), for_agent))
    require_known_version(manifest["minutebook"])
    agent = str(manifest["agent"]) if manifest.get("agent") else None
    layout = _Layout(agent, above=tuple(tree.top.split("/")[:-1]))
    owners = _owners(manifest, with_agents=not (agent and for_agent))
    return Contents(FORMAT, chain(owners, _files(tree, layout, for_agent)))


def _manifest(tree: Tree) -> dict[str, Any] | None:
    """Return the export's manifest if it is sound. Each file can be read without one."""
    if MANIFEST not in tree.names():
        return None
    try:
        manifest = json_input.read_object(_text(tree, MANIFEST), MANIFEST)
    except Invalid:
        return None
    # An archive may have been given the same name.
    return manifest if "minutebook" in manifest and "notes" not in manifest else None


def _owners(manifest: dict[str, Any], *, with_agents: bool) -> Iterator[Entry]:
    for name, type_ in (("agents", EntryType.AGENT), ("projects", EntryType.PROJECT)):
        listed = manifest.get(name, []) if with_agents or name == "projects" else []
        for number, owner in enumerate(listed if isinstance(listed, list) else [listed], 1):
            place = f"{MANIFEST}, {type_} {number}"
            if isinstance(owner, dict) and isinstance(owner.get("slug"), str):
                fields = {field: owner.get(field, "") for field in SECTION[name].fields}
                yield Entry(type_, place, fields)
            else:
                yield Entry(EntryType.BAD, place, remark="It needs a `slug`.")


def _exported(tree: Tree) -> Iterator[tuple[str, str]]:
    """The name and text of those among the first files that an export wrote."""
    for name in islice(filter(_is_markdown, tree.names()), _FILES_SAMPLED):
        try:
            written = _text(tree, name)
        except Invalid:
            # It is reported when its turn comes.
            continue
        if _OURS.match(written):
            yield name, written


def _layout_of_part(tree: Tree) -> _Layout:
    """Where an exported file would stand shows which part of the export this is."""
    for name, written in _exported(tree):
        try:
            front, body = _split(written)
        except Invalid:
            # It is reported when its turn comes.
            continue
        require_known_version(front["minutebook"])
        said = {key: said for key, said in front.items() if isinstance(said, str)}
        blank = dict.fromkeys(("type", "agent", "project", "kind", "key", "title", "path"), "")
        said = blank | {"export_of": "company"} | said | {"text": body}
        expected, actual = stem_of(said).split("/")[:-1], (tree.top + name).split("/")[:-1]
        while expected and actual and expected[-1].lower() == actual[-1].lower():
            del expected[-1], actual[-1]
        agent = said["agent"] if said["export_of"] == "agent" else None
        return _Layout(agent, tuple(actual), tuple(expected))
    return _Layout(None)


def _files(tree: Tree, layout: _Layout, for_agent: bool) -> Iterator[Entry]:
    for name in tree.links:
        yield Entry(EntryType.SKIPPED, name, remark="It is a symbolic link.")
    for name in tree.names():
        parts = layout.parts(tree.top + name)
        if len(parts) == 1 and parts[0].lower() in (MANIFEST, README.lower()):
            continue
        if parts == [DECISIONS]:
            remark = "The decision log is for reading. An archive carries actions and episodes."
            yield Entry(EntryType.SKIPPED, name, remark=remark)
            continue
        if not _is_markdown(name):
            yield Entry(EntryType.SKIPPED, name, remark="It isn't a Markdown file.")
            continue
        try:
            yield _entry(name, _text(tree, name), parts, layout, for_agent)
        except Invalid as refusal:
            yield Entry(EntryType.BAD, name, remark=refusal.message)


def _entry(name: str, written: str, parts: list[str], layout: _Layout, for_agent: bool) -> Entry:
    front, body = _split(written)
    exported, named = "minutebook" in front, dict(front)
    if exported:
        require_known_version(front["minutebook"])
    elif "id" in front and "export_of" not in front:
        # Another program's id, which is only metadata here.
        front["original_id"] = front.pop("id")
    folder, agent, rest = _placed(parts, layout)
    type_ = _type(front, folder, exported)
    agent = value(front, "agent", word) if "agent" in front else agent
    project, subject = value(front, "project", word), value(front, "subject", text)
    outside = str(front.get("trust", "")).strip().lower() == Trust.OUTSIDE
    if type_ == EntryType.DOCUMENT and not exported:
        # A new document's front matter is its own, and part of its text.
        front, body = {}, written.strip("\n")
    elif type_ == EntryType.PROFILE and "project" not in front and rest[:1] == ["projects"]:
        project = rest[-1].rpartition(".")[0].rstrip(ESCAPE)
    kind = Kind.LESSON if folder == "lessons" else Kind.FACT
    fields, remark = markdown_fields.read(type_, front, body, project=project, kind=kind.value)
    if type_ == EntryType.DOCUMENT and not fields.get("path"):
        fields["path"] = "/".join(rest).rpartition(".")[0].replace(ESCAPE, "") + ".md"
    elif type_ == EntryType.TASK and "title" not in front:
        title, _, description = body.strip().partition("\n")
        fields |= {"title": title.lstrip("# "), "description": description.strip()}
    of_one_agent = front["export_of"] == "agent" if "export_of" in front else bool(layout.agent)
    id_ = value(front, "id", _id)
    entry = Entry(
        type_,
        name,
        fields,
        agent=None if for_agent and of_one_agent and agent else agent,
        project=project,
        subject=subject,
        outside=outside,
        created_at=value(front, "created_at", markdown_fields.time) if id_ else None,
        id=id_,
        version=value(front, "version", _version) if id_ else None,
        remark=remark,
    )
    return entry if exported or id_ else _with_owners(entry, named)


def _with_owners(entry: Entry, named: dict[str, Any]) -> Entry:
    """Place a file that somebody added to an export, as any other Markdown file is placed."""
    # Only a process that imports needs the readers' libraries.
    from ingestion.readers.memory import owners

    try:
        return next(owners.placed_by_front_matter([entry], named))
    except ValueError as error:
        raise Invalid(str(error)) from error


def _placed(parts: list[str], layout: _Layout) -> tuple[str, str, list[str]]:
    """The type's folder, the owner and the rest of the path."""
    folder = parts[0].lower()
    if folder not in _FOLDERS:
        return "", layout.agent or "", parts
    if folder in ("library", "profiles"):
        return folder, "", parts[1:]
    if layout.agent or len(parts) == 2:
        return folder, layout.agent or "", parts[1:]
    return folder, parts[1].lower().rstrip(ESCAPE), parts[2:]


def _type(front: dict[str, Any], folder: str, exported: bool) -> EntryType:
    said = value(front, "type", word)
    if said in _FOLDERS.values():
        return EntryType(said)
    if exported and said:
        raise Invalid(f"type: {values.quoted(said)} should be note, document, task or profile.")
    if not folder:
        raise Invalid(f"Move it into the folder for its type: {', '.join(_FOLDERS)}.")
    if said:
        front["original_type"] = front.pop("type")
    return _FOLDERS[folder]


def _split(written: str) -> tuple[dict[str, Any], str]:
    front, body = front_matter.split(written)
    known = markdown_fields.KNOWN
    front = {(key.lower() if key.lower() in known else key): said for key, said in front.items()}
    # Read as plain text, it would be a second item, and would have lost its trust.
    if "minutebook" not in front and _OURS.match(written):
        raise Invalid(
            "Its front matter can't be read. It needs a line of “---” above and below it, "
            "and each field as “name: value”."
        )
    return front, body.strip("\n")


def _text(tree: Tree, name: str) -> str:
    with tree.open(name) as stream:
        content = stream.read(_FILE_BYTES + 1)
    if len(content) > _FILE_BYTES:
        raise Invalid(f"It is larger than {_FILE_BYTES // 1024**2} MB, which no item can be.")
    return decoding.decode(content)


def _is_markdown(name: str) -> bool:
    return name.lower().endswith((".md", ".markdown", ".txt"))


def _id(said: Any) -> str | None:
    try:
        return str(UUID(word(said))) if said else None
    except ValueError:
        raise ValueError("It has been changed. Put it back, or remove it for a new item.") from None


def _version(said: Any) -> int | None:
    if said and not re.fullmatch(r"[0-9]{1,9}", word(said)):
        raise ValueError(f"{values.quoted(said)} isn't a whole number. Leave it as it was.")
    return int(said) if said else None
