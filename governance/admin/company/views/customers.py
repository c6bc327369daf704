"""The list of customers, and all that is held on one."""

from dataclasses import dataclass, field
from typing import Any

from django.db.models import F, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.utils import timezone

from governance.access import lookups, oversight_lookups, verbs
from governance.access.roles import Can
from governance.admin.company.customer_list import CustomerList
from governance.admin.core import items
from governance.admin.core.visit import Visit, page
from governance.admin.items import note_values, removal_choices
from governance.admin.items.lists import Sessions
from governance.admin.items.note_values import Value
from governance.admin.review import proposal_details
from governance.errors import NotFound
from governance.models import ProposalStatus, TakedownKind
from governance.reports.customers import Finder
from memory.models import Agent, Kind, Message, Status

# How many of their proposals, documents and conversations the page lists.
LISTED = 20


@dataclass
class Known:
    """What one agent knows of a customer, or with no agent what all do."""

    agent: Agent | None
    may_edit: bool
    # Each value, with whether this person may remove it.
    upcoming: list[tuple[Value, bool]] = field(default_factory=list)
    current: list[tuple[Value, bool]] = field(default_factory=list)
    earlier: list[tuple[Value, bool]] = field(default_factory=list)

    @property
    def parts(self) -> list[tuple[str, list[tuple[Value, bool]]]]:
        every = {"Still to come": self.upcoming, "Now": self.current, "Earlier": self.earlier}
        return [(title, values) for title, values in every.items() if values]


@page(Can.READ, methods=("GET", "HEAD"))
def everyone(visit: Visit) -> HttpResponse:
    erasures = oversight_lookups.unfinished_takedowns(visit.actor, kind=TakedownKind.ERASURE)
    return visit.render("company/customers.html", list=CustomerList(visit), takedowns=erasures)


@page(Can.READ, methods=("GET", "HEAD"))
def customer(visit: Visit) -> HttpResponse:
    """The id is a parameter, as a browser would rewrite a path that held one such as `..`."""
    actor, subject = visit.actor, visit.request.GET.get("subject", "")
    counts = Finder(actor).counts([subject])[subject]
    if not counts:
        raise NotFound("customer")
    documents = lookups.documents(actor).filter(subject=subject, status=Status.ACTIVE)
    waiting = proposal_details.queue(actor).filter(subject=subject)
    own = lookups.proposals_by(actor).filter(subject=subject, status=ProposalStatus.PENDING)
    return visit.render(
        "company/customer.html",
        nav="subjects",
        subject=subject,
        held=items.counted(counts),
        known=_known(visit, subject),
        most=LISTED,
        waiting=list(waiting[:LISTED]),
        waiting_count=waiting.count(),
        proposed=own.exclude(id__in=waiting.values("id")).order_by("created_at")[:LISTED],
        documents=documents.defer("text", "paragraph_ids").order_by("-updated_at")[:LISTED],
        document_count=documents.count(),
        session_count=counts.get("session", 0),
        **_conversations(visit, subject),
    )


def _known(visit: Visit, subject: str) -> list[Known]:
    actor = visit.actor
    held_once = Q(status=Status.SUPERSEDED) & ~Q(past_versions=[])
    notes = lookups.notes(actor).filter(Q(status=Status.ACTIVE) | held_once, subject=subject)
    notes = notes.exclude(kind=Kind.EPISODIC).exclude(expires_at__lte=timezone.now())
    newest = Coalesce("valid_from", "created_at").desc()
    # What holds comes before what has ended, so that the first page says how things stand.
    shown = list(
        visit.numbered(notes.order_by(F("valid_until").desc(nulls_first=True), newest, "id"))
    )
    known = {note.agent_id: Known(note.agent, verbs.may_edit(actor, note)) for note in shown}
    for value in note_values.of(actor, shown):
        of = known[value.note.agent_id]
        part = of.upcoming if value.shown.upcoming else of.current
        may_remove = value.is_latest and bool(removal_choices.of(actor, value.note))
        (of.earlier if value.shown.outdated else part).append((value, may_remove))
    return sorted((of for of in known.values() if of.parts), key=lambda of: str(of.agent or ""))


def _conversations(visit: Visit, subject: str) -> dict[str, Any]:
    actor = visit.actor
    theirs = lookups.sessions(actor).filter(subject=subject)
    # A conversation may be stored long after it was held, or go on long after it was opened.
    last = Message.objects.filter(session=OuterRef("id")).order_by("-position").values("at")[:1]
    dated = theirs.annotate(last_at=Coalesce(Subquery(last), "created_at"))
    sessions = list(dated.order_by("-last_at", "-created_at", "-id")[:LISTED])
    Sessions(visit).describe(sessions)
    return {
        "sessions": [(one, verbs.may_read_transcripts(actor, one.agent)) for one in sessions],
        "serving": lookups.agents(actor).filter(id__in=theirs.values("agent")).order_by("name"),
    }
