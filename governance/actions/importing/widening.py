"""Refuses a record that has lost its customer or project since its file was last imported."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Q

from governance.actions.importing import staging
from governance.import_entries import EntryType
from governance.models import Import, LineOutcome
from memory.models import Note

_WIDER = (
    "It was imported for one {whose}, and now names none, so more sessions would get it. "
    "Put the {whose} back. To share it, delete that note first."
)


def refuse(run: Import, gone: Sequence[Note]) -> set[Note]:
    """Fail each new line that has the key or words of one of these notes, for more readers.

    Return the notes that are so matched, as they haven't left the file.
    """
    narrow: dict[tuple[str, str], list[Note]] = defaultdict(list)
    for note in (one for one in gone if one.subject or one.project_id):
        narrow[("key", note.key) if note.key else ("text", note.text)].append(note)
    if not narrow:
        return set()
    lines = run.lines.filter(type=EntryType.NOTE, outcome=LineOutcome.NEW, entry__isnull=False)
    refused, matched = [], set()
    for line in lines.filter(Q(entry__subject="") | Q(entry__project="")).iterator():
        fields = line.entry["fields"]
        for note in narrow["key", fields.get("key")] + narrow["text", fields["text"]]:
            if whose := _lost(note, line.entry):
                line.outcome, line.remark = LineOutcome.FAILED, _WIDER.format(whose=whose)
                matched.add(note)
        if line.outcome == LineOutcome.FAILED:
            refused.append(line)
    if refused:
        staging.update(refused)
    return matched


def _lost(note: Note, entry: dict[str, Any]) -> str:
    # A person may have said in the preview that the subject was only a topic.
    is_a_tag = note.subject in entry["fields"].get("tags", ())
    if note.subject and not entry["subject"] and not is_a_tag:
        return "customer"
    is_same_customer = note.subject == entry["subject"]
    return "project" if note.project_id and not entry["project"] and is_same_customer else ""
