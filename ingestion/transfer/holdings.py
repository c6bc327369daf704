"""All that a company or one agent holds, as it stood at one moment, a page at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from governance.lib import paging
from ingestion.transfer.sections import FORMAT_VERSION, Section
from memory.models import Agent, Company, Project

_BY_SLUG = ("agent", "assignee", "project")


class Holdings:
    def __init__(self, company: Company, agent: Agent | None) -> None:
        self.company, self.agent = company, agent
        # Told how many rows each page had, once it has been used.
        self.progress: Callable[[int], object] = lambda count: None
        self._agents = dict(Agent.objects.filter(company=company).values_list("id", "slug"))
        projects = Project.objects.filter(company=company).values_list("id", "slug")
        self._slugs: dict[UUID | None, str] = dict([(None, ""), *self._agents.items(), *projects])

    def heading(self) -> dict[str, Any]:
        return {
            "minutebook": FORMAT_VERSION,
            "exported_at": plain(timezone.now()),
            "company": {
                name: getattr(self.company, name) for name in ("slug", "name", "time_zone")
            },
            "agent": self.agent.slug if self.agent else None,
        }

    def rows(self, section: Section) -> QuerySet[Any]:
        rows: QuerySet[Any] = section.model.objects.filter(company=self.company)
        return rows.filter(section.of_agent(self.agent)) if self.agent else rows

    def pages(self, rows: QuerySet[Any], size: int) -> Iterator[list[Any]]:
        """In an order that an index has, so that no page sorts the whole table."""
        pages = self._by_owner(rows, size) if hasattr(rows.model, "agent") else _by_id(rows, size)
        for page in pages:
            yield page
            self.progress(len(page))

    def values(self, row: Any, columns: tuple[str, ...]) -> dict[str, Any]:
        """As JSON has them. An agent or a project is its slug, which is empty for none."""
        return {
            name: self._slugs[getattr(row, f"{name}_id")]
            if name in _BY_SLUG
            else plain(getattr(row, name))
            for name in columns
        }

    def _by_owner(self, rows: QuerySet[Any], size: int) -> Iterator[list[Any]]:
        everyone = [None, *sorted(self._agents, key=self._agents.__getitem__)]
        for owner in [self.agent.id] if self.agent else everyone:
            cursor = None
            while True:
                page = paging.page(rows.filter(agent=owner), cursor, size, oldest_first=True)
                if page.rows:
                    yield page.rows
                if not (cursor := page.next_cursor):
                    break


@contextmanager
def snapshot(company: Company, agent: Agent | None) -> Iterator[Holdings]:
    """Give memory as it stands now. This takes no lock, so agents go on writing, unseen."""
    outermost = not connection.in_atomic_block
    with transaction.atomic():
        if outermost:
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield Holdings(company, agent)


def plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, UUID):
        return str(value)
    return [plain(item) for item in value] if isinstance(value, list) else value


def _by_id(rows: QuerySet[Any], size: int) -> Iterator[list[Any]]:
    rest = rows = rows.order_by("id")
    while page := list(rest[:size]):
        yield page
        rest = rows.filter(id__gt=page[-1].id)
