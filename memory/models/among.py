"""The look-up `id__among=ids`, for when there may be many thousands."""

from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import models

from memory import sql


@models.UUIDField.register_lookup
@models.ForeignKey.register_lookup
class Among(models.Lookup):
    """Matches as `in` does, but sends the ids as one value. The ORM prepares each one apart."""

    lookup_name = "among"

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        if not self.rhs:
            raise EmptyResultSet
        column, params = self.process_lhs(compiler, connection)
        return f"{column} = ANY(%s::uuid[])", [*params, self.rhs]

    def get_prep_lookup(self) -> str:
        return sql.array_literal(self.rhs) if self.rhs else ""
