"""Works out what erasing an item or a subject takes with it, and what it only offers to."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from governance import lineage
from governance.lineage import Family
from governance.models import Conclusion, Feedback, Proposal, ProposalType, Signal
from governance.paths import without_date
from governance.quoting import quoting
from memory.models import (
    Action,
    Company,
    Document,
    Episode,
    Link,
    Message,
    Note,
    Origin,
    OutsideReport,
    Paragraph,
    Profile,
    Session,
    Source,
    Task,
)
from memory.text.known import Known
from memory.text.repeats import repeats
from memory.text.wording import strings_in
from memory.versions import BY_VERSION, all_versions

Erasable = Note | Document | Task | Profile | Session | Source | Action | Episode
Offered = Note | Paragraph | Task | Profile | Feedback | Source | Action | Episode

_DERIVED: dict[str, Any] = {**BY_VERSION, "paragraph": Paragraph}


@dataclass(frozen=True)
class Related:
    """Something that the person may erase too. A profile loses the quotes, or goes if none."""

    item: Offered
    why: str
    suggested: bool = True


@dataclass(frozen=True)
class Erasure:
    certain: Family
    related: list[Related]
    # Proposals that quote these go too. Transcripts, descriptions and reasons lose the words.
    quotes: set[str]
    subject: str = ""

    def chosen(self, ids: Collection[UUID]) -> list[Offered]:
        return [related.item for related in self.related if related.item.id in ids]


def of_item(root: Erasable) -> Erasure:
    company, quotes = root.company, _words_of(root)
    certain: Family = defaultdict(set, {root.type_name: {root.id}})
    if isinstance(root, Document):
        certain["paragraph"] = _ids(root.every_paragraph.all())
    if isinstance(root, Action):
        certain["episode"] = _ids(Episode.objects.filter(action=root))
    if isinstance(root, Episode):
        # Its summary is the action's words.
        certain["action"] = {root.action_id}
    behind = _feedback_behind(root)
    roots = [(name, id_) for name in certain for id_ in certain[name]]
    derived = lineage.descendants(company.id, [*roots, *(("feedback", id_) for id_ in behind)])
    if isinstance(root, Session):
        for name, ids in _reworded_in(derived["session"]).items():
            derived[name] |= ids
    derived["note"] |= {one.id for one in lineage.versions_written(derived, "note")}
    drafts = Link.objects.filter(from_type="profile", to_id__in=derived["source"])
    derived["profile"].update(_column(drafts, "from_id"))
    # A note's history keeps what a rolled-back reflection wrote, though the link has gone.
    citing = Conclusion.objects.filter(episode_ids__overlap=list(derived["episode"]))
    derived["note"].update(_column(citing, "note_id"))
    related = []
    for name, model in (*_DERIVED.items(), ("profile", Profile)):
        copies = _ids(_holding(model, quotes).filter(company=company))
        related += _offer(model, derived[name] - certain[name], "It was derived from these words.")
        related += _offer(model, copies - derived[name], "It holds the same words, or once did.")
    related += _offer(Source, derived["source"] - certain["source"], "The session added it.")
    quoted = _ids(Feedback.objects.filter(quoting(quotes, "text"), company=company))
    related += _offer(Feedback, behind, f"It is the feedback that goes with this {root.type_name}.")
    related += _offer(Feedback, quoted - behind, "It holds the same words.")
    # Proposals go unasked, because they are kept only for a time anyway.
    if not isinstance(root, Note):
        certain["proposal"] = _ids(Proposal.objects.filter(session__in=certain["session"]))
    return Erasure(certain, related, quotes)


def of_subject(company: Company, subject: str) -> Erasure:
    """What left the subject by approval is suggested only if it still holds their words or id."""
    theirs = {"company": company, "subject": subject}
    certain: Family = defaultdict(set)
    for scoped in (
        Note,
        Document,
        Task,
        Action,
        Episode,
        Session,
        Source,
        Signal,
        Feedback,
        Proposal,
    ):
        certain[scoped.__name__.lower()] = _ids(scoped._default_manager.filter(**theirs))
    certain["paragraph"] = _ids(Paragraph.objects.filter(document__in=certain["document"]))
    family = lineage.descendants(
        company.id, [(name, id_) for name in certain for id_ in certain[name]]
    )
    changes = Proposal.objects.filter(**theirs, note_version__isnull=False)
    family["note"] |= set(changes.values_list("note", flat=True))
    their_words = set(_subjects_words(theirs, certain)) - {""}
    known = Known((True, words) for words in their_words)

    def is_theirs(part: str) -> bool:
        return (
            subject.casefold() in part.casefold()
            or part in their_words
            or bool(known.repeated_in(part))
        )

    related = []
    for name, model in _DERIVED.items():
        # Another subject's items are that subject's, whatever they were derived from.
        general = {"document__subject" if model is Paragraph else "subject": ""}
        rows = model._default_manager.filter(id__in=family[name], **general)
        elsewhere = _ids(rows)
        every_wording = _versions(model).filter(id__in=elsewhere)
        holding = {
            id_
            for id_, *fields in every_wording.values_list("id", *_worded(model))
            if any(map(is_theirs, strings_in(fields)))
        }
        # Once a proposal is cleaned up there is nothing to compare, so its words count as theirs.
        if model in (Note, Task):
            holding |= _ids(rows.filter(origin=Origin.PROPOSAL, approvals=None))
        why = "It came from serving them, "
        related += _offer(model, holding, why + "and holds their words or their id.")
        related += _offer(model, elsewhere - holding, why + "but is in other words.", False)
    return Erasure(certain, related, quotes=set(), subject=subject)


def _reworded_in(sessions: set[UUID]) -> dict[str, set[UUID]]:
    """Older items, whose history holds what these sessions wrote in them."""
    found: dict[str, set[UUID]] = {"note": set(), "task": set(), "episode": set()}
    for name, ids in found.items():
        model = _DERIVED[name]
        edited = all_versions(model).filter(session_id__in=sessions).values("id")
        history = all_versions(model).filter(id__in=edited).order_by("id", "version")
        for before, after in pairwise(history.values_list("id", "session_id", *model.WORDED)):
            if after[1] in sessions and after[2:] != before[2:]:
                ids.add(after[0])
    changes = Proposal.objects.filter(session__in=sessions, note_version__isnull=False)
    found["note"].update(_column(changes, "note"))
    return found


def _words_of(root: Erasable) -> set[str]:
    if isinstance(root, Note):
        return {*_column(root.history, "text"), *_column(root.approvals, "text")}
    if isinstance(root, Session | Source):
        return set()
    if isinstance(root, Document):
        said = [without_date(text) for text in _column(root.every_paragraph, "text")]
    elif isinstance(root, Action | Episode):
        action_id = root.id if isinstance(root, Action) else root.action_id
        recommended = all_versions(Action).filter(id=action_id).values_list("title", "description")
        observed = all_versions(Episode).filter(action=action_id).values_list("outcome")
        said = list(strings_in([*recommended, *observed]))
    else:
        said = list(strings_in(list(root.history.values_list(*root.WORDED))))
    # Headings and labels are shared by unrelated items.
    return {text for text in said if not text.startswith("#") and _says_something(text)}


def _says_something(text: str) -> bool:
    """It is long enough for the repeat rule, or holds a number."""
    return repeats(text, text) or any(map(str.isdigit, text))


def _feedback_behind(root: Erasable) -> set[UUID]:
    if isinstance(root, Session | Task):
        return _ids(root.feedback.all())
    if not isinstance(root, Note):
        return set()
    drafted_from = [id_ for ids in _column(root.approvals, "feedback_ids") for id_ in ids]
    return _ids(Feedback.objects.filter(Q(lesson=root) | Q(id__in=drafted_from)))


def _subjects_words(theirs: dict[str, Any], certain: Family) -> Iterator[str]:
    for rows, columns in (
        (all_versions().filter(**theirs), ["text"]),
        (all_versions(Task).filter(**theirs), Task.WORDED),
        (Paragraph.objects.filter(id__in=certain["paragraph"]), ["text"]),
        (Message.objects.filter(session__in=certain["session"]), ["content"]),
        (Feedback.objects.filter(**theirs), ["text"]),
        (
            Proposal.objects.filter(**theirs).exclude(type=ProposalType.LESSON),
            ["text", "done_when"],
        ),
        (Session.objects.filter(**theirs), ["work"]),
        (all_versions(Action).filter(**theirs), ["title", "description"]),
        (all_versions(Episode).filter(**theirs), ["outcome"]),
        (Source.objects.filter(**theirs), ["text"]),
        (OutsideReport.objects.filter(session__in=certain["session"]), ["description"]),
    ):
        yield from strings_in(list(rows.values_list(*columns)))


def _versions(model: Any) -> QuerySet[Any]:
    return Paragraph.objects.all() if model is Paragraph else all_versions(model)


def _worded(model: Any) -> tuple[str, ...]:
    return ("text",) if model is Paragraph else (*model.WORDED, "change_reason")


def _holding(model: Any, quotes: set[str]) -> QuerySet[Any]:
    return _versions(model).filter(quoting(quotes, *_worded(model)))


def _column(rows: Any, name: str) -> Iterable[Any]:
    return rows.values_list(name, flat=True)


def _ids(rows: Any) -> set[UUID]:
    return set(_column(rows, "id"))


def _offer(model: Any, ids: Collection[UUID], why: str, suggested: bool = True) -> list[Related]:
    owner = "document__agent" if model is Paragraph else "agent"
    rows = model.objects.filter(id__in=ids).select_related(owner).order_by("created_at")
    return [Related(item, why, suggested) for item in rows]
