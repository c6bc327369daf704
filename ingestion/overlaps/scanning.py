"""The job that compares an owner's new notes, rules and proposals with their nearest neighbours."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from time import monotonic
from typing import NamedTuple
from uuid import UUID

from django.db.models import BooleanField, Q
from django.db.models.expressions import RawSQL
from django.utils import timezone

from governance.actions.core import overlap_scans
from governance.actions.overlaps import comparing
from governance.actions.overlaps.comparing import Judged
from governance.jobs.queue import SLOW_KINDS
from governance.jobs.runner import NotYet
from governance.models import Job, JobState, Proposal
from governance.rules.overlaps import judges, waiting
from ingestion.overlaps import judging, placing
from memory.models import Judge, Note, Overlap, Profile, Uncompared
from memory.overlaps import neighbours, statements
from memory.overlaps.neighbours import Placed
from memory.overlaps.statements import Statement
from memory.overlaps.verdicts import Pair, Verdict
from memory.search import embedders
from memory.search.inference.availability import ModelUnavailable
from memory.text.cleaning import fingerprint
from memory.trust import MARKED

# The job goes to the back of the line after a round if another waits, so that a draft needn't.
# Otherwise it keeps its worker for a turn, as the next one would have to load the model again.
ROUND_SECONDS, TURN_SECONDS = 3, 20
WAIT_FOR_A_JUDGE_SECONDS = 300
_LOADED_AT_ONCE = 100
# A new note is compared with this many of the proposals that wait, the newest first.
_MOST_WAITING = 500
# Row by row, or each turn would read every passage of the install.
_HAS_ITS_VECTORS = """NOT EXISTS (
    SELECT FROM memory_passage
    WHERE item_id = memory_uncompared.item_id AND embedded_with <> %s OFFSET 0)"""


class _Due(NamedTuple):
    """One item to compare. A profile has a statement for each rule, and a deleted note has none."""

    statements: list[Placed]
    queued_id: int | None = None
    proposal_id: UUID | None = None


@dataclass
class _Batch:
    """As many items as make about one question for the judge."""

    due: list[_Due] = field(default_factory=list)
    closeness: dict[frozenset[Statement], float] = field(default_factory=dict)


def scan(job: Job) -> None:
    if judges.obstacle(job.company, job.agent):
        return
    running = Job.objects.filter(
        company=job.company_id, agent=job.agent_id, kind=job.kind, state=JobState.RUNNING
    )
    job.error = ""
    if running.filter(created_at__lt=job.created_at).exists():
        # Or both would pay to have the same pairs judged.
        raise NotYet(1)
    try:
        if _take_turn(job):
            overlap_scans.start(job.company, job.agent)
    except ModelUnavailable as error:
        # Not a failure for Needs attention: an install may well have no way to get the model.
        job.error = str(error)
        raise NotYet(WAIT_FOR_A_JUDGE_SECONDS) from error


def _take_turn(job: Job) -> bool:
    """Compare items until the turn is over, and say whether any may be left."""
    until = monotonic() + TURN_SECONDS
    others = Job.objects.filter(state=JobState.QUEUED, kind__in=SLOW_KINDS).exclude(
        company=job.company_id, agent=job.agent_id, kind=job.kind
    )
    while _do_round(job):
        if monotonic() > until or others.filter(due_at__lte=timezone.now()).exists():
            return True
    return False


def _do_round(job: Job) -> bool:
    """Compare the next items, and say whether there were any."""
    until, (proposals, queued) = monotonic() + ROUND_SECONDS, _work(job)
    if not (proposals or queued):
        return False
    besides_notes = _rules_and_proposals(job)
    batch = _Batch()
    for due in _placed(proposals, queued, besides_notes):
        batch.due.append(due)
        for one in due.statements:
            batch.closeness |= _near(one, besides_notes)
        if len(batch.closeness) >= judging.PAIRS_A_QUESTION:
            _finish(job, batch)
            batch = _Batch()
        if monotonic() > until:
            break
    _finish(job, batch)
    return True


def _work(job: Job) -> tuple[list[Proposal], list[Uncompared]]:
    """Return the owner's proposals that are due, and those of its notes that have their vectors."""
    proposals = waiting.to_become_notes(job.company_id).filter(compared=False, owner=job.agent_id)
    queued = Uncompared.objects.filter(company=job.company_id, agent=job.agent_id).order_by("id")
    if model := embedders.model_name():
        queued = queued.filter(RawSQL(_HAS_ITS_VECTORS, [model], BooleanField()))
    return [*proposals.order_by("created_at")[:_LOADED_AT_ONCE]], [*queued[:_LOADED_AT_ONCE]]


def _rules_and_proposals(job: Job) -> list[Placed]:
    proposals = waiting.to_become_notes(job.company_id).order_by("-created_at")
    if job.agent_id:
        proposals = proposals.filter(Q(owner=job.agent_id) | Q(owner=None))
    profiles = Profile.objects.filter(company=job.company_id)
    rules = (rule for profile in profiles for rule in statements.of_rules(profile))
    return placing.placed([*rules, *map(waiting.statement, proposals[:_MOST_WAITING])])


def _placed(
    proposals: Sequence[Proposal], queued: Sequence[Uncompared], besides_notes: Sequence[Placed]
) -> Iterator[_Due]:
    """Yield the proposals first, as a person may be about to read them."""
    for one in placing.placed([*map(waiting.statement, proposals)]):
        yield _Due([one], proposal_id=one.statement.id)
    ids = [one.item_id for one in queued]
    notes, vectors = Note.objects.served().in_bulk(ids), neighbours.stored_vectors(ids)
    for row in queued:
        if (note := notes.get(row.item_id)) and not note.outdated:
            yield _Due([Placed(statements.of_note(note), vectors.get(note.id))], row.id)
        else:
            yield _Due([one for one in besides_notes if one.statement.id == row.item_id], row.id)


def _near(placed: Placed, besides_notes: Sequence[Placed]) -> dict[frozenset[Statement], float]:
    own = placed.statement
    if own.type == "profile":
        # Two rules are settled by editing the profile, and no page would list them.
        besides_notes = [one for one in besides_notes if one.statement.type != "profile"]
    near = neighbours.of(placed, besides_notes)
    return {frozenset((own, other)): closeness for other, closeness in near}


def _finish(job: Job, batch: _Batch) -> None:
    if not batch.due:
        return
    judged, doubted = [], _doubted(set().union(*batch.closeness))
    # Apart, so that no stranger's words can sway a verdict on others.
    unsure: dict[bool, list[tuple[Statement, Statement]]] = defaultdict(list)
    for first, second in _unjudged(batch.closeness):
        if fingerprint(first.text) == fingerprint(second.text):
            judged.append(Judged(first, second, Verdict.SAME, Judge.COPY))
        else:
            unsure[first.id in doubted or second.id in doubted].append((first, second))
    for sides in unsure.values():
        pairs = [
            Pair(one.text, other.text, batch.closeness[frozenset((one, other))], one.is_proposed)
            for one, other in sides
        ]
        verdicts, judge = judging.verdicts(job, pairs)
        judged += (Judged(*pair, one, judge) for pair, one in zip(sides, verdicts, strict=True))
    queued = [one.queued_id for one in batch.due if one.queued_id]
    comparing.record(job, judged, queued, [one.proposal_id for one in batch.due if one.proposal_id])


def _doubted(sides: set[Statement]) -> set[UUID]:
    """Return the ids of those that are marked, or that nobody has yet approved."""
    found = {one.id for one in sides if one.is_proposed}
    for model in (Note, Profile):
        marked = model.objects.filter(id__among=[one.id for one in sides], trust__in=MARKED)
        found.update(marked.values_list("id", flat=True))
    return found


def _unjudged(pairs: Iterable[frozenset[Statement]]) -> list[tuple[Statement, Statement]]:
    """Return those with no verdict. Each has its proposal first, or else its note."""
    ordered = [sorted(pair, key=lambda s: (not s.is_proposed, s.type, s.id)) for pair in pairs]
    firsts = {first.id for first, _ in ordered}
    rows = Overlap.objects.filter(note__among=firsts).values_list(
        "note", "other", "profile", "rule"
    )
    known = {(note, other or profile, rule) for note, other, profile, rule in rows}
    proposed = [first.id for first, _ in ordered if first.is_proposed]
    drafts = Proposal.objects.only("target", "verdicts").in_bulk(proposed)

    def is_judged(first: Statement, second: Statement) -> bool:
        if draft := drafts.get(first.id):
            return second.id == draft.target_id or second.fingerprint in draft.verdicts
        rule = second.fingerprint if second.type == "profile" else ""
        return (first.id, second.id, rule) in known

    return [(first, second) for first, second in ordered if not is_judged(first, second)]
