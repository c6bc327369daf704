import os
import secrets
from typing import Any

from django.core.management import CommandError
from django.db import transaction

from config import demo
from config.management.base import ProductCommand
from memory.models import Company


class Command(ProductCommand):
    help = "Load a sample company, and print how to sign in."

    def act(self, **options: Any) -> None:
        if Company.objects.filter(slug=demo.SLUG).exists():
            raise CommandError(
                f"The company “{demo.SLUG}” is already here. If you have lost its password, "
                f"run: minutebook changepassword {demo.email('admin')}"
            )
        password = os.environ.get("MINUTEBOOK_PASSWORD") or secrets.token_urlsafe(12)
        with transaction.atomic():
            key = demo.load(password)
        people = "\n".join(f"  {demo.email(role):28}{name}" for role, name in demo.PEOPLE.items())
        self.stdout.write(
            f"Loaded the sample company {demo.NAME}.\n\n"
            f"Open the address that the server printed, and sign in as any of:\n{people}\n"
            f"Password: {password}\n\n"
            f"The key of the agent “support”: {key}"
        )
