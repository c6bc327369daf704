"""Marks that come after the fact, and spread to all that the marked words went into.

The aim is the state that memory would be in had the mark come on time. A person's check stops it.
Callers hold `locks.whole_company`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from uuid import UUID

from django.db.models import Min, Q

from governance import audit, vetting, work
from governance.access.actor import Actor
from governance.actions import writing
from governance.models import Feedback, Proposal, ProposalStatus, Warned
from memory.models import Change, Link, LinkKind, Note, Receipt, Session
from memory.text.repeats import repeats
from memory.trust import Trust, lowest
from memory.versions import all_versions

DERIVED = "It was derived from a marked note."
_REPORTED = "The session turned out to have read outside content before this was written."
_REPEATED = "It repeats words that have since been marked."

# A note, and the first of its versions to hold the words in question.
Tainted = Mapping[UUID, int]


def after_outside_report(actor: Actor, session: Session, at: datetime) -> None:
    written = all_versions().filter(session_id=session.id, updated_at__gte=at)
    new_words = written.filter(change__in=[Change.CREATED, Change.EDITED])
    tainted = dict(new_words.order_by().values_list("id").annotate(Min("version")))

    about_it = Feedback.objects.filter(work.feedback_on_session(session))
    # A waiting draft is warned whatever the order. A decided one only if the reading came first.
    drafts = Q(id__in=about_it.filter(created_at__gte=at).values("proposal_id")) | Q(
        id__in=about_it.values("proposal_id"), status=ProposalStatus.PENDING
    )
    proposals = Proposal.objects.filter(
        drafts | Q(session=session, created_at__gte=at, feedback_ids=[])
    )
    tainted |= warn(actor, proposals, Warned.OUTSIDE_SESSION, Trust.OUTSIDE)
    mark(actor, tainted, Trust.OUTSIDE, _REPORTED)


def warn(
    actor: Actor, proposals: Iterable[Proposal], warning: Warned, trust: str
) -> dict[UUID, int]:
    """Warn those that wait, and return the notes that the approved ones became."""
    approved = {}
    for proposal in proposals:
        if proposal.note_id and proposal.note_version:
            approved[proposal.note_id] = proposal.note_version
        lowered = lowest(proposal.trust, trust)
        if proposal.pending and (warning not in proposal.warnings or lowered != proposal.trust):
            proposal.warnings = [*dict.fromkeys([*proposal.warnings, warning.value])]
            proposal.trust = lowered
            # Whoever has the page open must see the warning before deciding.
            proposal.version += 1
            proposal.save()
            audit.record(actor, "proposal.warned", proposal, warning=warning)
    return approved


def mark(actor: Actor, tainted: Tainted, trust: str, reason: str) -> None:
    waiting = [(note_id, version, reason) for note_id, version in tainted.items()]
    seen = set()
    while waiting:
        note_id, since_version, why = waiting.pop()
        if (note_id, since_version) in seen:
            continue
        seen.add((note_id, since_version))
        note = Note.objects.get(id=note_id)
        if note.history.filter(version__gte=since_version, checked=True).exists():
            continue
        lower(actor, note, trust, why)
        children = Link.objects.filter(kind=LinkKind.DERIVED_FROM, to_id=note.id)
        waiting += [(child, 1, DERIVED) for child in children.values_list("from_id", flat=True)]
        repeaters = _repeaters(actor, note, since_version, trust)
        waiting += [(other, version, _REPEATED) for other, version in repeaters.items()]


def lower(actor: Actor, note: Note, trust: str, reason: str) -> None:
    if lowest(note.trust, trust) != note.trust:
        # With no session, so that this version doesn't count as one of the session's writes.
        by = replace(actor, session=None)
        writing.change(by, note, Change.MARKED, reason=reason, trust=trust, trust_reason=reason)


def _repeaters(actor: Actor, note: Note, since_version: int, trust: str) -> dict[UUID, int]:
    """What sessions wrote in this note's words after they were given it."""
    texts = set(note.history.filter(version__gte=since_version).values_list("text", flat=True))
    readings = Receipt.objects.filter(item_ids__contains=[note.id], session__isnull=False)

    def repeats_it(*values: object) -> bool:
        return any(repeats(part, text) for part in vetting.texts_of(values) for text in texts)

    found: dict[UUID, int] = {}
    for session_id, given_at in readings.values_list("session_id").annotate(Min("created_at")):
        written = all_versions().filter(
            session_id=session_id,
            updated_at__gte=given_at,
            change__in=[Change.CREATED, Change.EDITED],
        )
        for version in written.exclude(id=note.id).order_by("-version"):
            if repeats_it(*(getattr(version, name) for name in writing.WORDED_FIELDS)):
                found[version.id] = version.version
        proposed = Proposal.objects.filter(
            session_id=session_id, created_at__gte=given_at, feedback_ids=[]
        )
        repeating = [proposal for proposal in proposed if repeats_it(proposal.text, proposal.tags)]
        found |= warn(actor, repeating, Warned.REPEATS_MARKED, trust)
    for repeater in Note.objects.filter(id__in=found):
        writing.link_to_parents(actor, repeater, [note.id])
    return found
