"""Filters for `list_filter`. Each is a form field, whose choices come from `access.lookups`."""

from collections.abc import Callable, Iterable
from datetime import time
from typing import Any, ClassVar

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from governance.access import lookups
from governance.access.actor import Actor
from governance.admin.core import fields
from memory.models import Status
from memory.trust import Trust

MOST_CHOICES = 200

Choices = Iterable[tuple[Any, Any]]
# A field's path, or a function from the chosen value to a condition.
Matching = str | Callable[[Any], Q]


class Filter(admin.ListFilter):
    name: ClassVar[str]
    matching: ClassVar[Matching]
    # What applies when nothing is chosen.
    default: ClassVar[str]
    # Makes its field for a list, or nothing if there is nothing to choose from.
    field: ClassVar[Callable[[Any], forms.Field | None]]

    def __init__(self, request: HttpRequest, params: Any, model: Any, model_admin: Any) -> None:
        super().__init__(request, params, model, model_admin)
        params.pop(self.name, None)
        self.chosen = model_admin.filters.wanted.get(self.name, self.default)

    def has_output(self) -> bool:
        return True

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        matching = type(self).matching
        if not self.chosen:
            return queryset
        return queryset.filter(
            Q(**{matching: self.chosen}) if isinstance(matching, str) else matching(self.chosen)
        )


def by(name: str, field: Callable[[Any], Any], matching: Matching = "", default: str = "") -> Any:
    """Return a filter for the parameter of this name."""
    declared = {"name": name, "title": name, "field": field, "default": default}
    return type(f"By{name.title()}", (Filter,), declared | {"matching": matching or name})


def by_choice(
    name: str,
    label: str,
    choices: Choices | Callable[[Actor], Choices],
    matching: Matching = "",
    typed: type[forms.Field] = forms.CharField,
) -> Any:
    """Return a filter with a menu, or with a `typed` box if the menu would be too long to use."""

    def field(of: Any) -> forms.Field | None:
        listed = list(choices(of.actor) if callable(choices) else choices)
        if len(listed) > MOST_CHOICES:
            said = "Its id." if typed is forms.UUIDField else "Its short name."
            return typed(label=label, help_text=said, required=False)
        return fields.any_of(label, listed) if listed else None

    return by(name, field, matching)


def by_text(name: str, label: str, matching: Matching = "") -> Any:
    return by(name, lambda _: fields.optional(label), matching)


def by_status(*statuses: Status) -> Any:
    """Return a filter that shows what is in memory, unless one of these is chosen."""
    choices = [(Status.ACTIVE.value, "In memory"), *((one.value, one.label) for one in statuses)]
    return by(
        "status",
        lambda _: forms.ChoiceField(choices=choices, required=False),
        default=Status.ACTIVE,
    )


def few(rows: Any) -> Any:
    """Return enough of these to fill a menu, and to tell if there are too many."""
    return rows[: MOST_CHOICES + 1]


def agents(actor: Actor) -> Choices:
    return few(lookups.agents(actor).order_by("name").values_list("slug", "name"))


def projects(actor: Actor) -> Choices:
    return few(lookups.projects(actor).order_by("name").values_list("slug", "name"))


TRUST = by_choice("trust", "Trust", Trust.choices)
PROJECT = by_choice("project", "Project", projects, "project__slug")
CUSTOMER = by_text("subject", "Customer")
DATES = (
    by("since", lambda _: fields.Day("From", at=time.min), "created_at__gte"),
    by("until", lambda _: fields.Day("To"), "created_at__lte"),
)
