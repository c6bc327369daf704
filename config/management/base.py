"""What the commands that act on a company share."""

from typing import Any

from django.core.management import BaseCommand, CommandError

from config.migrate import migrate_if_needed
from governance.access.actor import Actor
from governance.errors import Refusal
from governance.models import Channel
from memory.models import Company
from memory.text.cleaning import clean_json


class ProductCommand(BaseCommand):
    """Works on a brand-new install, and reports a refusal in its own words."""

    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        migrate_if_needed()
        try:
            self.act(**clean_json(options))
        except Refusal as refusal:
            raise CommandError(refusal.message) from refusal

    def act(self, **options: Any) -> None:
        raise NotImplementedError


def operator_of(slug: str) -> Actor:
    company = Company.objects.filter(slug=slug).first()
    if company is None:
        known = ", ".join(Company.objects.order_by("slug").values_list("slug", flat=True))
        hint = f"This install has: {known}." if known else "Add one with add_company."
        raise CommandError(f"There is no company “{slug}”. {hint}")
    return Actor.system(company, Channel.COMMAND)
