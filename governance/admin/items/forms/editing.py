"""What the forms for documents, tasks and profiles share."""

from collections.abc import Mapping
from typing import Any

from django import forms

from governance.admin.core import fields, histories
from governance.admin.core.fields import Form
from memory.text.cleaning import fingerprint
from memory.text.hidden import hidden_positions


class EditingForm(Form):
    """A form whose page shows the stored words in full, as a check covers them all."""

    reason = fields.optional("Why this change?", "Optional. It is shown in the history.")
    checked = fields.the_check()
    # What nobody has written yet is at version 0.
    version = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=2**31 - 1)
    # Which lines with invisible characters the person has been shown.
    revealed = forms.CharField(widget=forms.HiddenInput, required=False)

    # The fields that hold the thing itself.
    own: tuple[str, ...] = ()
    concealing: tuple[str, ...] = ()

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.order_fields(self.own)

    def clean(self) -> None:
        """A text box doesn't show the invisible characters that came with pasted words."""
        if not self.cleaned_data.get("checked"):
            return
        stored = set(self._lines(self.initial))
        new = (line for line in self._lines(self.data) if line not in stored)
        self.concealing = tuple(line for line in new if hidden_positions(line))
        seen = fingerprint(ascii(self.concealing))
        if self.concealing and self.cleaned_data.get("revealed") != seen:
            self.retype(revealed=seen, checked=False)
            self.add_error(None, "Nothing is saved yet: your text holds invisible characters.")

    def changes(self) -> dict[str, Any]:
        return self.pick(*(name for name in self.own if name in self.changed_data))

    @staticmethod
    def initial_for(item: Any) -> dict[str, Any]:
        raise NotImplementedError

    def catch_up(self, item: Any, wording: histories.Wording) -> list[tuple[str, str, str]]:
        """Return what others have changed meanwhile, and keep it wherever nothing was typed."""
        if not self.outdated():
            return []
        seen = item.history.filter(version=self.cleaned_data.get("version")).first()
        then = self.initial_for(seen) if seen else {}
        for name in self.fields.keys() & self.initial.keys() & {*self.own}:
            if not self.fields[name].has_changed(then.get(name), self[name].data):
                self.retype(**{name: self.initial[name]})
        return histories.changes(seen, item, wording)

    def _lines(self, values: Mapping[str, Any]) -> list[str]:
        return [line for name in self.own for line in str(values.get(name, "")).split("\n")]
