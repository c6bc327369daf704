"""What a search is narrowed to, within its scope."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone

from memory import sql


@dataclass(frozen=True)
class Filters:
    """Within one filter any value matches, but an item needs all the tags and entities."""

    types: Sequence[str] = ("note",)
    kinds: Sequence[str] = ()
    trusts: Sequence[str] = ()
    origins: Sequence[str] = ()
    tags: Sequence[str] = ()
    entities: Sequence[str] = ()
    since: datetime | None = None
    until: datetime | None = None
    # These keep one owner's, project's or subject's items and drop the general ones.
    agent_id: UUID | None = None
    company_only: bool = False
    project_id: UUID | None = None
    subject: str = ""
    # What the reader may not have: a stranger's raw words, and other agents' transcripts.
    without_outside: bool = False
    transcripts_of: Sequence[UUID] | None = None

    @property
    def is_narrow(self) -> bool:
        """Whether it narrows by more than type and place."""
        labels = self.kinds or self.trusts or self.origins or self.tags or self.entities
        return bool(labels or self.since or self.until)

    def where(self) -> tuple[str, list[Any]]:
        given = [
            (condition, value)
            for condition, value in (
                ("p.item_type = ANY(%s)", list(self.types)),
                ("p.kind = ANY(%s)", list(self.kinds)),
                ("p.trust = ANY(%s)", list(self.trusts)),
                ("p.origin = ANY(%s)", list(self.origins)),
                ("p.tags @> %s::text[]", list(self.tags)),
                ("p.entities @> %s::text[]", list(self.entities)),
                ("p.at >= %s", self.since),
                ("p.at <= %s", self.until),
                ("p.agent_id = %s", self.agent_id),
                ("(p.agent_id IS NULL) = %s", self.company_only),
                ("p.project_id = %s", self.project_id),
                ("p.subject = %s", self.subject),
                ("p.outside <> %s", self.without_outside),
                (
                    "(p.session_id IS NULL OR p.agent_id = ANY(%s::uuid[]))",
                    self.transcripts_of is not None and sql.array_literal(self.transcripts_of),
                ),
                ("(p.expires_at IS NULL OR p.expires_at > %s)", timezone.now()),
            )
            if value
        ]
        return " AND ".join(condition for condition, _ in given), [value for _, value in given]
