"""Writes that keep a source and its passages in step."""

from memory import item_types
from memory.models import Passage, Source
from memory.store import passages


def add(source: Source) -> None:
    source.length = len(source.text)
    source.save(force_insert=True)
    passages.add(source)


def set_status(source: Source, status: str) -> None:
    source.status = status
    source.save(update_fields=["status"])
    _index_afresh(source)


def rewrite(source: Source) -> None:
    """Only erasing changes a source's words."""
    source.length = len(source.text)
    source.save(update_fields=[*item_types.SOURCE.worded, "remark", "length"])
    _index_afresh(source)


def _index_afresh(source: Source) -> None:
    Passage.objects.filter(item_id=source.id).delete()
    passages.add(source)
