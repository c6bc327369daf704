from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from config import doctor
from config.doctor.findings import Level


class Command(BaseCommand):
    help = "Check the settings, database, workers, models and memory, and say how to mend each."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--mend", action="store_true", help="Rebuild the search index where it is out of step."
        )

    def handle(self, *args: Any, mend: bool, **options: Any) -> None:
        problems = 0
        for area, finding in doctor.examine(mend=mend):
            self.stdout.write(f"{finding.level:<8} {area:<9} {finding.says}")
            if finding.mend:
                self.stdout.write(f"{'':<18} To mend it: {finding.mend}")
            self.stdout.flush()
            problems += finding.level == Level.PROBLEM
        if problems:
            raise CommandError(f"Found {problems} problem{'' if problems == 1 else 's'}.")
