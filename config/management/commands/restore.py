from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from config import backups, erasures


class Command(BaseCommand):
    help = "Load a backup into an install that holds nothing yet, and bring it up to date."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--erasures",
            type=Path,
            dest="listed",
            metavar="FILE",
            help="A list of erasures to apply, besides the one in the home.",
        )

    def handle(self, *args: Any, file: Path, listed: Path | None, **options: Any) -> None:
        ledger = erasures.gathered(listed and listed.expanduser())
        rows = backups.restore(file.expanduser())
        applied, made_at = erasures.apply(ledger), backups.made_at(file.expanduser())
        self.stdout.write(
            f"Restored {rows:,} rows. Keys, passwords and stored secrets work as before, "
            "and people sign in again."
        )
        known_to = max(made_at, applied.complete_to or made_at)
        self.stdout.write(
            f"Erasures hold up to {known_to:%Y-%m-%d %H:%M %Z}, with {applied.erasures:,} applied "
            "that came after the backup. Anything erased later is back. If you have a newer list, "
            "run: minutebook erasures apply FILE"
        )
