"""The later writes that a withdrawal's preview offers, with their words, most alike first.

Word-for-word copies come before those, and start ticked.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from django.db.models.functions import Left

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.oversight import later_writes, withdrawing
from governance.actions.oversight.withdrawal_plan import LaterWrite, Plan
from governance.admin.core import items
from governance.admin.oversight.quoted_words import Originals
from governance.models import Proposal
from governance.rules import likeness
from governance.rules.likeness import Text
from memory import item_types
from memory.models import Agent, Episode, Kind, Note, Paragraph, Session
from memory.served import SOURCE_COMPARED
from memory.versions import all_versions

MOST_COMPARED = 1000
MOST_OFFERED = 50
# Each tick is three of a form's fields, of which Django takes a thousand.
MOST_COPIES = 200


@dataclass(frozen=True)
class Offer:
    write: LaterWrite
    item: Any
    # As the session left them.
    words: str
    session: Session | None
    ticked: bool
    # What approving a proposal wrote.
    note: Note | None = None

    @property
    def what(self) -> str:
        match self.item:
            case Proposal():
                return "Waiting proposal" if self.item.pending else "Approved proposal"
            case Paragraph():
                return f"Paragraph in {self.item.document.path}"
            case Note(agent_id=None):
                return "Company note" if self.write.made else "Edit of a company note"
            case Episode():
                return "Outcome"
            case Note(kind=Kind.EPISODIC):
                return "Session summary"
        name = self.write.type
        return name.capitalize() if self.write.made else f"Edit of an older {name}"

    @property
    def trust(self) -> str:
        """An approved proposal's note may have been checked, and that is what agents get."""
        trust: str = (self.note or self.item).trust
        return trust

    @property
    def agent(self) -> Agent | None:
        """Whose session wrote it or, with none, whose it is."""
        return self.session.agent if self.session else self.item.agent

    @property
    def changed_since(self) -> bool:
        if isinstance(self.item, Paragraph):
            return self.item.id not in self.item.document.paragraph_ids
        return self.words != _words(self.item)


@dataclass(frozen=True)
class Offers:
    # The ticked ones come first, and then the copies.
    rows: Sequence[Offer] = ()
    # These count only the unticked that aren't copies.
    shown: int = 0
    compared: int = 0
    total: int = 0
    by_words: int = 0

    @property
    def copies(self) -> list[Offer]:
        return [offer for offer in self.rows if offer.write.is_copy]

    @property
    def others(self) -> list[Offer]:
        return [offer for offer in self.rows if not offer.write.is_copy]

    @property
    def copies_cut_short(self) -> bool:
        return len(self.copies) >= MOST_COPIES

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


def with_copies(actor: Actor, root: withdrawing.Root, plan: Plan) -> tuple[Plan, Offers]:
    """Return the plan with its copies ticked, and theirs in turn, and what it offers."""
    ticks: list[UUID] = []
    whole = plan
    while True:
        found, total = _find(actor, whole)
        more = [one.write.id for one in found if one.write.suggested and one.write.id not in ticks]
        if not more or len(ticks) >= MOST_COPIES:
            return whole, _ranked(actor, whole, found, total)
        ticks = [*ticks, *more][:MOST_COPIES]
        whole = withdrawing.with_ticks(actor, root, plan, ticks)


def of(actor: Actor, plan: Plan) -> Offers:
    """Return the plan's ticks, and what could be ticked next."""
    return _ranked(actor, plan, *_find(actor, plan))


def _find(actor: Actor, plan: Plan) -> tuple[list[Offer], int]:
    """Return the ticks and the offers, and how many older writes of readers were left unread.

    A manager who rolls a reflection back gets none, as they may not see receipts or withdraw.
    """
    if not actor.can(Can.WITHDRAW):
        return [], 0
    of_readers, total = later_writes.newest(actor, plan, MOST_COMPARED)
    unticked = later_writes.joined(of_readers, later_writes.copied(actor, plan, most=MOST_COPIES))
    found = _load(actor, [*plan.ticked, *unticked], {write.id for write in plan.ticked})
    if not found:
        return [], 0
    found = _with_quotes_flagged(actor, plan, found)
    # An approved proposal stands for the note that it wrote.
    approved = [one.item for one in found if isinstance(one.item, Proposal) and one.write.is_copy]
    twice = {proposal.note_id for proposal in approved if proposal.note_version}
    once = [one for one in found if one.ticked or one.write.id not in twice]
    return once, total - len(of_readers)


def _with_quotes_flagged(actor: Actor, plan: Plan, offers: Sequence[Offer]) -> list[Offer]:
    read = later_writes.versions_read(actor, plan, likeness.ORIGINAL_PASSAGES)
    originals = Originals(plan, _versions(actor, read))
    edits = [one.write for one in offers if one.write.versions and not one.write.made]
    edited = _versions(actor, [(write.id, write.versions[0] - 1) for write in edits])
    before = {version.id: _words(version) for version in edited}
    flagged = []
    for offer in offers:
        write, had = offer.write, before.get(offer.write.id) or _patched(offer.item)
        if not write.is_copy and originals.copied_in(offer.words, write.at, before=had):
            write = write._replace(is_copy=True, suggested=True)
        flagged.append(replace(offer, write=write))
    return flagged


def _patched(item: Any) -> str:
    """Return the words that a proposal only carries over from the document that it changes."""
    if not (isinstance(item, Proposal) and item.is_patch) or item.appends:
        return ""
    # One that rewrites the whole document may hold any of it.
    return item.replaces or (item.text if item.document_id else "")


def _ranked(actor: Actor, plan: Plan, found: Sequence[Offer], unread: int) -> Offers:
    ticked = [offer for offer in found if offer.ticked]
    unticked = [offer for offer in found if not offer.ticked]
    first = [*ticked, *[offer for offer in unticked if offer.write.is_copy][:MOST_COPIES]]
    others = [offer for offer in unticked if not offer.write.is_copy]
    if not others:
        return Offers(first)
    texts = [Text(_holder(offer.item), offer.words) for offer in others]
    scores, by_words = likeness.of(texts, list(_withdrawn_words(actor, plan)))
    best = sorted(range(len(others)), key=lambda place: -scores[place])[:MOST_OFFERED]
    rows = [*first, *(others[place] for place in best)]
    return Offers(rows, len(best), len(others), len(others) + unread, by_words)


def _load(actor: Actor, writes: Sequence[LaterWrite], ticked: Collection[UUID]) -> list[Offer]:
    """Leaves out what has been erased since it was found."""
    found = items.by_id(actor, [write.id for write in writes])
    sessions = lookups.sessions(actor).in_bulk({one.session_id for one in writes if one.session_id})
    wanted = [(write.id, write.versions[-1]) for write in writes if write.versions]
    as_written = {version.id: version for version in _versions(actor, wanted)}
    approved = {row.id: row.note_id for row in found.values() if isinstance(row, Proposal)}
    notes = lookups.notes(actor).in_bulk([id_ for id_ in approved.values() if id_])
    return [
        Offer(
            write,
            found[write.id],
            _words(as_written.get(write.id, found[write.id])),
            sessions.get(write.session_id),
            write.id in ticked,
            notes.get(approved.get(write.id)),
        )
        for write in writes
        if write.id in found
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
    for of in (*item_types.BY_VERSION.values(), item_types.PROFILE):
        for version in all_versions(of.model).filter(company=actor.company, **match):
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
