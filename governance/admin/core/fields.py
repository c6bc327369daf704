"""Forms here only parse what was typed. Actions hold the rules."""

from datetime import datetime, time
from typing import Any
from uuid import UUID

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone

from governance.access import lookups
from governance.access.actor import Actor
from governance.errors import Invalid, Refusal
from governance.ingestion_ports import UPLOAD_BYTES
from governance.lib import json_input
from memory.scope import Scope


class Form(forms.Form):
    # Fields that stay folded away until asked for.
    details: tuple[str, ...] = ()
    first: tuple[str, ...] = ()
    # The field that shows a refusal which names none of them. Otherwise it stands above them all.
    main: str | None = None
    # What an action said of these same values.
    refusal: Refusal | None = None

    def refuse(self, refusal: Refusal) -> None:
        shown = refusal.field in self.fields and not self[refusal.field].is_hidden
        self.add_error(refusal.field if shown else self.main, refusal.message)

    def add_error(self, field: str | None, error: Any) -> None:
        """Add an error. One about an invalid choice lists the valid ones."""
        if field and getattr(error, "code", None) == "invalid_choice":
            choices = getattr(self.fields[field], "choices", ())
            labels = [f"“{str(label).partition(': ')[0]}”" for _, label in choices]
            if labels:
                more = f", and {len(labels) - 12:,} more" if labels[12:] else ""
                error = f"That isn't one of the choices. They are {', '.join(labels[:12])}{more}."
        super().add_error(field, error)

    def outdated(self) -> bool:
        """Say whether the item has changed since this form was drawn."""
        return self.is_bound and self.cleaned_data.get("version") != self.initial.get("version")

    def _post_clean(self) -> None:
        if self.refusal and not self.errors:
            self.refuse(self.refusal)
        # It is drawn over the item as that is now, so the next press and any tick apply to that.
        if self.errors and "version" in self.initial and self.outdated():
            self.retype(version=self.initial["version"], checked=False)

    def pick(self, *names: str) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in names if name in self.cleaned_data}

    def seen(self) -> dict[str, Any]:
        """Return what a change says besides its words, as an action takes it."""
        return {"seen_version": self.cleaned_data["version"], **self.pick("reason", "checked")}

    @property
    def wanted(self) -> dict[str, Any]:
        """Return the filters that are set and valid."""
        self.is_valid()
        return {name: value for name, value in self.cleaned_data.items() if value}

    @property
    def folded(self) -> list[forms.BoundField]:
        """Return the filters apart from the `first`, which are always shown."""
        return [field for field in self.visible_fields() if field.name not in self.first]

    @property
    def uses_more(self) -> bool:
        return any(field.data for field in self.folded)

    def retype(self, **values: Any) -> None:
        """Change what a submitted form shows when it is drawn again."""
        data: Any = self.data
        self.data = data = data.copy()
        for name, value in values.items():
            data[name] = value

    def drop(self, *names: str) -> None:
        for name in names:
            self.fields.pop(name, None)

    def offer_agents(self, actor: Actor, unset: str) -> None:
        agents = lookups.agents(actor).order_by("name").values_list("slug", "name")
        self.fields["agent"].choices = [("", unset), *agents]  # type: ignore[attr-defined]


class InProject(Form):
    """Offers the company's own projects, or hides the field if it has none."""

    no_project = "All projects"

    def __init__(self, *args: Any, actor: Actor, **options: Any) -> None:
        super().__init__(*args, **options)
        self.actor = actor
        projects = list(lookups.projects(actor).order_by("name").values_list("slug", "name"))
        if projects:
            choices = [("", self.no_project), *projects]
            self.fields["project"] = forms.ChoiceField(choices=choices, required=False)
        else:
            self.drop("project")

    def scope(self, agent_slug: str | None = None) -> Scope:
        """Return the place that the form names, in this agent's memory or else the company's."""
        project, subject = map(self.cleaned_data.get, ("project", "subject"))
        return lookups.scope(
            self.actor, agent_slug=agent_slug, project_slug=project, subject=subject
        )


def paragraph(label: str, help_text: str = "", *, rows: int = 3, required: bool = True) -> Any:
    widget = forms.Textarea(attrs={"rows": rows, "dir": "auto"})
    return forms.CharField(label=label, help_text=help_text, widget=widget, required=required)


def optional(label: str | None = None, help_text: str = "") -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, required=False)


def seen_version() -> forms.IntegerField:
    return forms.IntegerField(widget=forms.HiddenInput, min_value=1, max_value=2**31 - 1)


def the_check(*, required: bool = False) -> forms.BooleanField:
    return forms.BooleanField(
        label="I checked this",
        required=required,
        error_messages={"required": "Tick the box if you have read every word."},
        help_text="You have read every word, and agents may follow it as an instruction.",
    )


def new_password() -> forms.CharField:
    return forms.CharField(
        strip=False,
        help_text="At least 8 characters.",
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
    )


class Labels(forms.CharField):
    def __init__(
        self, help_text: str = "Separate them with commas.", label: str | None = None
    ) -> None:
        super().__init__(required=False, help_text=help_text, label=label)

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [label.strip() for label in super().clean(value).split(",") if label.strip()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        """A label sent through the API may hold a comma. Untouched, it stays whole."""
        return super().has_changed(self.prepare_value(initial), data)


class Percent(forms.IntegerField):
    """Typed as a percentage, and given as a share from 0 to 1."""

    def __init__(self, label: str, help_text: str) -> None:
        super().__init__(
            label=label, help_text=help_text, min_value=0, max_value=100, required=False
        )

    def clean(self, value: Any) -> float | None:
        percent = super().clean(value)
        return None if percent is None else percent / 100


class Day(forms.DateField):
    """A date in the company's time zone, given as that day's first or last moment."""

    def __init__(self, label: str, help_text: str = "", *, at: time = time.max) -> None:
        widget = forms.DateInput(attrs={"type": "date"}, format="%Y-%m-%d")
        super().__init__(label=label, help_text=help_text, required=False, widget=widget)
        self.at = at

    def clean(self, value: Any) -> datetime | None:
        day = super().clean(value)
        if day and not 1900 <= day.year <= 9000:
            raise ValidationError("The year must be from 1900 to 9000.")
        return timezone.make_aware(datetime.combine(day, self.at)) if day else None


class JsonObject(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 2})

    def clean(self, value: Any) -> dict[str, Any]:
        try:
            return json_input.read_object(super().clean(value) or "{}", "This")
        except Refusal as refusal:
            raise ValidationError(refusal.message) from refusal


class Upload(forms.FileField):
    """Given as its name and its bytes."""

    def __init__(self, help_text: str) -> None:
        super().__init__(
            help_text=f"{help_text} Up to {UPLOAD_BYTES // 1024**2} MB.",
            allow_empty_file=True,
            widget=forms.FileInput(attrs={"data-most-bytes": UPLOAD_BYTES}),
        )

    def clean(self, data: Any, initial: Any = None) -> tuple[str, bytes]:
        file = super().clean(data, initial)
        return file.name, file.read()


def seen_versions(ticked: list[str]) -> dict[UUID, int]:
    """Return the version that the page showed of each ticked item, from values of `id:version`."""
    try:
        return {UUID(id_): int(version) for id_, version in (one.split(":") for one in ticked)}
    except ValueError as error:
        raise Invalid("The selection couldn't be read. Reload the page.") from error


def any_of(label: str, choices: Any, unset: str = "Any") -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[("", unset), *choices], required=False)
