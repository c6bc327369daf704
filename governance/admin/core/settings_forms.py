"""Forms for settings, which have no versions to catch up with."""

from typing import Any

from django import forms

from governance.admin.core.fields import Form


class SettingsForm(Form):
    """Saves only what was changed on the page, so an old tab can't undo a newer change."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for field in self.fields.values():
            field.show_hidden_initial = not isinstance(field.widget, forms.PasswordInput)

    def untouched(self, name: str) -> bool:
        """Say whether the field came back as the page had drawn it."""
        return self[name].html_initial_name in self.data and name not in self.changed_data

    def changes(self) -> dict[str, Any]:
        return self.pick(*(name for name in self.fields if not self.untouched(name)))
