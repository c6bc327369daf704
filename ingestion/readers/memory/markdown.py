"""Tells what a Markdown file is: rules, a daily log, an index, a note or a document."""

import json
import re
from collections.abc import Iterator
from typing import Any

from governance.import_entries import Entry
from governance.lib.validation import NOTE_LENGTH
from ingestion.readers import front_matter
from ingestion.readers.memory import notes, owners, rules
from ingestion.readers.memory.documents import Paths, documents
from ingestion.readers.tree import Tree
from memory.documents import day_of_log

NAME = "Markdown"
_EXTENSION = re.compile(r"(?:\.(?:md|markdown|mdc|mdx))?(?:\.txt)?(?:\.gz)?$", re.IGNORECASE)
_NAMED = re.compile(
    r"(?:\.(?:md|markdown|mdc|mdx)(?:\.txt)?|\.(?:cursor|windsurf|cline)rules)(?:\.gz)?$", re.I
)
# With what a download or a copy adds, as in "CLAUDE (1).md".
_RULES = re.compile(
    r"(?:^|/)(?i:claude|agents?|gemini)(?i:[ ._-]+(?:md|local|override|copy|\(?\d+\)?)[^/]*)?$"
    r"|[ ._-](?:CLAUDE|AGENTS)$|(?i:copilot-instructions|\.(?:cursor|windsurf|cline)rules)$"
    r"|(?:^|/)\.(?:claude|cursor)/rules/"
)
_DAY = re.compile(r"(?<!\d)(\d{4})([-_.]?)(\d{2})\2(\d{2})(?!\d)")
# Folders that say nothing about whose memory it is.
_PLAIN_FOLDER = re.compile(r"\.\w+|memory|memories|workspace|logs?|daily|journal|[\d-]+", re.I)
_LINK = re.compile(r"\]\((?!\w+://)[^)\n]+\.md(?:#[^)\n]*)?>?\)|\[\[[^]\n]+]]", re.IGNORECASE)
_DRESSING = re.compile(r"#+ .*|[-*_|: ]+|<!--.*-->|[^-*+].*(?::|\bindex\b.*)", re.IGNORECASE)
# The types of Claude Code's memory files.
_STAND_ALONE = ("user", "feedback", "project", "reference")
_OWNER = ("agent", "project", "subject", "trust", "created_at")


def is_named(name: str) -> bool:
    return bool(_NAMED.search(name))


def entries(tree: Tree, name: str, paths: Paths) -> Iterator[Entry]:
    text = tree.text(name)
    fields, body = front_matter.split(text)
    # Blank lines stand in for the front matter, so that line numbers stay true.
    body = "\n" * (text.count("\n") - body.count("\n")) + body
    try:
        found = _entries(name, fields, body, paths, has_a_namesake=tree.has_a_namesake(name))
        yield from owners.placed_by_front_matter(found, fields)
    except ValueError as error:
        yield notes.bad(name, str(error))


def _entries(
    name: str, fields: dict[str, Any], body: str, paths: Paths, *, has_a_namesake: bool
) -> Iterator[Entry]:
    stem = _EXTENSION.sub("", name, count=1)
    *folders, title = stem.split("/")
    own = [folder for folder in folders if not _PLAIN_FOLDER.fullmatch(folder)]
    known, rest = notes.sorted_out(fields)
    inner = known["metadata"] if isinstance(known.get("metadata"), dict) else {}
    if notes.says_outside(inner.get("trust")):
        known["trust"] = "outside"
    about = notes.owner(known)
    typed = "kind" in known or any(key.lower() == "type" for key in (*rest, *inner))
    if not body.strip():
        body = str(known.pop("text", rest.pop("description", ""))) or "; ".join(_listed(fields))
    if not body:
        yield notes.skipped(name, "It is empty.")
    elif rules.only_points(body):
        yield notes.skipped(name, "It only points to another file. Import that one.")
    elif not typed and (_RULES.search(stem) or name.lower().endswith(".mdc")):
        yield from rules.entries(name, body, _rule_fields(known, rest), stem, paths)
    elif not typed and _is_index(body):
        yield notes.skipped(
            name, "It is an index of links. The files that it lists hold the memory."
        )
    elif not typed and (day := _day(title)):
        # Only the file named for the day alone is that day's log, so no other overwrites it.
        wanted = "/".join([*own, day if _DAY.fullmatch(title) else title])
        yield from documents(name, wanted, _headed(fields, body), paths, about, "sessions")
    elif title.upper() == "MEMORY":
        yield from documents(name, "/".join([*own, "MEMORY"]), _headed(fields, body), paths, about)
    elif len(text := _titled(_name(own, title, has_a_namesake), fields, body)) > NOTE_LENGTH:
        yield from documents(name, "/".join([*own, title]), _headed(fields, body), paths, about)
    else:
        if "text" in known:
            rest["text"] = known["text"]
        if "summary" not in known and isinstance(rest.get("description"), str):
            known["summary"] = rest.pop("description")
        yield from notes.notes(name, known | {"text": text}, rest)


def _rule_fields(known: dict[str, Any], rest: dict[str, Any]) -> dict[str, Any]:
    """A key or a summary can't be shared among many notes."""
    shared = (*_OWNER, "tags", "entities", "importance", "confidence", "status", *notes.TIMES)
    others = {field: value for field, value in known.items() if field not in shared}
    return {field: known[field] for field in shared if field in known} | {"metadata": rest | others}


def _day(title: str) -> str | None:
    found = _DAY.search(title)
    day = f"{found[1]}-{found[3]}-{found[4]}" if found else ""
    return day if day_of_log(f"{day}.md") else None


def _is_index(body: str) -> bool:
    lines = [line.strip() for line in body.split("\n") if line.strip()]
    # A line may say what its link is about, but one that starts with words is memory itself.
    links = [
        bool(re.match(r"(?:[-*+|]|\d+\.)?[ *]*\[", line) and _LINK.search(line)) for line in lines
    ]
    return any(links) and all(
        link or _DRESSING.fullmatch(line) for link, line in zip(links, lines, strict=True)
    )


def _name(folders: list[str], title: str, has_a_namesake: bool) -> str:
    """Name a file. Only their folders tell `Acme/terms.md` from `Bolt/terms.md`."""
    if folders and title.lower() in ("index", "readme"):
        return folders[-1]
    return " › ".join([*folders, title]) if has_a_namesake else title


def _titled(file: str, fields: dict[str, Any], body: str) -> str:
    """Start a note with its name, unless it has that already, or is a memory that stands alone.

    In a vault, only the file's name says whom “Pays within ten days.” is about.
    """
    named, body = {notes.plain(key): said for key, said in fields.items()}, body.strip()
    sort = named.get("type") or notes.as_metadata(named.get("metadata")).get("type")
    if "key" in named or (sort in _STAND_ALONE and "description" in named):
        return body
    given = (named.get(key) for key in ("title", "name"))
    title = next((said.strip() for said in given if isinstance(said, str) and said.strip()), file)
    if _words(title) <= _words(body):
        return body
    return f"{title}:\n{body}" if body.startswith("#") else f"{title}: {body}"


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))


def _headed(fields: dict[str, Any], body: str) -> str:
    """A document has no metadata, so its front matter stays as a list above the text."""
    listed = [f"- {one}" for one in _listed(fields)]
    return "\n".join([*listed, "", body.lstrip("\n")]) if listed else body


def _listed(fields: dict[str, Any]) -> list[str]:
    return [
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in fields.items()
        if value and notes.field_named(name) not in _OWNER
    ]
