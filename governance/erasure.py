"""Works out what erasing a note or a subject takes with it, and what it only offers to."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import product
from typing import Any
from uuid import UUID

from django.db.models import Q, TextField
from django.db.models.functions import Cast
from django.db.models.lookups import IContains, IExact

from governance import lineage
from governance.lineage import Family
from governance.models import Feedback, Proposal, ProposalType
from memory.models import Company, Note, Origin, OutsideReport, Session
from memory.text.repeats import repeats
from memory.text.wording import strings_in
from memory.versions import all_versions

# Shorter words than these turn up inside other text by chance.
SHORTEST_QUOTE = 12
_WORDED = ("text", "key", "summary", "tags", "entities", "metadata", "change_reason")


@dataclass(frozen=True)
class Related:
    """Something that the person may erase too."""

    item: Note | Feedback
    why: str
    suggested: bool = True


@dataclass(frozen=True)
class Erasure:
    certain: Family
    related: list[Related]
    # Waiting and decided proposals that quote these go too, and so do sessions' descriptions.
    quotes: set[str]

    def with_chosen(self, chosen: Collection[UUID]) -> Family:
        doomed: Family = defaultdict(set, {name: set(ids) for name, ids in self.certain.items()})
        for related in self.related:
            if related.item.id in chosen:
                doomed[related.item.type_name].add(related.item.id)
        return doomed


def of_note(note: Note) -> Erasure:
    company = note.company
    quotes = set(note.history.values_list("text", flat=True))
    drafted_from = [
        id_ for ids in note.approvals.values_list("feedback_ids", flat=True) for id_ in ids
    ]
    quotes |= set(note.approvals.values_list("text", flat=True))
    feedback = Feedback.objects.filter(company=company)
    behind = _ids(feedback.filter(Q(lesson=note) | Q(id__in=drafted_from)))
    copies = _ids(all_versions().filter(quoting(quotes, *_WORDED), company=company))
    roots = [("note", note.id), *(("feedback", id_) for id_ in behind)]
    derived = lineage.descendants(company.id, roots)["note"]
    return Erasure(
        certain=defaultdict(set, note={note.id}),
        related=[
            *_offer(
                Note, derived - {note.id}, "It was derived from this note, or from its feedback."
            ),
            *_offer(Note, copies - derived, "It holds the same words, or once did."),
            *_offer(Feedback, behind, "The note was learned from this feedback."),
            *_offer(
                Feedback,
                _ids(feedback.filter(quoting(quotes, "text"))) - behind,
                "It holds the same words.",
            ),
        ],
        quotes=quotes,
    )


def of_subject(company: Company, subject: str) -> Erasure:
    """What left the subject by approval is suggested only if it still holds their words or id."""
    theirs = {"company": company, "subject": subject}
    certain: Family = defaultdict(set)
    for model in (Note, Session, Feedback, Proposal):
        certain[model._meta.model_name or ""] = _ids(model._default_manager.filter(**theirs))
    family = lineage.descendants(
        company.id, [(name, id_) for name in certain for id_ in certain[name]]
    )
    changed = Proposal.objects.filter(**theirs, note_version__isnull=False).values_list(
        "note", flat=True
    )
    # Another subject's notes are that subject's, whatever they were derived from.
    elsewhere = _ids(Note.objects.filter(id__in=family["note"] | set(changed), subject=""))
    their_words = {
        *all_versions().filter(**theirs).values_list("text", flat=True),
        *Feedback.objects.filter(**theirs).values_list("text", flat=True),
        *Proposal.objects.filter(**theirs)
        .exclude(type=ProposalType.LESSON)
        .values_list("text", flat=True),
        *Session.objects.filter(**theirs).values_list("work", flat=True),
        *OutsideReport.objects.filter(session__in=certain["session"]).values_list(
            "description", flat=True
        ),
    } - {""}
    holding = {
        note_id
        for note_id, *fields in all_versions().filter(id__in=elsewhere).values_list("id", *_WORDED)
        for part in strings_in(fields)
        if subject.casefold() in part.casefold()
        or any(part == words or repeats(part, words) for words in their_words)
    }
    # Once a proposal has been cleaned up there is nothing to compare, so its note counts as theirs.
    proposed = Note.objects.filter(id__in=elsewhere, origin=Origin.PROPOSAL, approvals=None)
    holding |= _ids(proposed)
    return Erasure(
        certain=certain,
        related=[
            *_offer(Note, holding, "It came from serving them, and holds their words or their id."),
            *_offer(
                Note,
                elsewhere - holding,
                "It came from serving them, but is in other words.",
                suggested=False,
            ),
        ],
        quotes=set(),
    )


def quoting(quotes: Iterable[str], *columns: str) -> Q:
    found = Q(pk__in=[])
    for quote, column in product(quotes, columns):
        lookup = IContains if len(quote) >= SHORTEST_QUOTE else IExact
        found |= Q(lookup(Cast(column, TextField()), quote))
    return found


def _ids(rows: Any) -> set[UUID]:
    return set(rows.values_list("id", flat=True))


def _offer(
    model: type[Note] | type[Feedback], ids: Collection[UUID], why: str, *, suggested: bool = True
) -> list[Related]:
    rows = model.objects.filter(id__in=ids).select_related("agent").order_by("created_at")
    return [Related(item, why, suggested) for item in rows]
