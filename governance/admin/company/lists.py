"""The lists of agents, people and keys."""

from typing import Any

from allauth.mfa.models import Authenticator
from django import forms
from django.db.models import Exists, F, Func, IntegerField, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Lower, Now
from django.http import HttpRequest

from governance.access import company_lookups, lookups
from governance.access.actor import Actor
from governance.actions.company import keys
from governance.admin.core import list_filters as filters
from governance.admin.core.bulk_actions import bulk
from governance.admin.core.changelists import ListAdmin, choice_column, column, time_column
from governance.admin.core.fields import Form
from governance.admin.review import proposal_details
from governance.models import ApiKey, ProposalType, Role
from governance.templatetags.minutebook import when
from memory.models import Note, User

_WORKING = Q(revoked_at=None) & (Q(expires_at=None) | Q(expires_at__gt=Now()))
_HOLDERS = {
    "agent": Q(agent__isnull=False),
    "person": Q(user__isnull=False),
    "app": Q(agent=None, user=None),
}


def _count_of_agent(rows: QuerySet[Any]) -> Coalesce:
    theirs = rows.filter(agent=OuterRef("id")).order_by()
    return Coalesce(
        Subquery(theirs.values(count=Func("kind", function="count")), IntegerField()), 0
    )


def _managers(actor: Actor) -> filters.Choices:
    managing = User.objects.filter(id__in=lookups.agents(actor).values("manager"))
    return [(str(user.id), str(user)) for user in filters.few(managing.order_by("name"))]


class Agents(ListAdmin):
    noun, row_template = "agent,agents", "company/rows/agent.html"
    search_fields = ("name", "slug")
    list_display = (
        column("Agent", Lower("name")),
        column("Manager", "manager__name", lambda row: row.manager or "All admins and managers"),
        column("Notes", "note_count", lambda row: f"{row.note_count:,}"),
        column("Lessons to review", "waiting", lambda row: f"{row.waiting:,}"),
    )
    list_filter = (filters.by_choice("manager", "Manager", _managers, typed=forms.UUIDField),)
    usual_order = ("name",)

    def rows(self) -> QuerySet[Any]:
        served = Note.objects.served().filter(company=self.actor.company)
        drafts = proposal_details.queue(self.actor).filter(type=ProposalType.LESSON)
        counts = {"note_count": _count_of_agent(served), "waiting": _count_of_agent(drafts)}
        return lookups.agents(self.actor).annotate(**counts)


class People(ListAdmin):
    noun, row_template = "person,people", "company/rows/person.html"
    search_fields = ("user__name", "user__email")
    list_display = (
        column("Person", Lower("user__name")),
        choice_column("Role", "role"),
        column("Two-factor", "two_factor", lambda row: "On" if row.two_factor else "Off"),
        time_column("Joined"),
    )
    list_filter = (
        filters.by_choice("role", "Role", Role.choices),
        filters.by_choice(
            "two_factor",
            "Two-factor",
            [("on", "On"), ("off", "Off")],
            lambda chosen: Q(two_factor=chosen == "on"),
        ),
    )
    usual_order = ("user__name", "user__email")

    def rows(self) -> QuerySet[Any]:
        apps = Authenticator.objects.filter(user=OuterRef("user"), type=Authenticator.Type.TOTP)
        return company_lookups.memberships(self.actor).annotate(two_factor=Exists(apps))


class Keys(ListAdmin):
    name, noun, row_template = "keys", "key,keys", "company/rows/key.html"
    search_fields = ("prefix", "label", "app", "agent__name", "user__name", "user__email")
    list_display = (
        column("Key"),
        time_column("Issued"),
        column(
            "Last used",
            F("use__minute").asc(nulls_first=True),
            lambda row: when(row.use.minute) if hasattr(row, "use") else "Never",
        ),
    )
    list_filter = (
        filters.by_choice(
            "state",
            "State",
            [("working", "Working"), ("ended", "Revoked or expired")],
            lambda state: _WORKING if state == "working" else ~_WORKING,
        ),
        filters.by_choice(
            "holder", "Held by", [(one, one.capitalize()) for one in _HOLDERS], _HOLDERS.__getitem__
        ),
    )
    usual_order = (F("revoked_at").desc(nulls_first=True), "-created_at")
    actions = ("revoke",)

    def rows(self) -> QuerySet[ApiKey]:
        return company_lookups.keys(self.actor)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Allow everyone, who sees just the keys that they may revoke."""
        return True

    def may_select(self, row: ApiKey) -> bool:
        return row.usable

    @bulk(
        "Revoke",
        needs="delete",
        intro="Whatever uses these stops working at once. This can't be undone.",
        done="revoked",
        danger=True,
    )
    def revoke(self, key: ApiKey, form: Form) -> bool:
        return not key.revoked_at and bool(keys.revoke(actor=self.actor, key_id=key.id))
