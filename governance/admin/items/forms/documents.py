from django import forms

from governance.admin.core import fields
from governance.admin.core.fields import Form, InProject
from governance.admin.items.forms.editing import EditingForm


class DocumentForm(EditingForm, InProject):
    path = forms.CharField(label="Name")
    project = forms.ChoiceField()
    subject = fields.optional(
        "Customer", "Optional. Your id for one. The agent reads this only when it serves them."
    )
    # White space is part of Markdown, so none is stripped.
    text = forms.CharField(
        label="Text",
        strip=False,
        required=False,
        help_text="Markdown: # for a heading, - for a list item, an empty line between paragraphs.",
        widget=forms.Textarea(attrs={"rows": 18, "dir": "auto", "class": "source"}),
    )

    own = ("path", "project", "subject", "text")

    def clean_text(self) -> str:
        typed: str = self.cleaned_data["text"]
        stored: str = self.initial.get("text", "")
        # HTML drops a line break that opens a text box.
        return stored if typed == stored.removeprefix("\n") else typed


class CheckForm(Form):
    checked = fields.the_check(required=True)
    version = fields.seen_version()
