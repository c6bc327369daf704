import os
import sys
from getpass import getpass
from typing import Any

from django.core.management import CommandError, CommandParser

from config.management.base import ProductCommand, operator_of
from governance.actions.company import people
from governance.lib import validation
from governance.models import Role


class Command(ProductCommand):
    help = "Add a person to a company. The password comes from a prompt, or MINUTEBOOK_PASSWORD."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--company", required=True)
        parser.add_argument("--role", required=True, choices=Role.values)
        parser.add_argument("--name", default="")

    def act(self, **options: Any) -> None:
        actor, email = operator_of(options["company"]), validation.email(options["email"])
        has_account = people.account_of(email) is not None
        people.add(
            actor=actor,
            email=email,
            role=options["role"],
            name=options["name"],
            password="" if has_account else _password(),
        )
        kept = " They already had an account, and keep its password." if has_account else ""
        self.stdout.write(f"Added {email} to {actor.company.slug} as {options['role']}.{kept}")


def _password() -> str:
    if password := os.environ.get("MINUTEBOOK_PASSWORD"):
        return password
    if not sys.stdin.isatty():
        raise CommandError("There is no terminal to ask for a password. Set MINUTEBOOK_PASSWORD.")
    password = getpass("Password: ")
    if password != getpass("Password again: "):
        raise CommandError("The two passwords differ.")
    return password
