from django import forms

from governance.admin.forms.fields import Form
from memory.models import Status
from memory.trust import Trust


class DocumentFilters(Form):
    q = forms.CharField(label="Words", required=False, widget=forms.SearchInput)
    trust = forms.ChoiceField(
        label="Lowest trust", choices=[("", "Any"), *Trust.choices], required=False
    )
    status = forms.ChoiceField(
        choices=[choice for choice in Status.choices if choice[0] != Status.SUPERSEDED],
        required=False,
    )
