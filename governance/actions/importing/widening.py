"""Refuses a record that has lost its customer or project since it was last imported."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db.models import Q

from governance.actions.importing import staging
from governance.actions.importing.likeness import ALIKE, MOST_PAIRS
from governance.import_entries import EntryType
from governance.models import Import, LineOutcome
from memory.models import Note
from memory.text.keywords import overlap

_WIDER = (
    "It was imported for one {whose}, and now names none, so more sessions would get it. "
    "Put the {whose} back. To share it, first delete that note, or withdraw its import."
)


def refuse(run: Import, gone: Sequence[Note], same_ids: Mapping[int, UUID]) -> set[Note]:
    """Fail each new line that stands for one of these notes, for more readers.

    Return the notes that are so matched, as they haven't left the file.
    """
    if not (narrow := [one for one in gone if one.subject or one.project_id]):
        return set()
    known: dict[object, list[Note]] = defaultdict(list)
    for note in narrow:
        for name in (note.id, ("key", note.key) if note.key else note.text):
            known[name].append(note)
    lines = run.lines.filter(type=EntryType.NOTE, outcome=LineOutcome.NEW, entry__isnull=False)
    lines = lines.filter(Q(entry__subject="") | Q(entry__project=""))
    may_be_reworded = narrow if lines.count() * len(narrow) <= MOST_PAIRS else []
    refused, matched = [], set()
    for line in lines.iterator():
        text, key = line.entry["fields"]["text"], line.entry["fields"].get("key")
        names = same_ids.get(line.id), ("key", key), text
        notes = [note for name in names for note in known.get(name, ())] or (
            note
            for note in may_be_reworded
            if _lost(note, line.entry) and overlap(note.text, text) >= ALIKE
        )
        if was := next((note for note in notes if _lost(note, line.entry)), None):
            # It names the note, so that the next edition is refused too.
            line.outcome, line.item_id = LineOutcome.FAILED, was.id
            line.remark = _WIDER.format(whose=_lost(was, line.entry))
            refused.append(line)
            matched.add(was)
    staging.set_aside(refused)
    return matched


def _lost(note: Note, entry: dict[str, Any]) -> str:
    # A person may have said in the preview that the subject was only a topic.
    is_a_tag = note.subject in entry["fields"].get("tags", ())
    if note.subject and not entry["subject"] and not is_a_tag:
        return "customer"
    is_same_customer = note.subject == entry["subject"]
    return "project" if note.project_id and not entry["project"] and is_same_customer else ""
