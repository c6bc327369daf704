import json
from typing import Any

from django import forms
from django.utils import timezone

from governance.admin.core import fields
from governance.admin.core.fields import Form, InProject
from governance.admin.items.forms.editing import EditingForm
from memory.models import Kind

_KIND_USES = {
    Kind.FACT: "something verifiable",
    Kind.CONSTRAINT: "a rule to respect",
    Kind.ANTI_PATTERN: "never do this",
    Kind.PREFERENCE: "lean this way",
    Kind.CORRECTION: "a mistake and its fix",
    Kind.LESSON: "learned from feedback or work",
    Kind.SKILL: "how to do something here",
    Kind.CONTACT: "a person and how to reach them",
    Kind.OBSERVATION: "background",
}
KINDS = [(kind.value, f"{kind.label}: {use}") for kind, use in _KIND_USES.items()]
_ONE_THING = "Say one thing, in up to 2,000 characters. A second thing belongs in a second note."


class ProposalForm(InProject):
    text = fields.paragraph("Note", _ONE_THING, rows=4)
    kind = forms.ChoiceField(choices=KINDS)
    tags = fields.Labels()
    project = forms.ChoiceField()

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.initial.get("kind") == Kind.EPISODIC:
            self.drop("kind", "summary")
            text = self.fields["text"]
            text.label, text.widget.attrs["rows"] = "Session summary", 10
            text.help_text = "Up to 10,000 characters. The headline is made from how it begins."


class NoteForm(EditingForm, ProposalForm):
    subject = fields.optional(
        "Customer", "Your id for one customer. Only their sessions will read it."
    )
    key = fields.optional(help_text="Saving to the same key again replaces this note's words.")
    summary = fields.optional()
    entities = fields.Labels("People, products or places that it names, separated by commas.")
    importance = fields.Percent("Importance (%)", "Leave empty for the kind's default.")
    confidence = fields.Percent("Confidence (%)", "Leave empty for 100.")
    expires_at = fields.Day("Last day", "Agents stop getting it after this day.")
    metadata = fields.JsonObject(required=False, help_text="A JSON object, for programs.")

    details = (
        "subject",
        "key",
        "summary",
        "entities",
        "importance",
        "confidence",
        "expires_at",
        "metadata",
    )
    own = ("text", "kind", "tags", "project", *details)

    @staticmethod
    def initial_for(note: Any) -> dict[str, Any]:
        plain = ("text", "kind", "tags", "key", "summary", "entities", "version")
        return {name: getattr(note, name) for name in plain} | {
            "project": note.project.slug if note.project else "",
            "importance": round(note.importance * 100),
            "confidence": round(note.confidence * 100),
            "expires_at": timezone.localdate(note.expires_at) if note.expires_at else None,
            "metadata": json.dumps(note.metadata, ensure_ascii=False) if note.metadata else "",
        }

    def note_fields(self, *, changed_only: bool = False) -> dict[str, Any]:
        values = self.pick("text", "kind", "tags", *self.details)
        values.pop("subject", None)
        if changed_only:
            values |= self.pick("project")
        return {
            name: value
            for name, value in values.items()
            if (value is not None or name == "expires_at")
            and (name in self.changed_data or not changed_only)
        }


class DeleteForm(Form):
    reason = fields.optional("Why?", "Optional. It is shown in the history.")
    version = fields.seen_version()


class RestoreForm(Form):
    checked = fields.the_check()
    version = fields.seen_version()
