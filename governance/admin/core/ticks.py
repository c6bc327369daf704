"""Forms where a person types words and ticks "I checked this" for them."""

from collections.abc import Iterable
from typing import Any

from governance.admin.core import fields
from governance.admin.core.fields import Form
from memory.text.cleaning import fingerprint
from memory.text.hidden import hidden_positions


class TickedForm(Form):
    """Shows any invisible characters that came with pasted words, before a tick can cover them."""

    checked = fields.the_check()

    # The fields that hold the thing itself.
    own: tuple[str, ...] = ()
    concealing: tuple[str, ...] = ()

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.order_fields(self.own)

    def clean(self) -> None:
        if not self.vouches():
            return
        stored = set(_lines(self.stored_words()))
        new = (line for line in _lines(self.typed_words()) if line not in stored)
        self.concealing = tuple(line for line in new if hidden_positions(line))
        seen = fingerprint(ascii(self.concealing))
        # The page that shows those lines sends `revealed` back.
        if self.concealing and self.data.get("revealed") != seen:
            self.retype(revealed=seen, checked=False)
            self.add_error(None, "Nothing is saved yet: your text holds invisible characters.")

    def vouches(self) -> bool:
        return bool(self.cleaned_data.get("checked"))

    def stored_words(self) -> list[Any]:
        """Return what the page shows in full above the form."""
        shown = self.fields.keys() & {*self.own}
        return [self.fields[name].prepare_value(self.initial.get(name, "")) for name in shown]

    def typed_words(self) -> list[Any]:
        return [self.data.get(name, "") for name in self.own]


def _lines(texts: Iterable[Any]) -> list[str]:
    return [line for text in texts for line in str(text).split("\n")]
