from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from config import erasures
from config.migrate import migrate_if_needed


class Command(BaseCommand):
    help = "Save the list of erasures to a file, or apply one to a database that was restored."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["save", "apply"])
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, action: str, file: Path, **options: Any) -> None:
        migrate_if_needed()
        if action == "save":
            erasures.save(file.expanduser())
            self.stdout.write(f"Saved the list to {file}. It holds no words, and no subject's id.")
        else:
            applied = erasures.apply(erasures.gathered(file.expanduser()))
            self.stdout.write(f"Applied {applied.erasures:,} that this database didn't have.")
