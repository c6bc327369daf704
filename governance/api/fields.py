"""Serializers here only parse types and describe the schema. Actions hold the rules."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from functools import cached_property
from operator import attrgetter
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.fields import empty

from governance.errors import Invalid

OPTIONAL: dict[str, Any] = {"required": False, "allow_null": True}


class Input(serializers.Serializer[Any]):
    """Refuses unknown fields. Null means "not given", apart from the fields in `clearable`."""

    clearable: tuple[str, ...] = ()

    def to_internal_value(self, data: Mapping[str, Any]) -> dict[str, Any]:
        if not isinstance(data, Mapping):
            raise serializers.ValidationError("This must be a JSON object.")
        if unknown := [name for name in data if name not in self.fields]:
            known = ", ".join(self.fields) or "none"
            raise serializers.ValidationError(
                {name[:100]: [f"Unknown field. This takes: {known}."] for name in unknown[:10]}
            )
        values, errors = {}, {}
        # Only the fields that matter: DRF would raise and catch an exception for each of the rest.
        for name in dict.fromkeys([*data, *self._always_read]):
            try:
                value = self.fields[name].run_validation(data.get(name, empty))
            except serializers.ValidationError as error:
                errors[name] = error.detail
            else:
                if value is not None or name in self.clearable:
                    values[name] = value
        if errors:
            raise serializers.ValidationError(errors)
        return values

    @cached_property
    def _always_read(self) -> list[str]:
        return [name for name, f in self.fields.items() if f.required or f.default is not empty]


class Output(serializers.Serializer[Any]):
    def to_representation(self, instance: Any) -> dict[str, Any]:
        """As DRF's, but quicker: that inspects every value, and a search gives hundreds."""
        shown = {}
        for name, read, field in self._plan:
            try:
                value = read(instance)
            except AttributeError:
                if not field.required and field.default is empty and not field.allow_null:
                    continue
                value = field.get_attribute(instance)
            if isinstance(value, datetime):
                value = value.astimezone(UTC).isoformat().replace("+00:00", "Z")
            elif value is not None:
                value = field.to_representation(value)
            shown[name] = value
        return shown

    @cached_property
    def _plan(self) -> list[tuple[str, Callable[[Any], Any], Any]]:
        return [
            (name, attrgetter(str(field.source)) if field.source_attrs else lambda one: one, field)
            for name, field in self.fields.items()
        ]


class Text(serializers.CharField):
    def __init__(self, help_text: str = "", *, required: bool = False) -> None:
        super().__init__(
            required=required,
            allow_null=not required,
            allow_blank=True,
            trim_whitespace=False,
            help_text=help_text or None,
        )
        # The parser has cleaned the text, and these walk it again a character at a time.
        self.validators = []


@extend_schema_field({"type": "string", "format": "binary"})
class File(serializers.Field[Any, Any, Any, Any]):
    """A name and the content, as the multipart parser gives them."""

    def __init__(self, help_text: str, *, required: bool = False) -> None:
        super().__init__(help_text=help_text, required=required, allow_null=not required)

    def to_internal_value(self, data: Any) -> tuple[str, bytes]:
        if not isinstance(data, tuple):
            raise serializers.ValidationError("Send this as a file, in multipart/form-data.")
        return data


class Time(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> datetime:
        time = super().to_internal_value(value)
        if not 1900 <= time.year <= 9000:
            raise serializers.ValidationError("The year must be from 1900 to 9000.")
        return time


class Until(Time):
    """A date alone takes in all of that day."""

    def to_internal_value(self, value: Any) -> datetime:
        time = super().to_internal_value(value)
        return (
            time + timedelta(days=1, microseconds=-1)
            if len(str(value)) == len("2026-03-01")
            else time
        )


class Count(serializers.IntegerField):
    def __init__(self, most: int = 2**31 - 1, **options: Any) -> None:
        super().__init__(min_value=1, max_value=most, **options)


class Many(serializers.ListField):
    """A list, or one value standing for a list of one."""

    def __init__(self, child: serializers.Field[Any, Any, Any, Any], help_text: str = "") -> None:
        super().__init__(child=child, max_length=100, help_text=help_text or None, **OPTIONAL)

    def to_internal_value(self, data: Any) -> list[Any]:
        return super().to_internal_value([data] if isinstance(data, str) else data)


class Batch(serializers.ListField):
    """A list of objects. One that is too long is refused before any of it is parsed."""

    def __init__(self, child: Input, most: int, **options: Any) -> None:
        super().__init__(child=child, max_length=most, **options)
        self.most = most

    def to_internal_value(self, data: Any) -> list[Any]:
        if isinstance(data, list) and len(data) > self.most:
            said = (
                f"The limit is {self.most} {self.field_name} at once, and this has {len(data):,}."
            )
            raise Invalid(said, field=self.field_name, code="too_many")
        return super().to_internal_value(data)


def texts(help_text: str | None = None) -> serializers.ListField:
    return serializers.ListField(
        child=Text(required=True), max_length=1000, help_text=help_text, **OPTIONAL
    )


@extend_schema_field({"type": ["string", "null"]})
class TextOrNull(serializers.ReadOnlyField):
    def to_representation(self, value: str) -> str | None:
        return value or None


@extend_schema_field({"type": ["string", "null"]})
class Slug(serializers.ReadOnlyField):
    def to_representation(self, value: Any) -> str:
        return str(value.slug)
