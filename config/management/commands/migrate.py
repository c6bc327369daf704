from typing import Any

from django.core.management.commands import migrate

from config.migrate import migration_lock, require_pgvector


class Command(migrate.Command):
    """Django's `migrate`, safe to run from several machines at once."""

    def handle(self, *args: Any, **options: Any) -> None:
        with migration_lock():
            if not (options["plan"] or options["check_unapplied"]):
                require_pgvector()
            super().handle(*args, **options)
