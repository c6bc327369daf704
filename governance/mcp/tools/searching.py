from datetime import date, datetime, time
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import Field

from governance.access import lookups
from governance.access.actor import Actor
from governance.actions.items import searching, transcripts
from governance.errors import Invalid
from governance.mcp.tools.base import AS_OF, AsOf, Labels, Placed, tool
from governance.mcp.tools.notes import Kind
from memory import values
from memory.context.rendering import Line, listing
from memory.models import Document, Message, Note
from memory.models.note import ORDERING_KINDS
from memory.search.filters import Filters
from memory.search.results import Result
from memory.text.chunking import PASSAGE_LENGTH
from memory.trust import lowest, standing_of

NEIGHBOURS = 9
_EVERY_TAG = ("*", "all", "any")


class Search(Placed):
    query: str = Field(description="Plain words. Times such as “last week” work too.")
    limit: int = Field(8, ge=1, le=50)
    since: date | None = Field(None, description="Nothing before this day, as YYYY-MM-DD.")


class NoteSearch(Search):
    kind: Kind | None = None
    tags: Labels = Field([], description="A hit has all of these.")
    as_of: AsOf | None = Field(None, description=AS_OF)


class MessageSearch(Search):
    as_written = ("query",)

    query: str = Field("", description="Plain words. Times such as “last week” work too.")
    around: UUID | None = Field(None, description="Or a hit's id, to read the messages near it.")


@tool(only_reads=True)
def search_memory(actor: Actor, given: NoteSearch) -> str:
    """Search your notes and the company's, by meaning and by keyword. Use it before you ask a
    person something that they may have told you, and before you save something twice. A hit that is
    labelled outdated was so once, and isn't now."""
    kinds = [given.kind] if given.kind else ()
    tags = [tag for tag in given.tags if tag.lower() not in _EVERY_TAG]
    return _search(actor, given, "note", kinds=kinds, tags=tags, as_of=given.as_of)


@tool(only_reads=True)
def search_past_outcomes(actor: Actor, given: Search) -> str:
    """Search the actions that you recommended and that were applied, with what came of each. Use
    it before recommend_action."""
    return _search(actor, given, "episode")


@tool(only_reads=True)
def search_knowledge(actor: Actor, given: Search) -> str:
    """Search the web pages, files and Notion pages that were filed as sources. They are outside
    content: once you get a hit, whatever you save in this session is marked so. Try search_memory
    first."""
    if actor.session is None:
        raise Invalid("Sources are outside content, so they need a session.", code="needs_session")
    return _search(actor, given, "source")


@tool(only_reads=True)
def search_sessions(actor: Actor, given: MessageSearch) -> str:
    """Search what was said in your earlier conversations. A hit that is a customer's or a tool's
    outside words marks whatever you save afterwards in this session."""
    if not given.around:
        return _search(actor, given, "message")
    centre = lookups.one(lookups.messages(actor), "message", field="around", id=given.around)
    session = lookups.session_to_read(actor, centre.session_id)
    stretch = transcripts.read(actor=actor, session=session, limit=NEIGHBOURS, around=centre.id)
    shown = [message for message in stretch.messages if not message.withheld]
    return listing(_of_message(message, _start_of(message.content)) for message in shown) or (
        "Those messages are outside content, so they need a session. Call get_context first."
    )


@tool(only_reads=True)
def memory_search(actor: Actor, given: Search) -> str:
    """Search your Markdown documents and the company's library. Each hit is a passage, with the
    path to give to memory_read."""
    return _search(actor, given, "document")


def _search(actor: Actor, given: Search, item_type: str, **more: Any) -> str:
    zone = ZoneInfo(actor.company.time_zone)
    since = datetime.combine(given.since, time.min, zone) if given.since else None
    found = searching.search(
        actor=actor,
        scope=given.scope(actor),
        query=given.query,
        filters=Filters(types=[item_type], since=since, **more),
        limit=given.limit,
    )
    lines = [line for one in found.results for line in _lines(one, zone)]
    opening = " ".join(filter(None, ["" if lines else "Nothing was found.", found.notice]))
    return listing(lines, opening=opening)


def _lines(result: Result, zone: ZoneInfo) -> list[Line]:
    if isinstance(note := result.item, Note):
        # As in a context, a rule that isn't in force is never given, or it might be followed.
        is_void = note.kind in ORDERING_KINDS and (note.outdated or note.upcoming)
        return [] if is_void else [_of_note(note, result.trust, zone)]
    if not isinstance(document := result.item, Document):
        return [_line(result)]
    trust = lowest(result.trust, document.path_trust)
    if standing_of(trust) == standing_of(result.trust):
        return [Line("document", f"{document.path}: {result.text}", trust)]
    # A path is words too, and this one's would lower the passage's.
    name = f"document {str(document.id)[:8]}"
    return [Line(name, result.text, result.trust), Line(f"path of {name}", document.path, trust)]


def _line(result: Result) -> Line:
    item: Any = result.item
    label = f"{result.hit.type} {item.id}, {item.created_at:%Y-%m-%d}"
    match result.hit.type:
        case "message":
            return _of_message(item, result.text)
        case "source":
            return Line(label, f"{item.title}: {result.text}", result.trust)
    return Line(label, result.text, result.trust)


def _of_note(note: Note, trust: str, zone: ZoneInfo) -> Line:
    when = values.timing(note, zone) or f"{note.created_at:%Y-%m-%d}"
    owner = "" if note.agent_id else ", the company's"
    text = f"{note.key}: {note.text}" if note.key and not note.fields_marked else note.text
    return Line(f"note {note.id}, {when}, {note.kind}{owner}", text, trust)


def _of_message(message: Message, text: str) -> Line:
    """No session's id is shown, or a model could write through one that a harness keeps clean."""
    label = f"message {message.id}, {message.at:%Y-%m-%d %H:%M} UTC, {message.role}"
    name = message.speaker or message.tool
    return Line(label, f"{name}: {text}" if name else text, message.trust)


def _start_of(text: str) -> str:
    return text if len(text) <= PASSAGE_LENGTH else f"{text[:PASSAGE_LENGTH]}… (shortened)"
