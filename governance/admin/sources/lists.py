"""The list of sources."""

from typing import Any

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Lower
from django.http import HttpRequest

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.sources import sources
from governance.admin.core import list_filters as filters
from governance.admin.core.bulk_actions import bulk
from governance.admin.core.changelists import ListAdmin, choice_column, column, time_column
from governance.admin.core.fields import Form
from governance.models import AuditVerdict, ProposalStatus, SourceAudit
from memory.models import Medium, Source, Status

# No agent's slug has a space.
_COMPANY = "the company"
_AUDITED = {"due": Q(review_due_at__isnull=False), "never": Q(verdict__isnull=True)}


class Sources(ListAdmin):
    name, noun, row_template = "sources", "source,sources", "sources/rows/source.html"
    search_fields = ("title",)
    list_display = (
        column("Source", Lower("title")),
        column("For", "agent__name", lambda row: row.agent or "Whole company"),
        choice_column("Came as", "medium"),
        time_column("Added"),
    )
    list_filter = (
        filters.by_choice(
            "agent",
            "For",
            lambda actor: [(_COMPANY, "The whole company"), *filters.agents(actor)],
            lambda slug: Q(agent=None) if slug == _COMPANY else Q(agent__slug=slug),
        ),
        filters.by_choice(
            "audit",
            "Audit",
            [("due", "Review due"), *AuditVerdict.choices, ("never", "Not audited")],
            lambda audit: _AUDITED.get(audit, Q(verdict=audit)),
        ),
        filters.by_choice("medium", "Came as", Medium.choices),
        filters.by_status(Status.DELETED, Status.WITHDRAWN),
        filters.PROJECT,
    )
    actions = ("delete",)

    def rows(self) -> QuerySet[Any]:
        audits = SourceAudit.objects.filter(source=OuterRef("id")).exclude(verdict="")
        facts = lookups.proposals(self.actor).filter(
            source=OuterRef("id"), status=ProposalStatus.PENDING
        )
        return lookups.sources(self.actor).annotate(
            verdict=Subquery(audits.order_by("-created_at").values("verdict")[:1]),
            waiting=Subquery(facts.values("source").annotate(count=Count("id")).values("count")),
        )

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.actor.can(Can.EDIT_COMPANY_MEMORY)

    def may_select(self, row: Source) -> bool:
        return row.served

    @bulk(
        "Delete",
        needs="delete",
        intro="They leave search, and their facts that are waiting leave the inbox. Notes that "
        "were approved from them stay. This can't be undone.",
        done="deleted",
        danger=True,
    )
    def delete(self, source: Source, form: Form) -> None:
        sources.delete(actor=self.actor, source=source)
