"""The lists of feedback, and of proposals and lessons."""

from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpRequest

from governance.access import lookups, verbs
from governance.access.roles import Can
from governance.actions.review import decisions
from governance.admin.core import fields
from governance.admin.core import list_filters as filters
from governance.admin.core.bulk_actions import bulk
from governance.admin.core.changelists import ListAdmin, choice_column, column, time_column
from governance.admin.core.fields import Form
from governance.models import Event, Feedback, Proposal, ProposalStatus, ProposalType, Standing
from governance.models.feedback import WAITING

_STATUSES = {**dict(ProposalStatus.choices), ProposalStatus.PENDING.value: "Waiting"}
_SENDERS = (
    (Standing.STAFF.value, "Staff"),
    (Standing.PORTAL.value, "The Portal"),
    (Standing.AGENT_OR_APP.value, "An agent or app"),
)


class DeclineForm(Form):
    reason = fields.optional("Reason (optional)")


class AgentFeedback(ListAdmin):
    noun, row_template = "piece of feedback,pieces of feedback", "review/rows/feedback.html"
    search_fields = ("text", "author_name", "said_by", "task_ref")
    list_display = (column("Feedback", "author_name"), time_column("Given"))
    list_filter = (
        filters.by_choice("event", "What they said", Event.choices),
        filters.by_choice("standing", "Sent by", _SENDERS),
        filters.by_choice(
            "draft", "Its lesson", [("waiting", "Waits its turn")], lambda _: WAITING
        ),
        filters.PROJECT,
        filters.CUSTOMER,
        *filters.DATES,
    )

    def rows(self) -> QuerySet[Feedback]:
        return lookups.feedback(self.actor).select_related("task")


class Proposals(ListAdmin):
    name, row_template = "proposals", "review/rows/proposal.html"
    noun = "proposal or lesson,proposals and lessons"
    search_fields = ("text", "path", "author_name")
    list_display = (
        column("Words"),
        choice_column("Type", "type"),
        column("Status", "status", lambda row: _STATUSES[row.status]),
        time_column("Sent"),
    )
    list_filter = (
        filters.by_choice("status", "Status", _STATUSES.items()),
        filters.by_choice("type", "Type", ProposalType.choices),
        filters.by_choice("agent", "Agent", filters.agents, "agent__slug"),
        filters.by_choice(
            "warned",
            "Warnings",
            [("yes", "Check before trusting"), ("no", "None")],
            lambda warned: ~Q(warnings=[]) if warned == "yes" else Q(warnings=[]),
        ),
        filters.PROJECT,
        *filters.DATES,
    )
    actions = ("decline",)

    def rows(self) -> QuerySet[Proposal]:
        return lookups.proposals(self.actor) | lookups.proposals_by(self.actor)

    def describe(self, rows: list[Any]) -> None:
        for row in rows:
            row.decidable = verbs.may_decide(self.actor, row)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.actor.can(Can.DECIDE_MANAGED_LESSONS)

    def may_select(self, row: Any) -> bool:
        return bool(row.pending and row.decidable)

    @bulk(
        "Decline",
        needs="change",
        intro="No agent will get these words. Declining is final.",
        done="declined",
        form=DeclineForm,
        danger=True,
    )
    def decline(self, row: Proposal, form: Form) -> None:
        decisions.decline(
            actor=self.actor, proposal_id=row.id, seen_version=row.version, **form.pick("reason")
        )
