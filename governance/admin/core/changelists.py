"""The base of every list: a ModelAdmin that shows only what the visitor may see, and never writes.

None is registered with the site, so Django's add, change, delete, history and autocomplete views
have no address. A page makes one for its visit, and `bulk_actions` sends changes to our actions.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, NamedTuple

from django import forms
from django.contrib import admin
from django.contrib.admin.views.main import ORDER_VAR, SEARCH_VAR, ChangeList
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.template.defaultfilters import pluralize

from governance.admin.core.fields import Form
from governance.admin.core.visit import PAGE_SIZE, Visit
from governance.admin.site import site
from governance.templatetags.minutebook import trust_badge, when
from memory.models import Agent

# Counting stops this far past the page that is shown, so that a long list costs no more.
MOST_COUNTED = 10_000
# Each list that has bulk actions, by the name in their addresses.
WITH_ACTIONS: dict[str, type[ListAdmin]] = {}


def column(label: str, ordering: Any = None, show: Callable[[Any], Any] = str) -> Any:
    """Return an entry for `list_display`. The first one's cell is drawn by the row's template."""
    return admin.display(description=label, ordering=ordering)(lambda row: show(row))


def time_column(label: str, field: str = "created_at") -> Any:
    return column(label, field, lambda row: when(at) if (at := getattr(row, field)) else "")


def choice_column(label: str, field: str, ordering: Any = None) -> Any:
    return column(label, ordering or field, lambda row: getattr(row, f"get_{field}_display")())


TRUST = column("Trust", "trust", lambda row: trust_badge(row.trust))


class ListAdmin(admin.ModelAdmin):
    # In the singular and the plural, as `pluralize` takes them.
    noun: ClassVar[str]
    row_template: ClassVar[str]
    name: ClassVar[str] = ""
    # The order when nobody has chosen one, and among equals.
    usual_order: ClassVar[tuple[Any, ...]] = ("-created_at", "-id")
    # How many of `list_filter` are always in view. The rest fold away.
    filters_shown: ClassVar[int] = 2
    list_per_page = PAGE_SIZE

    def __init_subclass__(cls) -> None:
        if cls.name:
            WITH_ACTIONS[cls.name] = cls

    def __init__(self, visit: Visit, agent: Agent | None = None) -> None:
        self.visit, self.actor, self.agent = visit, visit.actor, agent
        super().__init__(self.rows().model, site)

    def rows(self) -> QuerySet[Any]:
        """Return what the actor may see, from `access.lookups`."""
        raise NotImplementedError

    def describe(self, rows: list[Any]) -> None:
        """Add what the template needs to one page of rows, in a fixed number of queries."""

    def may_select(self, row: Any) -> bool:
        return True

    def left_out(self, action: str, rows: list[Any]) -> dict[Any, str]:
        """Return the ids of the selected rows that this action passes over, each with why."""
        return {}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows = self.rows().filter(agent=self.agent) if self.agent else self.rows()
        return rows.order_by(*self.usual_order)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup in self.filters.fields

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return Listing

    def listing(self) -> Any:
        """Return the changelist. It sees only the declared parameters, once they are valid."""
        request = copy.copy(self.visit.request)
        self.filters = self._filter_form()
        request.GET = asked = QueryDict(mutable=True)  # type: ignore[assignment]
        asked.update({name: self.filters.data[name] for name in self.filters.wanted})
        return self.get_changelist_instance(request)

    def show(self, template: str, **context: Any) -> HttpResponse:
        """Draw a page that includes `core/parts/changelist.html`."""
        if "list" not in context:
            context["list"] = self.listing()
        return self.visit.render(template, agent=self.agent, **context)

    def _filter_form(self) -> Form:
        form = Form(self.visit.request.GET, auto_id="filter_%s")
        if self.search_fields:
            form.fields[SEARCH_VAR] = forms.CharField(
                label="Search", required=False, max_length=200, widget=forms.SearchInput
            )
        declared: Any = self.list_filter
        form.fields.update({one.name: field for one in declared if (field := one.field(self))})
        form.first = (SEARCH_VAR, *(one.name for one in declared[: self.filters_shown]))
        form.fields[ORDER_VAR] = forms.RegexField(
            r"^-?\d\Z", required=False, widget=forms.HiddenInput
        )
        return form


class Heading(NamedTuple):
    label: str
    link: str
    # As `aria-sort` takes it.
    sorted: str


class Listing(ChangeList):
    """One page of a list, as `core/parts/changelist.html` draws it."""

    model_admin: ListAdmin

    def get_results(self, request: HttpRequest) -> None:
        visit, size = self.model_admin.visit, self.list_per_page
        rows = self.queryset.none() if self.filters.errors else self.queryset
        number = visit.number("page") or 1
        most = (number - 1) * size + MOST_COUNTED
        counted = rows.order_by().values("pk")[: most + 1].count()
        self.result_count, self.is_counted = min(counted, most), counted <= most
        self.paginator = Paginator(range(self.result_count), size)
        visit.shared["part"] = self.page = self.paginator.get_page(number)
        self.result_list = list(rows[(self.page.number - 1) * size : self.page.number * size])
        self.model_admin.describe(self.result_list)
        can_select = any(map(self.model_admin.may_select, self.result_list))
        self.actions = self.model_admin.get_actions(request) if can_select else {}

    @property
    def filters(self) -> Form:
        return self.model_admin.filters

    @property
    def filtered(self) -> bool:
        return bool(self.filters.errors or self.filters.wanted.keys() - {ORDER_VAR})

    @property
    def has_any(self) -> bool:
        """Say whether there is anything to filter, if only among the deleted."""
        return bool(self.result_list) or self.filtered or self.root_queryset.exists()

    @property
    def counted(self) -> str:
        noun = pluralize(self.result_count, self.model_admin.noun)
        return f"{'' if self.is_counted else 'Over '}{self.result_count:,} {noun}"

    @property
    def bulk_actions(self) -> list[tuple[str, str]]:
        return [(name, str(label)) for _, name, label in self.actions.values()]

    def headings(self) -> Iterator[Heading]:
        chosen = self.filters.wanted.get(ORDER_VAR)
        for at, shown in self._columns():
            order = {str(at): "ascending", f"-{at}": "descending"}.get(chosen or "", "")
            link = self.get_query_string({ORDER_VAR: f"-{at}" if order == "ascending" else at})
            sortable = getattr(shown, "admin_order_field", None) is not None
            yield Heading(shown.short_description, link if sortable else "", order)

    def lines(self) -> Iterator[tuple[Any, list[tuple[str, Any]], bool]]:
        """Give each row with its labelled cells after the first, and whether it can be selected."""
        others = [shown for _, shown in self._columns()][1:]
        for row in self.result_list:
            cells = [(shown.short_description, shown(row)) for shown in others]
            yield row, cells, bool(self.actions) and self.model_admin.may_select(row)

    def _columns(self) -> list[tuple[int, Any]]:
        return [(at, shown) for at, shown in enumerate(self.list_display) if callable(shown)]
