"""Subjects that may be topics. Elsewhere a “subject” is often what a note is about."""

from django.db.models import QuerySet

from governance.import_entries import MAY_BE_A_TOPIC, EntryType, with_tag
from governance.models import Import, ImportLine


def lines_of(run: Import) -> QuerySet[ImportLine]:
    return run.lines_with("subject_if_topic")


def as_tag(line: ImportLine) -> ImportLine:
    """Give a line's subject to its note as a tag. A document has none, and only loses it."""
    entry = line.entry
    if line.type == EntryType.NOTE:
        entry["fields"] = with_tag(entry["fields"], entry["subject"])
    remark = " ".join(entry["remark"].replace(MAY_BE_A_TOPIC, "").split())
    entry.update(subject=entry["subject_if_topic"], subject_if_topic=None, remark=remark)
    return line
