from datetime import time
from typing import Any
from uuid import UUID

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from governance.access import lookups
from governance.access.actor import Actor
from governance.actions.core import audit
from governance.admin.core import fields
from governance.admin.core.fields import Form
from governance.models import Channel, Membership
from memory.models import User


class Ids(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[UUID]:
        try:
            return [UUID(item) for item in value or ()]
        except ValueError as error:
            raise ValidationError("That isn't an id.") from error


class WithdrawForm(Form):
    digest = forms.CharField(widget=forms.HiddenInput)
    also = Ids(required=False)
    # The ticks that the page's preview took in.
    previewed = Ids(required=False)
    # The word-for-word copies that it listed, so that the result can say how many stay.
    copies = Ids(required=False)
    preview = forms.BooleanField(required=False)

    @property
    def confirms(self) -> bool:
        """Whether it asks to withdraw just what its page showed."""
        data = self.cleaned_data
        return not data["preview"] and set(data["also"]) == set(data["previewed"])


class EraseForm(Form):
    also = Ids(required=False)
    the_rest = forms.BooleanField(required=False)
    understood = forms.BooleanField(label="I understand that this can't be undone")


class AuditFilters(Form):
    action = forms.ChoiceField(required=False)
    actor = forms.ChoiceField(label="Who", required=False)
    channel = forms.ChoiceField(
        label="Through", choices=[("", "Any"), *Channel.choices], required=False
    )
    since = fields.Day("From", at=time.min)
    until = fields.Day("To")
    key = fields.optional("Key's prefix")
    target = forms.UUIDField(label="Item's id", required=False)

    def __init__(self, *args: Any, actor: Actor, **options: Any) -> None:
        super().__init__(*args, **options)
        people = Membership.objects.filter(company=actor.company).select_related("user")
        who = [(str(person.user_id), str(person.user)) for person in people]
        who += [(str(user.id), f"{user} (left)") for user in _leavers(actor)]
        who += [(str(agent.id), f"{agent} (agent)") for agent in lookups.agents(actor)]
        choices = {
            "action": [(action, audit.in_plain_words(action)) for action in audit.actions(actor)],
            "actor": sorted(who, key=lambda choice: choice[1].casefold()),
        }
        for name, listed in choices.items():
            self.fields[name].choices = [("", "Any"), *listed]  # type: ignore[attr-defined]


def _leavers(actor: Actor) -> QuerySet[User]:
    removed = lookups.audit_events(actor, action="person.removed").values("target_id")
    return User.objects.filter(id__in=removed).exclude(memberships__company=actor.company)
