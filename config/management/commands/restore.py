from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from config import backups


class Command(BaseCommand):
    help = "Load a backup into an install that holds nothing yet, and bring it up to date."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        rows = backups.restore(file.expanduser())
        self.stdout.write(
            f"Restored {rows:,} rows. Keys, passwords and stored secrets work as before, "
            "and people sign in again."
        )
