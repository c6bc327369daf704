import uuid

from django.db import models

from memory.models import Company
from memory.models.base import Record


class SignOn(Record):
    """A company's OpenID Connect provider. What it vouches for counts in this company alone."""

    company = models.OneToOneField(Company, models.PROTECT, related_name="sign_on")
    issuer = models.CharField(max_length=500)
    client_id = models.CharField(max_length=500)
    encrypted_secret = models.TextField()
    required = models.BooleanField(default=False)
    # New for each issuer and client, so that sign-ins through the old one stop counting.
    revision = models.UUIDField(default=uuid.uuid4)
