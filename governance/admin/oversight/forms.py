from typing import Any
from uuid import UUID

from django import forms
from django.core.exceptions import ValidationError

from governance.admin.core.fields import Form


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
