from datetime import timedelta
from typing import Any

from django.core.management import CommandError, CommandParser
from django.utils import timezone

from config.management.base import ProductCommand, operator_of
from governance.access import company_lookups, lookups
from governance.actions.company import keys
from governance.lib import validation


class Command(ProductCommand):
    help = "Issue an API key, and print it alone. It is never shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--company", required=True)
        holder = parser.add_mutually_exclusive_group(required=True)
        holder.add_argument("--agent", metavar="SLUG")
        holder.add_argument("--person", metavar="EMAIL")
        holder.add_argument("--app", metavar="NAME")
        parser.add_argument("--scopes", default="read,write", help="Of read,write,decide,erase.")
        parser.add_argument("--label", default="")
        parser.add_argument("--expires-in", type=int, metavar="DAYS")

    def act(self, **options: Any) -> None:
        actor, holder, days = operator_of(options["company"]), options["app"], options["expires_in"]
        if options["agent"] is not None:
            holder = lookups.agent(actor, options["agent"])
        elif options["person"] is not None:
            email = validation.email(options["person"])
            holder = lookups.one(
                company_lookups.memberships(actor), "person", user__email=email
            ).user
        if days is not None and not 1 <= days <= 36500:
            raise CommandError("--expires-in runs from 1 to 36500 days.")
        _, secret = keys.issue(
            actor=actor,
            holder=holder,
            scopes=[scope.strip() for scope in options["scopes"].split(",")],
            label=options["label"],
            expires_at=timezone.now() + timedelta(days=days) if days else None,
        )
        self.stdout.write(secret)
