from django import forms

from governance.admin.core import fields
from governance.admin.core.fields import InProject


class ContextForm(InProject):
    no_project = "None"

    work = fields.optional("About to do", "Notes that match the work are preferred.")
    job = fields.optional(help_text="Adds that job's document.")
    project = forms.ChoiceField()
    subject = fields.optional()
    max_tokens = forms.IntegerField(
        label="Budget in tokens", min_value=1, max_value=1_000_000, required=False
    )
