"""The audit log as a list."""

from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from governance.access import lookups, oversight_lookups
from governance.access.actor import Actor
from governance.actions.core import audit
from governance.admin.core import list_filters as filters
from governance.admin.core.changelists import ListAdmin, column, time_column
from governance.admin.oversight.audit_log import naming, sentences
from governance.models import AuditEvent, Channel, Membership
from memory.models import User


def _label(action: str) -> str:
    """Return "Note edited" and the like, in the words that pages use."""
    thing, _, done = action.partition(".")
    done = done.replace("distilled", "read for facts").replace("superseded", "replaced")
    return audit.in_plain_words(f"{naming.noun(thing)} {done}")


def _actors(actor: Actor) -> filters.Choices:
    """Return the company's people, those who have left it, and its agents."""
    people = Membership.objects.filter(company=actor.company).select_related("user")
    removed = oversight_lookups.audit_events(actor, action="person.removed").values("target_id")
    leavers = User.objects.filter(id__in=removed).exclude(memberships__company=actor.company)
    who = [(str(person.user_id), str(person.user)) for person in filters.few(people)]
    who += [(str(user.id), f"{user} (left)") for user in filters.few(leavers)]
    who += [(str(agent.id), f"{agent} (agent)") for agent in filters.few(lookups.agents(actor))]
    return sorted(who, key=lambda choice: choice[1].casefold())


class AuditLog(ListAdmin):
    noun, row_template = "event,events", "oversight/rows/event.html"
    search_fields = ("actor_name", "action")
    list_display = (column("What happened"), time_column("When"))
    list_filter = (
        filters.by_choice(
            "action",
            "Action",
            lambda actor: [(one, _label(one)) for one in audit.actions(actor)],
        ),
        filters.by_choice("actor", "Who", _actors, "actor_id", forms.UUIDField),
        filters.by_choice("channel", "Through", Channel.choices),
        *filters.DATES,
        filters.by_text("key", "Key's prefix", "key_prefix"),
        # `get_queryset` applies it, as it takes in the proposals that were approved into the item.
        filters.by(
            "target", lambda _: forms.UUIDField(label="Item's id", required=False), lambda _: Q()
        ),
    )

    def rows(self) -> QuerySet[AuditEvent]:
        return oversight_lookups.audit_events(self.actor)

    def get_queryset(self, request: HttpRequest) -> QuerySet[AuditEvent]:
        about = oversight_lookups.audit_events(self.actor, **self.filters.pick("target"))
        return about.order_by(*self.usual_order)

    def describe(self, rows: list[Any]) -> None:
        for event, parts in zip(rows, sentences.of(self.actor, rows, quoting=True), strict=True):
            event.parts, event.noun = parts, naming.noun(event.target_type)
