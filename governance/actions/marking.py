"""Marks that come after the fact, and spread to all that the marked words went into.

The aim is the trust that memory would have had the mark come on time. Callers hold
`locks.whole_company`.
"""

from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from django.db.models import Min, Q, QuerySet

from governance import audit, work
from governance.access.actor import Actor
from governance.actions import notifications, writing
from governance.models import Feedback, Proposal, ProposalStatus, Warned
from memory.models import Change, LateMark, Link, LinkKind, Note, Receipt, Session
from memory.text.repeats import repeats
from memory.text.wording import statements
from memory.trust import Trust, lowest
from memory.versions import Version, all_versions

DERIVED = "It was derived from a marked note."
_REPORTED = "The session turned out to have read outside content before this was written."
_REPEATED = "It repeats words that have since been marked."

# A note, and a version of it that brought in the words in question.
Taint = tuple[UUID, int]


def session_read_outside(actor: Actor, session: Session, at: datetime) -> None:
    """Lower the session, what it has written since `at`, and the sessions opened from it since."""
    waiting = [session]
    while waiting:
        fallen = waiting.pop()
        fallen.trust = Trust.OUTSIDE
        fallen.outside_since = min(at, fallen.outside_since or at)
        fallen.save(update_fields=["trust", "outside_since"])
        mark(actor, _written_since(actor, fallen, at), Trust.OUTSIDE, _REPORTED)
        waiting += Session.objects.filter(opened_from=fallen.id, created_at__gte=at)


def warn(actor: Actor, proposals: Iterable[Proposal], warning: Warned, trust: str) -> list[Taint]:
    """Warn those that are undecided, and return the notes that the approved ones became."""
    approved = []
    for proposal in proposals:
        if proposal.note_id and proposal.note_version:
            approved.append((proposal.note_id, proposal.note_version))
        lowered = lowest(proposal.trust, trust)
        undecided = proposal.status in (ProposalStatus.PENDING, ProposalStatus.WITHDRAWN)
        if undecided and (warning not in proposal.warnings or lowered != proposal.trust):
            proposal.warnings = [*dict.fromkeys([*proposal.warnings, warning.value])]
            proposal.trust = lowered
            # Whoever has the page open must see the warning before deciding.
            proposal.version += 1
            proposal.save()
            audit.record(actor, "proposal.warned", proposal, warning=warning)
    return approved


def mark(actor: Actor, tainted: Iterable[Taint], trust: str, reason: str) -> None:
    """A check clears a note from that version on, but not what was taken from it before."""
    waiting, seen = [(taint, reason) for taint in tainted], set()
    while waiting:
        (note_id, first), why = waiting.pop()
        if (note_id, first) in seen:
            continue
        note = Note.objects.get(id=note_id)
        versions = list(note.history.filter(version__gte=first).order_by("version"))
        cleared = next((n for n, version in enumerate(versions) if version.checked), len(versions))
        affected, later = versions[:cleared], versions[cleared:]
        seen |= {(note_id, first), *((note_id, version.version) for version in affected)}
        if not affected:
            continue
        LateMark.objects.create(
            company=actor.company,
            note=note,
            first_version=first,
            last_version=affected[-1].version,
            trust=trust,
        )
        if not later:
            lower(actor, note, trust, why)
        waiting += [(taint, why) for taint in _restorations(affected, later)]
        waiting += [(taint, DERIVED) for taint in _children(affected, later)]
        waiting += [(taint, _REPEATED) for taint in _repeaters(actor, affected, trust)]


def lower(actor: Actor, note: Note, trust: str, reason: str) -> None:
    if lowest(note.trust, trust) != note.trust:
        if note.trust == Trust.TRUSTED:
            notifications.trusted_note_fell(note)
        # The system makes this version: it holds none of the reporting agent's words.
        system = Actor.system(actor.company, actor.channel)
        writing.change(system, note, Change.MARKED, reason=reason, trust=trust, trust_reason=reason)


def _written_since(actor: Actor, session: Session, at: datetime) -> list[Taint]:
    about_it = Feedback.objects.filter(work.feedback_on_session(session))
    # Any waiting draft is warned. A decided one must be this agent's, and from after the reading.
    since = about_it.filter(agent=session.agent_id, created_at__gte=max(at, session.created_at))
    proposals = Proposal.objects.filter(
        Q(id__in=since.values("proposal_id"))
        | Q(id__in=about_it.values("proposal_id"), note=None)
        | Q(session=session, created_at__gte=at, feedback_ids=[])
    )
    copied = all_versions().filter(
        origin_id__in=since.values("id"), version=1, trust=Trust.UNCHECKED
    )
    return [
        *_new_words(session.id, at).values_list("id", "version"),
        *copied.values_list("id", "version"),
        *warn(actor, proposals, Warned.OUTSIDE_SESSION, Trust.OUTSIDE),
    ]


def _new_words(session_id: UUID, since: datetime) -> QuerySet[Version]:
    written = all_versions().filter(session_id=session_id, updated_at__gte=since)
    return written.filter(change__in=[Change.CREATED, Change.EDITED]).order_by("-version")


def _restorations(affected: list[Version], later: list[Version]) -> list[Taint]:
    words = {version.fingerprint for version in affected}
    restored = (
        version for version in later if version.change in (Change.RESTORED, Change.PUT_BACK)
    )
    return [
        (version.id, version.version)
        for version in restored
        if version.fingerprint in words and version.trust != Trust.TRUSTED
    ]


def _children(affected: list[Version], later: list[Version]) -> Iterable[Taint]:
    links = Link.objects.filter(
        kind=LinkKind.DERIVED_FROM, to_id=affected[0].id, created_at__gte=affected[0].updated_at
    )
    for link in links.filter(created_at__lt=later[0].updated_at) if later else links:
        until_linked = all_versions().filter(id=link.from_id, updated_at__lte=link.created_at)
        yield link.from_id, until_linked.latest("version").version


def _repeaters(actor: Actor, affected: list[Version], trust: str) -> list[Taint]:
    """What sessions wrote or proposed in these versions' words after being given the note."""
    note_id = affected[0].id
    texts = {text for version in affected for text in _statements(version)}

    def repeats_it(said: list[str]) -> bool:
        return any(repeats(new, old) for new in said for old in texts)

    readings = Receipt.objects.filter(
        item_ids__contains=[note_id], session__isnull=False, created_at__gte=affected[0].updated_at
    )
    found: list[Taint] = []
    for session_id, given_at in readings.values_list("session_id").annotate(Min("created_at")):
        for version in _new_words(session_id, given_at).exclude(id=note_id):
            if repeats_it(_statements(version)):
                found.append((version.id, version.version))
        for proposal in Proposal.objects.filter(
            session_id=session_id, created_at__gte=given_at, feedback_ids=[]
        ):
            if repeats_it(statements(proposal.text, proposal.tags)):
                proposal.repeated_note_ids = [*{*proposal.repeated_note_ids, note_id}]
                proposal.save(update_fields=["repeated_note_ids"])
                found += warn(actor, [proposal], Warned.REPEATS_MARKED, trust)
    for repeater in Note.objects.filter(id__in=[repeater_id for repeater_id, _ in found]):
        writing.link_to_parents(actor, repeater, [note_id])
    return found


def _statements(version: Version) -> list[str]:
    return statements(*(getattr(version, name) for name in writing.WORDED_FIELDS))
