"""What waits for an actor's decision or check, as `lookups` gives other rows."""

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.models import (
    Feedback,
    PassState,
    RuleDismissal,
    SessionPass,
)
from governance.models.feedback import WAITING
from memory import item_types
from memory.models import (
    Action,
    ActionStatus,
    Agent,
    Note,
)
from memory.models.action import STALE_AFTER
from memory.models.note import DIRECTING_KINDS
from memory.trust import MARKED, Trust


def agents_to_review(actor: Actor) -> QuerySet[Agent]:
    """Return the agents whose lessons the actor may decide."""
    if actor.can(Can.DECIDE_ANY_LESSON):
        return lookups.agents(actor)
    managed = lookups.agents(actor).filter(manager=actor.id)
    return managed if actor.can(Can.DECIDE_MANAGED_LESSONS) else managed.none()


def unchecked_rules(actor: Actor) -> QuerySet[Note]:
    """Return the served notes that direct an agent, outside any subject, and aren't trusted."""
    return lookups.notes(actor) & Note.objects.served().filter(
        agent__isnull=False, kind__in=DIRECTING_KINDS, trust__in=(Trust.OWN, *MARKED), subject=""
    )


def rules_to_check(actor: Actor) -> QuerySet[Note]:
    """Return the unchecked rules that nobody has dismissed."""
    return unchecked_rules(actor).exclude(Exists(dismissals(actor).filter(note=OuterRef("id"))))


def dismissals(actor: Actor) -> QuerySet[RuleDismissal]:
    """Return those that still hold: no version since has had other words, or another kind."""
    as_now = {name: OuterRef(f"note__{name}") for name in (*item_types.NOTE.worded, "kind")}
    since = Note.history.filter(id=OuterRef("note"), version__gte=OuterRef("version"))
    rows = RuleDismissal.objects.filter(company=actor.company)
    return rows.exclude(Exists(since.exclude(**as_now)))


def dismissed_rules(actor: Actor) -> QuerySet[RuleDismissal]:
    """Return the dismissals that are keeping a rule off the list."""
    return dismissals(actor).filter(note__in=unchecked_rules(actor)).select_related("note")


def actions_to_decide(actor: Actor) -> QuerySet[Action]:
    if not actor.can(Can.DECIDE_MANAGED_LESSONS):
        return Action.objects.none()
    rows = lookups.actions(actor).filter(status=ActionStatus.PENDING, withdrawn=False)
    return rows if actor.can(Can.DECIDE_ANY_LESSON) else rows.filter(agent__manager=actor.id)


def stale_actions(actor: Actor) -> QuerySet[Action]:
    return actions_to_decide(actor).filter(created_at__lte=timezone.now() - STALE_AFTER)


def waiting_feedback(actor: Actor) -> QuerySet[Feedback]:
    """Return the feedback that waits for room among the drafts that the actor decides."""
    return lookups.feedback(actor).filter(WAITING, agent__in=agents_to_review(actor))


def waiting_passes(actor: Actor) -> QuerySet[SessionPass]:
    theirs = SessionPass.objects.filter(session__agent__in=agents_to_review(actor))
    return theirs.filter(company=actor.company, outcome=PassState.DAILY_LIMIT)


def agents_out_of_drafts(actor: Actor) -> QuerySet[Agent]:
    """Return the agents whose feedback or transcripts wait for room."""
    return agents_to_review(actor).filter(
        Exists(Feedback.objects.filter(WAITING, agent=OuterRef("id")))
        | Q(id__in=waiting_passes(actor).values("session__agent"))
    )
