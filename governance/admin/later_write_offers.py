"""The later writes that a withdrawal's preview offers, with their words, most alike first."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models.functions import Left

from governance import likeness
from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions import later_writes
from governance.actions.withdrawal_plan import LaterWrite, Plan
from governance.admin import items
from governance.likeness import Text
from governance.models import Proposal
from memory.models import Action, Episode, Kind, Note, Paragraph, Profile, Session, Task
from memory.served import SOURCE_COMPARED
from memory.versions import all_versions

MOST_COMPARED = 1000
MOST_OFFERED = 50


@dataclass(frozen=True)
class Offer:
    write: LaterWrite
    item: Any
    # As the session left them.
    words: str
    session: Session
    ticked: bool

    @property
    def what(self) -> str:
        match self.item:
            case Proposal():
                return "Waiting proposal" if self.item.pending else "Approved proposal"
            case Paragraph():
                return f"Paragraph in {self.item.document.path}"
            case Episode():
                return "Outcome"
            case Note(kind=Kind.EPISODIC):
                return "Session summary"
        name = self.write.type
        return name.capitalize() if self.write.made else f"Edit of an older {name}"

    @property
    def changed_since(self) -> bool:
        if isinstance(self.item, Paragraph):
            return self.item.id not in self.item.document.paragraph_ids
        return self.words != _words(self.item)


@dataclass(frozen=True)
class Offers:
    # The ticked ones come first.
    rows: Sequence[Offer] = ()
    # These count only the unticked.
    shown: int = 0
    compared: int = 0
    total: int = 0
    by_words: int = 0

    @property
    def how_ordered(self) -> str:
        if not self.by_words:
            return "The most alike in meaning come first."
        if self.by_words == self.compared:
            return "Those that share the most words come first. They weren't compared by meaning."
        return f"The most alike come first, with {self.by_words:,} compared by words alone."

    @property
    def cut_short(self) -> str:
        if self.compared < self.total:
            return (
                f"These are the {self.shown} most alike of the newest {self.compared:,}. "
                f"The {self.total - self.compared:,} before those weren't compared."
            )
        if self.shown < self.total:
            return f"These are the {self.shown} most alike of {self.total:,}."
        return ""


def of(actor: Actor, plan: Plan) -> Offers:
    """Return the plan's ticks, and what could be ticked next.

    A manager who rolls a reflection back gets none, as they may not see receipts or withdraw.
    """
    if not actor.can(Can.WITHDRAW):
        return Offers()
    unticked, total = later_writes.newest(actor, plan, MOST_COMPARED)
    loaded = _load(actor, [*plan.ticked, *unticked], {write.id for write in plan.ticked})
    ticked = [offer for offer in loaded if offer.ticked]
    others = [offer for offer in loaded if not offer.ticked]
    if not others:
        return Offers(ticked)
    texts = [Text(_holder(offer.item), offer.words) for offer in others]
    scores, by_words = likeness.of(texts, list(_withdrawn_words(actor, plan)))
    best = sorted(range(len(others)), key=lambda place: -scores[place])[:MOST_OFFERED]
    rows = [*ticked, *(others[place] for place in best)]
    return Offers(rows, len(best), len(unticked), total, by_words)


def _load(actor: Actor, writes: Sequence[LaterWrite], ticked: Collection[UUID]) -> list[Offer]:
    """Leaves out what has been erased since it was found."""
    found = items.by_id(actor, [write.id for write in writes])
    sessions = lookups.sessions(actor).in_bulk({write.session_id for write in writes})
    wanted = [(write.id, write.versions[-1]) for write in writes if write.versions]
    as_written = {version.id: version for version in _versions(actor, wanted)}
    return [
        Offer(
            write,
            found[write.id],
            _words(as_written.get(write.id, found[write.id])),
            sessions[write.session_id],
            write.id in ticked,
        )
        for write in writes
        if write.id in found and write.session_id in sessions
    ]


def _withdrawn_words(actor: Actor, plan: Plan) -> Iterator[Text]:
    """Yield those that sessions were given. Of a large import, that may be very few."""
    read = later_writes.versions_read(actor, plan, likeness.ORIGINAL_PASSAGES)
    ids = {id_ for id_, _ in read}
    yield from (Text(version.id, _words(version)) for version in _versions(actor, read))
    for reversal in plan.documents:
        if reversal.document.id in ids:
            yield from (Text(row.document_id, row.text) for row in reversal.withdrawn)
    said = lookups.messages(actor).filter(id__in=ids).values_list("id", "content")
    sources = lookups.sources(actor).filter(id__in=ids)
    openings = sources.values_list("id", Left("text", SOURCE_COMPARED))
    yield from (Text(*row) for row in (*said, *openings))


def _versions(actor: Actor, wanted: Collection[tuple[UUID, int]]) -> Iterator[Any]:
    """Yield each item as it was at the version given, in one query a type."""
    pairs = set(wanted)
    match = {"id__in": {id_ for id_, _ in pairs}, "version__in": {number for _, number in pairs}}
    for model in (Note, Task, Action, Episode, Profile):
        for version in all_versions(model).filter(company=actor.company, **match):
            if (version.id, version.version) in pairs:
                yield version.instance


def _words(item: Any) -> str:
    """A paraphrase can stand in any field that an agent is given."""
    match item:
        case Note():
            summary = "" if item.summary in item.text else item.summary
            labels = " ".join([item.key, *item.tags, *item.entities]).strip()
            return "\n".join(filter(None, [item.text, summary, labels]))
        case Proposal():
            return "\n".join(filter(None, [item.text, item.done_when]))
    return str(item.text)


def _holder(item: Any) -> UUID:
    holder: UUID = item.document_id if isinstance(item, Paragraph) else item.id
    return holder
