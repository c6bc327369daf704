from typing import Any

from rest_framework import serializers as s

from governance.api.fields import Output
from governance.api.serializers.base import WithStanding
from memory.context.items import Section


class ContextItemSerializer(WithStanding):
    id = s.UUIDField()
    type = s.CharField()
    version = s.IntegerField()
    section = s.ChoiceField([section.value for section in Section])
    kind = s.CharField()
    text = s.CharField()

    def to_representation(self, item: Any) -> dict[str, Any]:
        """Copy the values, which are plain already: a context holds a hundred items or more."""
        return {name: getattr(item, name) for name in self._declared_fields}


class ContextSerializer(Output):
    text = s.CharField(help_text="The instructions, then the information.")
    instructions = s.CharField(help_text="Only words that a person wrote, approved or checked.")
    information = s.CharField(
        help_text="The agent's own notes, then everything marked. Keep it out of the system prompt."
    )
    items = ContextItemSerializer(many=True)
    tokens = s.IntegerField(help_text="An estimate that errs high.")
    over_budget = s.BooleanField()
    left_out = s.IntegerField()
