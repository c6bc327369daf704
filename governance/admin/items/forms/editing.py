"""What the forms that edit a versioned item share."""

from typing import Any

from django import forms

from governance.admin.core import fields, histories
from governance.admin.core.ticks import TickedForm


class EditingForm(TickedForm):
    """A form whose page shows the stored words in full, as a check covers them all."""

    reason = fields.optional("Why this change?", "Optional. It is shown in the history.")
    # What nobody has written yet is at version 0.
    version = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=2**31 - 1)

    # The labels of what this person and another have both changed, and differently.
    contested: tuple[str, ...] = ()

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.order_fields([*self.own, "reason"])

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
        self.keep_changes_since(seen)
        return histories.changes(seen, item, wording)

    def keep_changes_since(self, seen: Any) -> None:
        then = self.initial_for(seen) if seen else {}
        for name in (name for name in self.own if name in self.fields and name in self.initial):
            field, typed, now = self.fields[name], self[name].data, self.initial[name]
            if not field.has_changed(then.get(name), typed):
                self.retype(**{name: now})
            elif (then.get(name) or "") != (now or "") and field.has_changed(now, typed):
                self.contested += (str(self[name].label),)
