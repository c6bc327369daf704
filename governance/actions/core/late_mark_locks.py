"""Which locks a report of outside content needs.

Most come on time and lower only the session, so they needn't stop the rest of the company.
"""

from collections.abc import Callable
from datetime import datetime

from django.db import transaction
from django.db.models import Q

from governance.lib import locks
from governance.models import Drafting, Feedback, Proposal, ProposalStatus
from governance.rules import feedback_target, session_writes, user_words
from memory import sql
from memory.item_types import BY_VERSION
from memory.models import Link, LinkKind, Paragraph, Session


def take(session: Session, marks_more: Callable[[], bool]) -> bool:
    """Lock the session and its agent, or the whole company if `marks_more`. Return which it was.

    Whatever goes by a session's trust holds its agent's lock or shares its row. So `marks_more`
    sees each such write that has begun, and any later one waits and sees the mark.
    """
    with transaction.atomic():
        locks.memory_of(session.company_id, session.agent_id)
        sql.rows("SELECT FROM memory_session WHERE id = %s FOR NO KEY UPDATE", [session.id])
        if not marks_more():
            return False
        # This lets both go. Two reports that kept them while asking for more would deadlock.
        transaction.set_rollback(True)
    locks.whole_company(session.company_id)
    return True


def has_work_since(session: Session, at: datetime) -> bool:
    """Say whether a mark from `at` on could reach anything but the session itself.

    It looks wherever `late_mark_steps` goes from a session, and errs towards yes.
    """
    recent = {"session_id": session.id, "created_at__gte": at}
    may_be_warned = (
        Q(created_at__gte=at)
        | Q(draft_outcome=Drafting.QUEUED)
        | Q(proposal__status__in=[ProposalStatus.PENDING, ProposalStatus.WITHDRAWN])
    )
    reached = (
        *(session_writes.versions(of.model, session.id, at) for of in BY_VERSION.values()),
        Paragraph.objects.filter(**recent),
        Proposal.objects.filter(**recent),
        session.messages.filter(~user_words.OF_THE_USER, at__gte=at),
        Session.objects.filter(opened_from=session.id, created_at__gte=at),
        Link.objects.filter(kind=LinkKind.DERIVED_FROM, to_id=session.id, created_at__gte=at),
        Feedback.objects.filter(feedback_target.feedback_on_session(session), may_be_warned),
    )
    return any(rows.exists() for rows in reached)
