from typing import Any

from django.core.management import CommandParser

from config.management.base import ProductCommand
from governance.actions.company import companies
from governance.models import Channel


class Command(ProductCommand):
    help = "Add a company."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--name")
        parser.add_argument("--time-zone", default="UTC", help="Decides when a day starts.")

    def act(self, **options: Any) -> None:
        company = companies.add(
            channel=Channel.COMMAND,
            slug=options["slug"],
            name=options["name"],
            time_zone=options["time_zone"],
        )
        self.stdout.write(f"Added the company {company.slug}.")
