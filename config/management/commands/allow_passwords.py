from typing import Any

from django.core.management import CommandParser

from config.management.base import ProductCommand, operator_of
from governance.actions.company import sign_on


class Command(ProductCommand):
    help = "Stop requiring single sign-on, as when a company's provider has locked it out."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--company", required=True)

    def act(self, **options: Any) -> None:
        sign_on.set_required(actor=operator_of(options["company"]), required=False)
        self.stdout.write("Passwords work again. Give someone one with changepassword.")
