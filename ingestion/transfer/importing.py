"""Reads a file into an import, and carries the import out: by a worker, or by the command."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from governance.access.actor import Actor
from governance.actions.importing import runs
from governance.errors import Refusal
from governance.import_entries import Contents
from governance.jobs.runner import NotYet
from governance.models import Import, ImportStatus, Job, Upload
from ingestion.readers.tree import Tree, open_tree
from ingestion.transfer import archive_reading, markdown_reading

# Reading starts over at each turn and skips what it has kept, so its turns are long.
READING_TURN = 150
WRITING_TURN = 10


def work(job: Job) -> None:
    run = Import.objects.select_related("company", "agent").filter(job=job).first()
    if run is None:
        return
    actor, began = Actor.for_author_of(run), time.monotonic()
    if run.status == ImportStatus.READING:
        # A preview goes back to reading, its file gone, when its subjects are to become tags.
        has_file = Upload.objects.filter(run=run).exists()
        (_read_upload if has_file else _make_tags)(actor, run, began + READING_TURN)
    while run.status == ImportStatus.IMPORTING and runs.carry_out_batch(actor, run):
        if time.monotonic() > began + WRITING_TURN:
            raise NotYet(0)


def read(actor: Actor, run: Import, path: Path) -> Iterator[int]:
    """Says after each batch how many records have been read. A Refusal if the file can't be."""
    with open_tree(path, run.name) as tree:
        contents = _contents(tree, for_agent=run.agent is not None)
        yield from runs.read(actor, run, contents.format, contents.entries)


def _contents(tree: Tree, *, for_agent: bool) -> Contents:
    for own in (archive_reading, markdown_reading):
        if own.recognises(tree):
            return own.contents(tree, for_agent=for_agent)
    # Only a process that imports needs their libraries.
    from ingestion.readers import memory

    return memory.contents(tree)


def _make_tags(actor: Actor, run: Import, until: float) -> None:
    while runs.tag_next_batch(actor, run):
        if time.monotonic() > until:
            raise NotYet(0)


def _read_upload(actor: Actor, run: Import, until: float) -> None:
    upload = Upload.objects.filter(run=run).first()
    if upload is None:  # It has just been discarded.
        return
    with TemporaryDirectory(prefix="minutebook-import-") as folder:
        path = Path(folder) / "upload"
        path.write_bytes(upload.content)
        del upload
        try:
            for _ in read(actor, run, path):
                if time.monotonic() > until:
                    raise NotYet(0)
        except Refusal as refusal:
            runs.give_up(run, refusal.message)
