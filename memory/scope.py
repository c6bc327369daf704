"""Whose memory a call is about, and the one filter that follows from it."""

from dataclasses import dataclass
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import BooleanField, Model, QuerySet
from django.db.models.expressions import RawSQL

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Scope:
    """A reader sees the general memory plus that of the agent, project and subject named.

    People look across agents, projects and subjects. The `any_` flags open those up.
    """

    company_id: UUID
    agent_id: UUID | None = None
    project_id: UUID | None = None
    subject: str = ""
    any_agent: bool = False
    any_project: bool = False
    any_subject: bool = False

    @classmethod
    def whole_company(cls, company_id: UUID) -> "Scope":
        return cls(company_id, any_agent=True, any_project=True, any_subject=True)

    @property
    def as_owner(self) -> dict[str, Any]:
        """The columns of a row that belongs in exactly this place."""
        return {
            "company_id": self.company_id,
            "agent_id": self.agent_id,
            "project_id": self.project_id,
            "subject": self.subject,
        }

    def where(self, table: str) -> tuple[str, list[Any]]:
        """The SQL condition for any table that has the four scope columns."""
        conditions = [f"{table}.company_id = %s"]
        params: list[Any] = [self.company_id]
        for column, value, general, is_open in (
            ("agent_id", self.agent_id, "IS NULL", self.any_agent),
            ("project_id", self.project_id, "IS NULL", self.any_project),
            ("subject", self.subject, "= ''", self.any_subject),
        ):
            if value:
                conditions.append(f"({table}.{column} {general} OR {table}.{column} = %s)")
                params.append(value)
            elif not is_open:
                conditions.append(f"{table}.{column} {general}")
        return " AND ".join(conditions), params

    def shelves(self, table: str, owner_id: UUID | None) -> list[tuple[str, list[Any]]]:
        """One owner's part of an agent's `where`, as conditions that each span one index range."""
        if owner_id not in (None, self.agent_id):
            return []
        return [self.shelf(table, owner_id, one) for one in dict.fromkeys(["", self.subject])]

    def shelf(self, table: str, owner_id: UUID | None, subject: str) -> tuple[str, list[Any]]:
        # Spelt out, because with `where`'s "this or that" beside it the planner expects few rows.
        shelf = f"{table}.company_id = %s AND {table}.agent_id {'= %s' if owner_id else 'IS NULL'}"
        params: list[Any] = [self.company_id, *([owner_id] if owner_id else [])]
        if self.project_id:
            shelf += f" AND coalesce({table}.project_id = %s, true)"
            params.append(self.project_id)
        elif not self.any_project:
            shelf += f" AND {table}.project_id IS NULL"
        return f"{shelf} AND {table}.subject = %s", [*params, subject]

    def every_shelf(self, table: str) -> list[tuple[str, list[Any]]]:
        """Return the agent's shelves and the company's, which together are its `where`."""
        return [*self.shelves(table, self.agent_id), *self.shelves(table, None)]

    def narrow(self, rows: QuerySet[M]) -> QuerySet[M]:
        """Django renames tables inside a subquery, so use the result as an outer query."""
        sql, params = self.where(rows.model._meta.db_table)
        return rows.filter(RawSQL(sql, params, output_field=BooleanField()))

    def narrow_to_owner(self, rows: QuerySet[M], owner_id: UUID | None) -> QuerySet[M]:
        """Narrow to one owner's part of an agent's scope, for which an index can give the order."""
        shelves = self.shelves(rows.model._meta.db_table, owner_id)
        either = " OR ".join(f"({shelf})" for shelf, _ in shelves)
        params = [value for _, values in shelves for value in values]
        return rows.filter(RawSQL(f"({either})", params, output_field=BooleanField()))
