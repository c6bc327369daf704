from typing import Any

from django.core.management import CommandParser

from config.management.base import ProductCommand, operator_of
from governance.actions.company import agents
from memory.models import ReadsOutside


class Command(ProductCommand):
    help = "Add an agent to a company."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--company", required=True)
        parser.add_argument("--manager", metavar="EMAIL")
        parser.add_argument("--name")
        parser.add_argument(
            "--reads-outside-content", choices=ReadsOutside.values, default=ReadsOutside.REPORTED
        )

    def act(self, **options: Any) -> None:
        agent = agents.add(
            actor=operator_of(options["company"]),
            slug=options["slug"],
            fields={name: options[name] for name in ("name", "manager", "reads_outside_content")},
        )
        self.stdout.write(f"Added the agent {agent.slug}. Give it a key with issue_key.")
