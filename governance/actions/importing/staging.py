"""Turns a reader's entries into an import's lines, each with what it would do."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from zoneinfo import ZoneInfo

from governance.actions.importing import records
from governance.actions.importing.planning import Planning
from governance.errors import Refusal
from governance.import_entries import Entry, EntryType
from governance.models import Import, ImportLine, LineOutcome
from memory import sql
from memory.store import bulk
from memory.text.cleaning import clean
from memory.text.redaction import redact

_PLACE_LENGTH = 300
_COLUMNS = [field.attname for field in ImportLine._meta.concrete_fields if not field.primary_key]
_SEEN = """
SELECT wanted, line.digest, line.place FROM unnest(%s::text[]) wanted, LATERAL (
    SELECT * FROM (SELECT * FROM governance_importline WHERE identity = wanted OFFSET 0) line
    WHERE run_id = %s::uuid ORDER BY id LIMIT 1) line
"""


def stage(planning: Planning, entries: Sequence[Entry]) -> list[ImportLine]:
    run = planning.run
    zone = ZoneInfo(run.company.time_zone)
    lines = [_line(run, n, entry, zone) for n, entry in enumerate(entries, run.total + 1)]
    _refuse_repeats(run, [line for line in lines if line.entry])
    for stretch in stretches(lines):
        planning.settle([line for line in stretch if line.entry])
        insert(stretch)
    return lines


def stretches(lines: list[ImportLine]) -> list[list[ImportLine]]:
    """Episodes and then links go after the rest, as they look among the stored lines."""
    parts: dict[str, list[ImportLine]] = {"": [], EntryType.EPISODE: [], EntryType.LINK: []}
    for line in lines:
        parts.get(line.type, parts[""]).append(line)
    return [part for part in parts.values() if part]


def update(lines: Sequence[ImportLine], held: Collection[int] = ()) -> None:
    """Record how they turned out, and drop their words, unless their numbers are in `held`."""
    rows, values = bulk.as_table(lines, ("id", "outcome", "remark", "item_id", "version"))
    sql.rows(
        f"""UPDATE governance_importline line
           SET outcome = new.outcome, remark = new.remark, item_id = new.item_id,
               version = new.version,
               entry = CASE WHEN line.number = ANY(%s::int[]) THEN line.entry END
           FROM {rows} new WHERE line.id = new.id AND line.id = ANY(%s::bigint[])""",
        [sql.array_literal(held), *values, sql.array_literal(line.id for line in lines)],
    )


def set_aside(lines: Sequence[ImportLine]) -> None:
    """Settle lines that won't be carried out, so that their records don't pass for imported."""
    if lines:
        update(lines)
        rows = ImportLine.objects.filter(id__in=[line.id for line in lines])
        rows.update(identity="", foreign_id=None)


def restage(planning: Planning, lines: Sequence[ImportLine]) -> None:
    """Plan a preview's stored lines again, once their entries have been changed."""
    for line in lines:
        _fill(line, Entry(**line.entry), planning.run)
    planning.settle(lines)
    names = ("entry", "digest", "identity", "outcome", "remark", "item_id")
    rows, values = bulk.as_table(lines, ("id", *names))
    sql.rows(
        f"""UPDATE governance_importline line SET {", ".join(f"{n} = new.{n}" for n in names)}
           FROM {rows} new WHERE line.id = new.id AND line.entry IS NOT NULL""",
        values,
    )


def insert(lines: Sequence[ImportLine]) -> None:
    columns, (rows, values) = ", ".join(_COLUMNS), bulk.as_table(lines, _COLUMNS)
    sql.rows(f"INSERT INTO governance_importline ({columns}) SELECT {columns} FROM {rows}", values)


def _line(run: Import, number: int, entry: Entry, zone: ZoneInfo) -> ImportLine:
    line = ImportLine(
        run_id=run.id,
        number=number,
        place=redact(clean(entry.place))[-_PLACE_LENGTH:],
        type=entry.type,
        outcome=LineOutcome.FAILED if entry.type == EntryType.BAD else LineOutcome.SKIPPED,
        remark=redact(clean(entry.remark)),
    )
    if entry.type in (EntryType.BAD, EntryType.SKIPPED):
        return line
    chosen = run.agent.slug if run.agent else ""
    agent = (chosen or entry.agent_elsewhere) if entry.agent is None else entry.agent
    if chosen and agent != chosen and entry.type not in _OF_NOBODY:
        line.remark = f"It belongs to {'another agent' if entry.agent else 'the company'}."
        return line
    if chosen and entry.type == EntryType.AGENT:
        line.remark = "This import is for one agent, so it adds no others."
        return line
    try:
        entry = records.checked(replace(entry, agent=agent, place="", remark=line.remark), zone)
    except Refusal as refusal:
        line.outcome, line.remark = LineOutcome.FAILED, redact(clean(refusal.message))
        return line
    _fill(line, entry, run)
    return line


def _fill(line: ImportLine, entry: Entry, run: Import) -> None:
    line.entry, line.foreign_id = vars(entry), entry.id or entry.source_id
    line.source_time = records.time_of(entry.source_time)
    line.digest, line.identity = records.digest(entry), records.identity(entry, run.company_id)


_OF_NOBODY = (EntryType.AGENT, EntryType.PROJECT, EntryType.LINK)


def _refuse_repeats(run: Import, lines: Sequence[ImportLine]) -> None:
    """Two records for one item would undo each other at every import."""
    found = sql.rows(_SEEN, [sql.array_literal(line.identity for line in lines), run.id])
    seen = {identity: (digest, place) for identity, digest, place in found}
    for line in lines:
        if line.identity not in seen:
            seen[line.identity] = line.digest, line.place
            continue
        digest, place = seen[line.identity]
        fields = line.entry["fields"]
        named_by = "id" if line.entry["id"] else next(filter(fields.get, ("key", "path")), None)
        if line.type == EntryType.TRANSCRIPT and digest != line.digest and not named_by:
            continue
        line.entry = line.foreign_id = None
        if digest == line.digest or not named_by:
            line.outcome, line.remark = LineOutcome.UNCHANGED, f"It repeats {place}."
        else:
            line.outcome = LineOutcome.FAILED
            also = " and date" if named_by == "key" and fields.get("valid_from") else ""
            line.remark = f"It has the same {named_by}{also} as {place}, and says something else."
