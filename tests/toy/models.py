"""A type that the product has never heard of. Its first letter is a task's, on purpose."""

from django.db import models

from memory import item_types
from memory.item_types import BY_FLAG, Holder, ItemType
from memory.models.base import Authored, Record, Scoped, Versioned, Vetted, history


class Toy(Record, Scoped, Authored, Vetted, Versioned):
    riddle = models.TextField()
    answer = models.TextField()
    origin = models.CharField(max_length=20, default="session")
    withdrawn = models.BooleanField(default=False)

    history = history()

    @property
    def text(self):
        return f"{self.riddle}\n{self.answer}"


TOY = item_types.declare(
    ItemType(
        model=Toy, said=("riddle", "answer"), live=BY_FLAG, held_by=Holder.AGENT, address="toys"
    )
)
