"""Compares each of an import's files with its last edition, to find what changed and what left.

A record with no key is known only by its words, so rewording one looks like removing one and
adding another. Those that are alike are paired here, and the rest have left the file.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import product
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Exists, F, Func, Max, OuterRef, Q, QuerySet, Subquery, TextField, Value
from django.db.models.fields.json import KT

from governance.actions.importing import likeness, staging, widening
from governance.actions.importing.planning import Planning
from governance.import_entries import Entry, EntryType
from governance.models import Import, ImportLine, ImportStatus, LineOutcome
from memory.models import Document, Note, Origin, Status
from memory.text.diff import matched
from memory.trust import Trust

# An export names its items by their ids, and may be imported a part at a time.
_OUR_FORMATS = "Minutebook "
# What follows a file's name in a place, and what a browser adds to a second download.
_NOT_THE_NAME = r", (line|record|sheet) .*$| ?\(\d+\)(?=\.\w+(, |$))"
# Under one name, a table may be a new batch each time. Markdown is kept and edited.
_TABLE = re.compile(r"\.(?:csv|tsv|xlsx|jsonl?|ndjson)(?:\.gz)?$", re.IGNORECASE)
# When more than this many have left, and more than have stayed, the file may be only a part.
_FEW = 3
_LEFT = "It stays in memory until a person checks that it should go."
_OUTDATED = "A later state of this memory has been imported, and that stays."
_DOUBTFUL = "This may be another file of the same name, or only a part of it."

Item = Note | Document


class _Record(NamedTuple):
    line_id: int
    place: str
    outcome: str
    item_id: UUID | None


class _Fresh(NamedTuple):
    text: str
    # Its agent, project and subject.
    owner: list[str]


class _Kinship(Enum):
    """What a file is to the last one of its name."""

    SAME_FILE = auto()
    UNCLEAR = auto()
    ANOTHER_BATCH = auto()


class _Comparison(NamedTuple):
    # The note that each of these lines rewords.
    pairs: dict[int, UUID]
    # Each with its place in the last edition, and whether its leaving is in doubt.
    left: list[tuple[Item, str, bool]]


def compare(planning: Planning) -> None:
    """Have a preview's lines reword the notes that they stand for, and add those that left."""
    run = planning.run
    if run.format.startswith(_OUR_FORMATS) or not _standing(run).exists():
        return
    editions, same_ids = _last_editions(run), _by_source_id(run)
    now = _by_file(run.lines.all())
    present = {record.item_id for records in now.values() for record in records}
    had = {one.item_id for was in editions.values() for one in was} | {*same_ids.values()}
    gone = _imported(had - present)
    notes = [one for one in gone.values() if isinstance(one, Note)]
    for note in widening.refuse(run, notes, same_ids):
        del gone[note.id]
    _skip_outdated(run, same_ids, gone)
    settled = _settled_by_id(same_ids, gone)
    pairs = dict(settled)
    left: list[ImportLine] = []
    for file, was in editions.items():
        if any(record.item_id in gone for record in was):
            rows = [
                one._replace(item_id=settled.get(one.line_id, one.item_id)) for one in now[file]
            ]
            found = _compared(file, was, rows, gone)
            pairs |= found.pairs
            left += [_leaving(run, *one) for one in found.left]
    reworded = list(run.lines.filter(id__in=pairs).order_by("number"))
    for line in reworded:
        line.entry["replaces"] = str(pairs[line.id])
    if reworded:
        staging.restage(planning, reworded)
    for number, line in enumerate(left, run.total + 1):
        line.number = number
    if left:
        staging.insert(left)
        run.total += len(left)


def forget(planning: Planning) -> None:
    """Undo a comparison, so that a changed preview can be compared afresh."""
    run = planning.run
    run.lines.filter(outcome=LineOutcome.LEFT).delete()
    run.total = run.lines.aggregate(last=Max("number", default=0))["last"]
    if reworded := list(run.lines_with("replaces")):
        for line in reworded:
            line.entry["replaces"] = None
        staging.restage(planning, reworded)


def _named(field: str) -> Func:
    how = (Value(_NOT_THE_NAME), Value(""), Value("g"))
    return Func(F(field), *how, function="regexp_replace", output_field=TextField())


def _by_file(lines: QuerySet[ImportLine]) -> defaultdict[str, list[_Record]]:
    rows = lines.order_by("number").values_list(_named("place"), *("id", *_Record._fields[1:]))
    found = defaultdict(list)
    for file, *record in rows:
        found[file].append(_Record(*record))
    return found


def _standing(run: Import) -> QuerySet[Import]:
    return Import.objects.filter(
        company=run.company_id, agent=run.agent_id, status=ImportStatus.DONE, withdrawn=False
    ).exclude(format__startswith=_OUR_FORMATS)


def _with_its_id(run: Import) -> QuerySet[ImportLine]:
    """Return a subquery of the earlier lines that have a line's source id, the latest first."""
    lines = ImportLine.objects.filter(foreign_id=OuterRef("foreign_id"), item_id__isnull=False)
    return lines.filter(run__in=_standing(run)).order_by("-id")


def _by_source_id(run: Import) -> dict[int, UUID]:
    """Return, by new line, the note that was imported under the same id, from any file."""
    lines = run.lines.filter(foreign_id__isnull=False, item_id=None, entry__isnull=False)
    found = lines.values_list("id", Subquery(_with_its_id(run).values("item_id")[:1]))
    return {line_id: note_id for line_id, note_id in found if note_id}


def _skip_outdated(
    run: Import, same_ids: Mapping[int, UUID], gone: dict[UUID | None, Item]
) -> None:
    """Skip each record that has been imported as it was later, and take its note out of `gone`."""
    later = _with_its_id(run).filter(source_time__gt=OuterRef("source_time"))
    lines = run.lines.filter(Exists(later), id__in=[*same_ids])
    outdated = [line for line in lines if gone.pop(same_ids[line.id], None)]
    for line in outdated:
        line.outcome, line.item_id, line.remark = LineOutcome.SKIPPED, same_ids[line.id], _OUTDATED
    staging.set_aside(outdated)


def _settled_by_id(same_ids: Mapping[int, UUID], gone: dict[UUID | None, Item]) -> dict[int, UUID]:
    """Return the pairs whose owner is the same, and take their notes out of `gone`."""
    pairs = {}
    for line_id, record in _fresh(same_ids).items():
        note = gone.get(same_ids[line_id])
        if note and record.owner == [*_owner(note).values()]:
            pairs[line_id] = gone.pop(note.id).id
    return pairs


def _last_editions(run: Import) -> dict[str, list[_Record]]:
    """Return what each file held when last imported. That takes in those gone from a folder."""
    names = Import.objects.annotate(plain=_named("name"))
    namesakes = names.filter(plain__in=names.filter(id=run.id).values("plain")).values("id")
    here = run.lines.annotate(file=_named("place")).values("file")
    lines = ImportLine.objects.filter(run__in=_standing(run)).annotate(file=_named("place"))
    lines = lines.filter(Q(file__in=here) | Q(run__in=namesakes))
    last = dict(
        lines.order_by("file", "-run__created_at").distinct("file").values_list("file", "run")
    )
    editions = defaultdict(list)
    newest = lines.filter(item_id__isnull=False).order_by("item_id", "-id").distinct("item_id")
    named = ("file", "run", "digest", "entry__doubtful", "id", *_Record._fields[1:])
    for file, run_id, digest, doubtful, *said in newest.values_list(*named):
        record = _Record(*said)
        # A line for what left has no record to digest, and keeping the item skips the line.
        left_and_was_kept = not digest and record.outcome == LineOutcome.SKIPPED
        if doubtful or left_and_was_kept:  # Each has been offered once.
            continue
        if run_id == last[file]:
            editions[file].append(record)
        elif not _TABLE.search(file):
            # It left under release 0.1, which compared no editions.
            editions[file].append(record._replace(outcome=LineOutcome.LEFT))
    return {file: sorted(records) for file, records in editions.items()}


def _imported(ids: set[UUID | None]) -> dict[UUID | None, Item]:
    """Return those that an import made and that are still in memory."""
    wanted = {"id__among": ids, "status": Status.ACTIVE, "origin": Origin.IMPORT}
    rows = (
        model.objects.filter(**wanted).prefetch_related("agent", "project")
        for model in (Note, Document)
    )
    return {item.id: item for found in rows for item in found}


def _compared(
    file: str, was: list[_Record], now: list[_Record], gone: Mapping[UUID | None, Item]
) -> _Comparison:
    """Compare one file. `gone` has the items that nothing in this import stands for."""
    had = [one for one in was if one.outcome != LineOutcome.LEFT]
    fresh = _fresh([one.line_id for one in now if not one.item_id])
    notes = {one.item_id: note for one in was if isinstance(note := gone.get(one.item_id), Note)}
    is_table = bool(_TABLE.search(file))
    is_one_note = [one.place for one in (*had, *now)] == [file, file]
    pairs: dict[int, UUID] = {}
    for old, new in _gaps(had, now) if is_table else [(was, now)]:
        pairs |= _paired(
            [notes[one.item_id] for one in old if one.item_id in notes],
            {one.line_id: fresh[one.line_id] for one in new if one.line_id in fresh},
            least=0 if is_one_note else likeness.ALIKE,
        )
    # A record that has only been given another owner counts as the same.
    moved = {note.text for note in notes.values()} & {one.text for one in fresh.values()}
    same = len({one.item_id for one in had} & {one.item_id for one in now}) + len(moved)
    repriced = sum(_is_repriced(notes[old], fresh[new].text) for new, old in pairs.items())
    repriced = repriced if same or repriced == len(had) else 0
    shorter = min(len(had), len(now))
    kinship = _kinship(same + repriced, len(pairs) - repriced, shorter, is_table=is_table)
    if kinship is _Kinship.ANOTHER_BATCH:
        # Agents follow what was checked, so a person must hear that the file no longer has it.
        checked = (one for one in was if _is_checked(notes.get(one.item_id)))
        return _Comparison({}, [(notes[one.item_id], one.place, True) for one in checked])
    pairs = pairs if kinship is _Kinship.SAME_FILE else {}
    reworded = set(pairs.values())
    left = [one for one in was if one.item_id in gone and one.item_id not in reworded]
    may_be_a_part = len(left) > max(_FEW, same + len(pairs))
    has_unread = any(one.outcome == LineOutcome.FAILED and one.line_id not in pairs for one in now)
    doubtful = kinship is _Kinship.UNCLEAR or may_be_a_part or has_unread
    return _Comparison(pairs, [(gone[one.item_id], one.place, doubtful) for one in left])


def _is_checked(note: Note | None) -> bool:
    return note is not None and note.trust == Trust.TRUSTED


def _is_repriced(note: Note, text: str) -> bool:
    """Say whether only an amount differs, in a note that won't change until a person ticks it."""
    return _is_checked(note) and likeness.differ_only_in_amounts(note.text, text)


def _kinship(same: int, alike: int, shorter: int, *, is_table: bool) -> _Kinship:
    """Take it for the same file if half of the shorter edition is in both.

    Rows of another batch of a table look alike anyway, so there only unchanged ones settle it.
    """
    half = max(1, shorter / 2)
    if same + alike < half:
        return _Kinship.ANOTHER_BATCH if is_table else _Kinship.UNCLEAR
    return _Kinship.UNCLEAR if is_table and same < half else _Kinship.SAME_FILE


def _fresh(line_ids: Iterable[int]) -> dict[int, _Fresh]:
    """Return, by line, the records that would be new notes and have no key."""
    lines = ImportLine.objects.filter(
        id__in=[*line_ids],
        type=EntryType.NOTE,
        entry__isnull=False,
    )
    said = ("fields__text", "fields__key", "agent", "project", "subject")
    rows = lines.values_list("id", *(KT(f"entry__{name}") for name in said))
    return {id_: _Fresh(text, owner) for id_, text, key, *owner in rows if not key}


def _gaps(was: list[_Record], now: list[_Record]) -> Iterator[tuple[list[_Record], list[_Record]]]:
    """Yield the rows that differ between the same two others. A table's rows are much alike."""
    before, after = ([str(one.item_id or one.line_id) for one in rows] for rows in (was, now))
    for is_same, old, new in matched(before, after):
        if old and new and not is_same:
            yield was[old.start : old.stop], now[new.start : new.stop]


def _paired(notes: Sequence[Note], fresh: Mapping[int, _Fresh], least: float) -> dict[int, UUID]:
    """Return, by line, the note that each new record is most like, among those of its owner."""
    notes = [note for note in notes if not note.key]
    tried = product if len(notes) * len(fresh) <= likeness.MOST_PAIRS else zip
    scored = [
        (likeness.of(note.text, record.text), line_id, note.id)
        for note, (line_id, record) in tried(notes, fresh.items())
        if record.owner == [*_owner(note).values()]
    ]
    pairs: dict[int, UUID] = {}
    taken: set[UUID] = set()
    for score, line_id, note_id in sorted(scored, key=lambda one: -one[0]):
        if score >= least and line_id not in pairs and note_id not in taken:
            pairs[line_id] = note_id
            taken.add(note_id)
    return pairs


def _owner(item: Item) -> dict[str, Any]:
    slugs = (one.slug if one else "" for one in (item.agent, item.project))
    return dict(zip(("agent", "project", "subject"), (*slugs, item.subject), strict=True))


def _leaving(run: Import, item: Item, place: str, doubtful: bool) -> ImportLine:
    return ImportLine(
        run_id=run.id,
        place=place,
        type=item.type_name,
        outcome=LineOutcome.LEFT,
        remark=f"{_LEFT} {_DOUBTFUL}" if doubtful else _LEFT,
        entry=vars(Entry(EntryType(item.type_name), "", {}, doubtful=doubtful, **_owner(item))),
        item_id=item.id,
    )
