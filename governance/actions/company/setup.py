"""The first company and its admin, from the link that the server prints."""

from datetime import timedelta

from django.core import signing
from django.db import transaction
from django.urls import reverse
from django.utils.text import slugify

from governance.access.actor import Actor
from governance.actions.company import companies, people
from governance.errors import Invalid, NotFound
from governance.lib import locks
from governance.models import Channel, Membership, Role
from memory.models import Company

VALID_FOR = timedelta(days=1)


def is_needed() -> bool:
    """The sample company's admin doesn't count, so that looking around doesn't use up the link."""
    return not Membership.objects.filter(role=Role.ADMIN, company__is_sample=False).exists()


def setup_path() -> str | None:
    """A link that works for a day, and only while the install has no admin."""
    return reverse("setup", args=[_signer().sign("setup")]) if is_needed() else None


def require_open(token: str) -> None:
    try:
        _signer().unsign(token, max_age=VALID_FOR)
    except signing.BadSignature as error:
        raise NotFound("set-up link") from error
    if not is_needed():
        raise NotFound("set-up link")


@transaction.atomic
def complete(
    *, token: str, company_name: str, time_zone: str, name: str, email: str, password: str
) -> Membership:
    locks.named("setup")
    require_open(token)
    if people.account_of(email.strip().lower()):
        raise Invalid("This address already has an account. Use another.", field="email")
    slug = slugify(company_name)[:64].strip("-_") or "company"
    # The operator may have added the company by command, with no admin yet.
    company = Company.objects.filter(slug=slug, is_sample=False).first() or companies.add(
        channel=Channel.SETUP, slug=slug, name=company_name, time_zone=time_zone
    )
    actor = Actor.system(company, Channel.SETUP)
    return people.add(actor=actor, email=email, role=Role.ADMIN, name=name, password=password)


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="minutebook.setup", sep=".")
