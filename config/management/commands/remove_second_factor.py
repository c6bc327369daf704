from typing import Any

from django.core.management import CommandParser

from config.management.base import ProductCommand
from governance.actions.company import people


class Command(ProductCommand):
    help = "Remove the second factor of a person who has lost it and their recovery codes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")

    def act(self, **options: Any) -> None:
        people.remove_second_factor(email=options["email"])
        self.stdout.write("They can sign in with their password alone, and set up a new one.")
