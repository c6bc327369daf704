from typing import Any

from django.core.management import BaseCommand, CommandError


class Command(BaseCommand):
    help = "Not used here: see add_person."

    def handle(self, *args: Any, **options: Any) -> None:
        raise CommandError(
            "Minutebook has no superusers. Open the set-up link that `up` prints, or run: "
            "add_person EMAIL --company SLUG --role admin"
        )
