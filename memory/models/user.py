from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models.functions import Lower
from django.utils.crypto import salted_hmac

from memory.models.base import Record


class User(Record, AbstractBaseUser):
    """A person. What they may do is set by their membership of each company."""

    email = models.EmailField(unique=True)
    name = models.CharField(max_length=200, blank=True)
    is_active = models.BooleanField(default=True)
    sign_ins_ended = models.PositiveIntegerField(default=0)

    objects = BaseUserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"

    class Meta:
        constraints = (
            models.CheckConstraint(name="email_lower", condition=models.Q(email=Lower("email"))),
        )

    def __str__(self) -> str:
        return self.name or self.email

    def get_full_name(self) -> str:
        return str(self)

    def _get_session_auth_hash(self, secret: str | None = None) -> str:
        """Django signs a browser out when this changes. Ours also changes on removal."""
        proof = f"{self.password}/{self.sign_ins_ended}"
        return salted_hmac("minutebook.sign-in", proof, secret, algorithm="sha256").hexdigest()
