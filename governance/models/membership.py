from django.contrib.postgres.fields import ArrayField
from django.db import models

from memory.models import Company, User
from memory.models.base import Record, one_of


class Role(models.TextChoices):
    ADMIN = "admin"
    MANAGER = "manager"
    MEMBER = "member"
    AUDITOR = "auditor"
    PORTAL = "portal"


class Membership(Record):
    company = models.ForeignKey(Company, models.PROTECT, related_name="memberships")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)
    # Who the company's sign-on provider says that they are. Set when they first sign on.
    sign_on_subject = models.CharField(max_length=255, blank=True)
    # Topics are listed when switched off, so that a new topic starts on.
    muted_in_app = ArrayField(models.TextField(), default=list, blank=True)
    muted_by_email = ArrayField(models.TextField(), default=list, blank=True)

    class Meta:
        constraints = (
            one_of("membership", "role", Role),
            models.UniqueConstraint(fields=["company", "user"], name="membership_once"),
        )


class Invitation(Record):
    company = models.ForeignKey(Company, models.PROTECT, related_name="invitations")
    email = models.EmailField()
    role = models.CharField(max_length=10, choices=Role)
    invited_by = models.ForeignKey(Membership, models.CASCADE, null=True, related_name="+")
    token_hash = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["company", "email"], name="invitation_once"),
        )

    def __str__(self) -> str:
        return self.email
