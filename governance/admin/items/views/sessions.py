"""An agent's sessions: what each did, what was learned from it, and its transcript."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect

from governance.access import lookups, oversight_lookups, verbs
from governance.access.roles import Can
from governance.actions.extraction import passes
from governance.actions.items import transcripts
from governance.admin.core.visit import Visit, button, page
from governance.admin.items import session_work, trust_timeline
from governance.admin.items.lists import Sessions
from memory.models import Kind, Session
from memory.versions import all_versions

MESSAGES = 100


@page(Can.READ)
def of_agent(visit: Visit, slug: str) -> HttpResponse:
    return Sessions(visit, lookups.agent(visit.actor, slug)).show(
        "items/agent_sessions.html", tab="sessions"
    )


@page(Can.READ)
def session(visit: Visit, id: UUID) -> HttpResponse:
    actor, shown = visit.actor, lookups.session(visit.actor, id)
    written = all_versions().filter(session_id=shown.id).values("id")
    notes = visit.newest(lookups.notes(actor).filter(id__in=written).exclude(kind=Kind.EPISODIC))
    read = session_work.passes(actor, shown)
    return visit.render(
        "items/session.html",
        tab="session",
        takedowns=oversight_lookups.unfinished_takedowns(actor, about_id=shown.id),
        falls=trust_timeline.of(shown),
        reports=shown.reports.order_by("at")[:50],
        summaries=session_work.summaries(actor, [shown]).reverse()[: session_work.LISTED],
        notes=notes,
        documents=session_work.documents(actor, shown),
        tasks=session_work.tasks(actor, shown),
        outcomes=session_work.outcomes(actor, shown),
        proposals=session_work.proposals(actor, shown),
        passes=read,
        may_run_again=verbs.may_decide_lessons(actor, shown.agent)
        and any(one.row.can_run_again for one in read),
        **about(visit, shown),
    )


@page(Can.READ)
def transcript(visit: Visit, id: UUID) -> HttpResponse:
    shown = lookups.session(visit.actor, id)
    around = _kept_message(visit, shown)
    stretch = transcripts.read(
        actor=visit.actor, session=shown, limit=MESSAGES, start=visit.number("start"), around=around
    )
    return visit.render(
        "items/transcript.html",
        tab="transcript",
        stretch=stretch,
        around=around,
        around_is_gone="around" in visit.request.GET and not around,
        deleted=shown.message_count - shown.messages.count(),
        falls=trust_timeline.of(shown),
        **about(visit, shown),
    )


@button(Can.DECIDE_MANAGED_LESSONS)
def run_passes(visit: Visit, id: UUID) -> HttpResponse:
    with visit.saying_conflicts():
        passes.run_again(actor=visit.actor, session_id=id)
        visit.say("The transcript is being read again, from where that stopped.")
    return redirect("admin:session", id)


def about(visit: Visit, session: Session) -> dict[str, Any]:
    """What the heading and tabs of a session's pages need."""
    return {
        "nav": "agents",
        "session": session,
        "may_read_transcript": verbs.may_read_transcripts(visit.actor, session.agent),
    }


def _kept_message(visit: Visit, session: Session) -> UUID | None:
    """A link outlives its message, and should then still open the transcript."""
    try:
        asked = UUID(visit.request.GET.get("around", ""))
    except ValueError:
        return None
    return asked if session.messages.filter(id=asked).exists() else None
