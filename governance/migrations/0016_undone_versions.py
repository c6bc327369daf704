"""Records which versions each stored withdrawal undid, so that batches go back in any order."""

import re
from collections import defaultdict
from itertools import pairwise

from django.contrib.postgres.fields import ArrayField
from django.db import migrations, models

TYPES = ("note", "task", "profile", "action", "episode", "document")
TASK_FIELDS = ("title", "description", "done_when", "progress", "status", "priority")
DRAFTED = "Drafted from the project's links."


def record_undone_versions(apps, schema_editor):
    BatchItem = apps.get_model("governance", "BatchItem")
    # By item, the base of each version that a standing withdrawal made.
    bases = defaultdict(dict)
    # And the versions that standing withdrawals undid or made, which a later one passed over.
    taken = defaultdict(set)
    for batch in apps.get_model("governance", "Batch").objects.order_by("created_at"):
        for name in TYPES:
            history = apps.get_model("memory", f"Historical{name}").objects.order_by("version")
            written = written_by(apps, batch, name, history)
            listed = batch.items.filter(item_type=name)
            rows = list(listed.filter(step="reverted"))
            if not batch.put_back_at:
                # These had nothing to change then, as they were out or had been written over.
                unlisted = written.keys() - set(listed.values_list("item_id", flat=True))
                about = {"company_id": batch.company_id, "batch": batch, "step": "reverted"}
                rows += [BatchItem(item_type=name, item_id=id_, **about) for id_ in unlisted]
            for row in rows:
                versions = list(history.filter(id=row.item_id))
                found = [
                    one
                    for one in versions
                    if (one.version < row.version if row.version else predates(one, batch))
                ]
                if not found:
                    continue
                row.base_version = bases[row.item_id].get(found[-1].version, found[-1].version)
                undoes = {one for one in written[row.item_id] if one <= found[-1].version}
                for made in (one for one in versions if one.version == row.version):
                    undoes |= shown_by_revert(row, found, made, taken[row.item_id])
                    if not batch.put_back_at:
                        bases[row.item_id][made.version] = row.base_version
                # A document's paragraphs say which of them are withdrawn, so it may have none.
                row.undoes = sorted(undoes or (() if name == "document" else [found[-1].version]))
                row.save()
                if not batch.put_back_at:
                    taken[row.item_id] |= {*row.undoes, row.version}


def predates(version, batch):
    is_out = getattr(version, "withdrawn", False) or getattr(version, "status", "") == "withdrawn"
    return version.updated_at <= batch.created_at and not is_out


def written_by(apps, batch, name, history):
    """Return the versions of each item that the batch's sessions and imports wrote."""
    sessions = batch.items.filter(item_type="session").values("item_id")
    lines = apps.get_model("governance", "ImportLine").objects.filter(
        run__in=batch.items.filter(item_type="import").values("item_id"),
        type=name,
        outcome__in=["changed", "new"] if name == "profile" else ["changed"],
        version__isnull=False,
    )
    found = list(lines.values_list("item_id", "version"))
    if name == "document":
        approved = apps.get_model("governance", "Proposal").objects.filter(
            session__in=sessions, document_version__isnull=False
        )
        found += approved.values_list("document", "document_version")
    if name != "profile":
        edits = history.filter(session_id__in=sessions, version__gt=1)
        edits = edits.filter(change__in=["edited", "deleted", "superseded"])
        found += edits.values_list("id", "version")
    written = defaultdict(set)
    for id_, version in found:
        written[id_].add(version)
    return written


def shown_by_revert(row, earlier, made, taken):
    """Return what the reverting version itself shows to have been undone, such as a ticked edit."""
    if row.item_type == "profile":
        drafts = [one.version for one in earlier if one.change_reason == DRAFTED]
        return set(drafts[-1:]) if row.batch.items.filter(item_type="source").exists() else set()
    said = re.match(r"Went back to version (\d+)", made.change_reason)
    if not said:
        return set()
    since = [one.version for one in earlier if one.version > int(said[1])]
    first = min(set(since) - taken or since or [earlier[-1].version])
    fields = TASK_FIELDS if row.item_type == "task" else ()
    moved = [field for field in fields if getattr(earlier[-1], field) != getattr(made, field)]
    return {first} | {
        after.version
        for before, after in pairwise(earlier)
        if after.version > first
        and any(getattr(before, field) != getattr(after, field) for field in moved)
    }


class Migration(migrations.Migration):
    dependencies = [("governance", "0015_moved_schedules"), ("memory", "0014_declared_types")]

    operations = [
        migrations.AddField(
            model_name="batchitem",
            name="undoes",
            field=ArrayField(models.PositiveIntegerField(), default=list, db_default=[]),
        ),
        migrations.AddField(
            model_name="batchitem",
            name="base_version",
            field=models.PositiveIntegerField(default=0, db_default=0),
        ),
        migrations.RunPython(record_undone_versions, migrations.RunPython.noop),
    ]
