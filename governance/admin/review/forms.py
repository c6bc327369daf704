from typing import Any

from django import forms

from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.review import patches
from governance.actions.review.decisions import Edit
from governance.admin.core import fields
from governance.admin.core.fields import InProject
from governance.admin.items.forms.notes import KINDS
from governance.models import Proposal
from memory.models import Kind


class ReviewForm(InProject):
    text = fields.paragraph("Words", required=False)
    kind = forms.ChoiceField(choices=KINDS, required=False)
    tags = fields.Labels()
    project = forms.ChoiceField()
    to_company = forms.BooleanField(
        label="Send it to company memory instead",
        required=False,
        help_text="Every agent will read it, as information unless you tick “I checked this”.",
    )
    checked = fields.the_check()
    reason = fields.optional("Reason (optional)")
    version = fields.seen_version()
    target_version = forms.IntegerField(widget=forms.HiddenInput, required=False)
    # The words whose new warning the person has been shown.
    warned_of = forms.CharField(widget=forms.HiddenInput, required=False)

    editable = ("text", "kind", "tags", "project")

    def __init__(self, data: Any, *, actor: Actor, proposal: Proposal) -> None:
        initial = {name: getattr(proposal, name) for name in ("text", "kind", "tags", "version")}
        initial["project"] = proposal.project.slug if proposal.project else ""
        initial["target_version"] = _target_version(proposal)
        super().__init__(data, actor=actor, initial=initial)
        self.new_warnings: list[str] = []
        text: Any = self.fields["text"]
        if proposal.target or not proposal.is_lesson:
            self.drop("to_company")
        if proposal.is_patch:
            self.drop("kind", "tags", "project")
            # White space is Markdown's structure, and joins the words to their neighbours.
            text.strip, text.label = False, _patch_label(proposal)
            text.widget.attrs["rows"] = 10
        elif proposal.is_task:
            self.drop("kind", "tags")
            text.help_text = "The first line is the task's title, and the rest its description."
        elif proposal.is_lesson:
            self.drop("kind")
            text.help_text = "Up to 300 characters. Rewording clears no warning."
            if not actor.can(Can.DECIDE_ANY_LESSON):
                self.drop(*self.editable, "to_company")
        elif proposal.kind == Kind.EPISODIC:
            self.drop("kind")

    def edit(self) -> Edit:
        changed = [
            name for name in self.editable if name in self.changed_data and name in self.data
        ]
        return Edit(self.pick(*changed), **self.pick("to_company", "target_version"))

    def warn(self, words: str, warnings: list[str]) -> None:
        """The new wording would make something other than the button promised."""
        self.retype(warned_of=words)
        self.new_warnings = warnings
        self.add_error(None, "Nothing is saved yet: your wording has a new warning. Read it first.")

    def show_again(self, proposal: Proposal) -> None:
        """If something has changed, so has what a tick would vouch for."""
        unsent = [name for name in self.editable if name in self.fields and name not in self.data]
        self.retype(**{name: self.initial[name] for name in unsent})
        target_version = _target_version(proposal)
        seen = (self.cleaned_data.get("version"), self.cleaned_data.get("target_version"))
        if seen != (proposal.version, target_version):
            self.retype(version=proposal.version, target_version=target_version, checked=False)


def _target_version(proposal: Proposal) -> int | None:
    target = patches.target_of(proposal) if proposal.is_patch else proposal.target
    return target.version if target else None


def _patch_label(proposal: Proposal) -> str:
    if proposal.replaces:
        return "The words that take the old ones' place"
    return "The words to add at the end" if proposal.appends else "The whole document"
