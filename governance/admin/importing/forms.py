from typing import Any

from django import forms

from governance.access.actor import Actor
from governance.admin.core import fields
from governance.admin.core.fields import Form


class ImportForm(Form):
    file = fields.Upload("One file, or a zip of a folder.")
    agent = forms.ChoiceField(
        label="Whose memory does it become?",
        required=False,
        help_text="Transcripts need an agent. A Minutebook export names its own owners.",
    )

    def __init__(self, *args: Any, actor: Actor, **options: Any) -> None:
        super().__init__(*args, **options)
        self.offer_agents(actor, "The company's, or whoever the file names")


class ExportForm(Form):
    agent = forms.ChoiceField(label="Whose memory?", required=False)
    format = forms.ChoiceField(
        widget=forms.RadioSelect,
        initial="markdown",
        choices=[
            ("markdown", "Markdown: a zip of files that you can edit and import again"),
            ("archive", "Archive: one JSON file of everything, with history and links"),
        ],
    )

    def __init__(self, *args: Any, actor: Actor, **options: Any) -> None:
        super().__init__(*args, **options)
        self.offer_agents(actor, "The whole company, with every agent")
