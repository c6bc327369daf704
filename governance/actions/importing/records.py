"""Checks and redacts what a file says, before any of it is stored."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC, datetime, time
from itertools import pairwise
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from django.utils import timezone

from governance.actions.core import note_writes
from governance.actions.extraction.findings import QUOTE_LENGTH
from governance.actions.importing import spliced_texts
from governance.actions.items import messages, profiles, tasks
from governance.actions.outcomes import recommending
from governance.actions.sources import sources
from governance.errors import Invalid
from governance.import_entries import DATES, GUIDANCE, PROVENANCE, Entry, EntryType
from governance.lib import repositories, validation
from governance.rules import document_paths, metrics
from memory import values
from memory.models import ActionStatus, Change, Kind, LinkKind, Medium, Session, Status
from memory.models.base import SUBJECT_LENGTH
from memory.text.cleaning import clean_json, fingerprint
from memory.text.redaction import REDACTED, redact, redact_json

Fields = dict[str, Any]

_EARLIEST, _LATEST = 1900, 9000
# Left out of a digest when empty, so that a file from before notes had them is still known.
_OPTIONAL = (*DATES, *PROVENANCE, "earlier", "always_served")
_IN_ORDER = json.JSONEncoder(sort_keys=True)


def checked(entry: Entry, zone: ZoneInfo) -> Entry:
    """Raises a Refusal. An entry's `agent` is settled by now, and all its times get an offset."""
    try:
        result = _checked(_cleaned(entry), zone)
    except (TypeError, AttributeError, KeyError, ValueError) as error:
        raise Invalid("A field is missing, or has the wrong type of value.") from error
    remarks = [result.remark, *_when(result.fields, zone)]
    if REDACTED in str(result.fields) and REDACTED not in str(entry.fields):
        remarks.append("A credential was redacted.")
    return replace(result, remark=" ".join(filter(None, remarks)))


def digest(entry: Entry) -> str:
    fields = {name: said for name, said in entry.fields.items() if said or name not in _OPTIONAL}
    return _hashed([fields, entry.project, entry.subject, entry.outside])


def identity(entry: Entry, company_id: UUID) -> str:
    """Equal for two entries that stand for one item, or for one of a note's values in time."""
    fields = entry.fields
    name: Any = entry.id
    if not name:
        for field in ("key", "path", "external_id", "slug"):
            name = name or (fields.get(field) and [field, fields[field]])
        if not name and "text" in fields:
            name = [fingerprint(fields["text"]), fields.get("kind", Kind.FACT)]
        name = [name or fields, entry.project, entry.subject]
        if start := time_of(fields.get("valid_from")):
            name.append(start.timestamp())
        elif fields.get("valid_until"):
            name.append("until")
    return _hashed([str(company_id), entry.type, entry.agent, name])


def time_of(written: str | None) -> datetime | None:
    return datetime.fromisoformat(written) if written else None


def _when(fields: Fields, zone: ZoneInfo) -> list[str]:
    """Return what the report says of a note's dates."""
    since, until = (time_of(fields.get(name)) for name in DATES)
    span = values.span(since, until, zone).replace("since", "from")
    said = [f"It holds {span}."] if span else []
    if expiry := time_of(fields.get("expires_at")):
        when, is_past = f"{expiry.astimezone(zone):%Y-%m-%d %H:%M}", expiry <= timezone.now()
        said.append(f"It expired at {when}." if is_past else f"Agents get it until {when}.")
    own = fields.get("status") == Status.SUPERSEDED
    count = len(fields.get("earlier", ())) or len(fields.get("past_versions", ())) - own
    if count > 0:
        said.append(f"It has {count} earlier value{'' if count == 1 else 's'}.")
    return said


def _hashed(value: Any) -> str:
    return hashlib.blake2b(_IN_ORDER.encode(value).encode(), digest_size=16).hexdigest()


def _cleaned(entry: Entry) -> Entry:
    """Clean every text. Splices count positions in the texts as they came, so they are redone."""
    result = Entry(**clean_json(vars(entry)))
    told = [version["fields"] for version in entry.history]
    if any("text_splices" in fields for fields in told):
        redone = spliced_texts.cleaned(entry.fields["text"], told, _document_text)
        for version, steps in zip(result.history, redone, strict=True):
            version["fields"].update(text=None, text_splices=steps)
    return result


def _checked(entry: Entry, zone: ZoneInfo) -> Entry:
    clean = _CLEANERS[entry.type]

    def earlier(version: Mapping[str, Any]) -> Fields:
        fields = clean({**entry.fields, **version["fields"]}, entry, zone)
        return {"fields": fields, "outside": bool(version.get("outside")), **_stamp(version, zone)}

    return replace(
        entry,
        fields=clean(dict(entry.fields), entry, zone),
        subject=validation.text(entry.subject, "subject", SUBJECT_LENGTH),
        subject_if_topic=entry.subject_if_topic
        and validation.text(entry.subject_if_topic, "subject", SUBJECT_LENGTH),
        outside=bool(entry.outside),
        created_at=_time(entry.created_at, zone),
        source_time=_time(entry.source_time, zone),
        id=_id(entry.id) if entry.id else None,
        version=int(entry.version) if entry.version else None,
        history=[earlier(version) for version in entry.history],
        stamp=_stamp(entry.stamp, zone) if entry.stamp else {},
    )


def _stamp(said: Mapping[str, Any], zone: ZoneInfo) -> Fields:
    return {
        "change": said.get("change") if said.get("change") in Change.values else Change.EDITED,
        "reason": redact(said.get("reason") or "")[: validation.REASON_LENGTH],
        "by": " ".join(redact(said.get("by") or "").split())[: validation.NAME_LENGTH],
        "at": _time(said.get("at"), zone),
    }


def _id(written: str) -> str:
    try:
        return str(UUID(written))
    except ValueError:
        raise Invalid("Its id isn't one of Minutebook's. Remove the id to add it as new.") from None


def _time(written: str | None, zone: ZoneInfo) -> str | None:
    try:
        at = time_of(written)
    except ValueError:
        raise Invalid(f"“{str(written)[:40]}” isn't a time. Write it as 2026-03-01.") from None
    if at and not _EARLIEST <= at.year <= _LATEST:
        raise Invalid(f"The year must be from {_EARLIEST} to {_LATEST}.")
    return at.replace(tzinfo=at.tzinfo or zone).isoformat() if at else None


def _redacted(fields: Fields) -> Fields:
    return {
        name: redact(value) if isinstance(value, str) else value and redact_json(value)
        for name, value in fields.items()
    }


def _require_yes_or_no(fields: Mapping[str, Any], name: str) -> None:
    if not isinstance(fields.get(name), bool | None):
        raise Invalid(f"“{name}” must be true or false.")


def _status(fields: Fields) -> Fields:
    """What was withdrawn elsewhere has no batch here to put it back, so it counts as deleted."""
    if "status" not in fields:
        return {}
    status = validation.choice(fields.pop("status"), "status", Status)
    return {"status": Status.DELETED.value if status == Status.WITHDRAWN else status}


def _note(fields: Fields, entry: Entry, zone: ZoneInfo) -> Fields:
    extra = _status(fields)
    if "expires_at" in fields:
        extra["expires_at"] = _expiry(fields.pop("expires_at"), zone)
    extra |= _dates(fields, zone) | _provenance(fields)
    if "always_served" in fields:
        _require_yes_or_no(fields, "always_served")
        extra["always_served"] = bool(fields.pop("always_served"))
    if "earlier" in fields:
        extra["earlier"] = [_earlier(one, entry, zone) for one in fields.pop("earlier")]
        _require_timeline(extra)
    # Only a checkpoint makes a session summary, but an export holds them.
    kind_now = Kind.EPISODIC if entry.id and fields.get("kind") == Kind.EPISODIC else ""
    return note_writes.cleaned({"text": "", **_redacted(fields)}, kind_now=kind_now) | extra


def _dates(fields: Fields, zone: ZoneInfo) -> Fields:
    dates = {name: _date(fields.pop(name), zone) for name in DATES if name in fields}
    since, until = (time_of(dates.get(name)) for name in DATES)
    if since and until and until <= since:
        raise Invalid("It must end after it begins, and valid_until isn't after valid_from.")
    return dates


def _date(written: str | None, zone: ZoneInfo) -> str | None:
    """A date alone is midnight in UTC, as it is in the API."""
    at = time_of(_time(written, zone))
    if at and _is_a_day(str(written)):
        at = at.replace(tzinfo=UTC)
    return at.isoformat() if at else None


def _expiry(written: str | None, zone: ZoneInfo) -> str | None:
    """A date alone is the note's last day, as it is on the form."""
    at = time_of(_time(written, zone))
    if at and _is_a_day(str(written)):
        at = datetime.combine(at, time.max, zone)
    return at.isoformat() if at else None


def _is_a_day(written: str) -> bool:
    at = datetime.fromisoformat(written)
    return at.time() == time.min and not at.tzinfo


def _provenance(fields: Fields) -> Fields:
    said = {name: fields.pop(name) for name in PROVENANCE if name in fields}
    if "quote" in said:
        said["quote"] = validation.text(redact(said["quote"] or ""), "quote", QUOTE_LENGTH)
    if "message_id" in said:
        said["message_id"] = _message_id(said["message_id"])
    return said


def _message_id(written: str | None) -> str | None:
    try:
        return str(UUID(written)) if written else None
    except ValueError:
        raise Invalid(
            "A message's id isn't one of Minutebook's. Put it back, or remove it."
        ) from None


def _earlier(said: Fields, entry: Entry, zone: ZoneInfo) -> Fields:
    fields = {name: one for name, one in said.items() if name != "outside"}
    return _note(fields, entry, zone) | {"outside": bool(said["outside"])}


def _require_timeline(fields: Fields) -> None:
    """Refuse a value that no time would give, as it would be lost unseen."""
    if fields.get("status") == Status.SUPERSEDED and not fields.get("valid_until"):
        raise Invalid("A superseded note needs its valid_until.")
    if len(fields["earlier"]) > values.MOST:
        raise Invalid(f"A note has at most {values.MOST} earlier values.")
    starts = [time_of(one.get("valid_from")) for one in (*fields["earlier"], fields)]
    if not all(later and (not one or one < later) for one, later in pairwise(starts)):
        raise Invalid(
            "Each earlier value must begin before the next, and the last before the note's "
            "valid_from. Change the dates, or remove that value."
        )


def _document(fields: Fields, entry: Entry, zone: ZoneInfo) -> Fields:
    in_library = not entry.agent
    try:
        path = document_paths.checked(fields["path"], in_library=in_library)
    except Invalid:
        path = document_paths.checked(f"topics/{fields['path']}", in_library=in_library)
    if "text_splices" in fields and fields["text"] is None:
        return {"path": path, "text_splices": fields["text_splices"], **_status(fields)}
    text = _document_text(fields["text"])
    if len(text) > document_paths.longest(path, in_library=in_library) and not entry.id:
        path = document_paths.checked(
            path if "/" in path else f"topics/{path}", in_library=in_library
        )
    validation.text(text, "text", document_paths.DOCUMENT_LENGTH, required=not entry.id)
    return {"path": path, "text": text, **_status(fields)}


def _document_text(text: str) -> str:
    return redact(clean_json(text)).removeprefix("\ufeff")


def _transcript(fields: Fields, entry: Entry, zone: ZoneInfo) -> Fields:
    nowhere, now = Session(subject=entry.subject), datetime.now(zone)
    turns = []
    for number, said in enumerate(fields["messages"]):
        _require_yes_or_no(said, "outside")
        at = _time(said.get("at"), zone)
        message = messages.unsaved(nowhere, number, {**said, "at": time_of(at)}, now)
        kept = ("role", "content", "speaker", "tool", "outside", "external_id", "metadata")
        cited_as = {"id": _message_id(said["id"])} if entry.id and "id" in said else {}
        turns.append({name: getattr(message, name) for name in kept} | {"at": at} | cited_as)
    named = validation.text(fields.get("external_id"), "external_id", validation.NAME_LENGTH)
    work = redact(fields.get("work") or "")[: validation.QUERY_LENGTH]
    return {"external_id": named, "work": work, "messages": turns}


def _task(fields: Fields, entry: Entry, zone: ZoneInfo) -> Fields:
    _require_yes_or_no(fields, "from_outside")
    return tasks.cleaned({"title": "", **_redacted(fields)})


def _profile(fields: Fields, entry: Entry, zone: ZoneInfo) -> Fields:
    return profiles.cleaned(_redacted(fields), of_project=bool(entry.project))


def _source(fields: Fields, entry: Entry, zone: ZoneInfo) -> Fields:
    words = sources.cleaned(fields.get("title"), fields["text"], fields.get("url"))
    medium = validation.choice(fields.get("medium", Medium.TEXT), "medium", Medium)
    return words | {"medium": medium} | _status(fields)


def _action(fields: Fields, entry: Entry, zone: ZoneInfo) -> Fields:
    said = _redacted(fields)
    status = validation.choice(said.get("status", ActionStatus.PENDING), "status", ActionStatus)
    # A waiting one has no decision, whatever else the record says.
    decision = {} if status == ActionStatus.PENDING else said
    reason = decision.get("decision_reason")
    return recommending.cleaned(said) | {
        "status": status,
        "decided_at": _time(decision.get("decided_at"), zone),
        "decided_by_name": validation.name(decision.get("decided_by_name"), required=False),
        "decision_reason": validation.words(reason, "reason", validation.REASON_LENGTH),
    }


def _episode(fields: Fields, entry: Entry, zone: ZoneInfo) -> Fields:
    said = _redacted(fields)
    before = metrics.cleaned(said.get("metrics_before"), "metrics_before")
    after = metrics.cleaned(said.get("metrics_after"), "metrics_after")
    longest = validation.NAME_LENGTH + 1 + recommending.DESCRIPTION_LENGTH
    return {
        "action_id": _id(fields["action_id"]),
        "summary": validation.words(said.get("summary"), "summary", longest, required=True),
        "outcome": validation.words(said.get("outcome"), "outcome", validation.NOTE_LENGTH),
        "metrics_before": before,
        "metrics_after": metrics.named_as(after, before),
        "measured_at": _time(said.get("measured_at"), zone),
    }


def _link(fields: Fields, entry: Entry, zone: ZoneInfo) -> Fields:
    ends = {name: _id(fields[name]) for name in ("from_id", "to_id")}
    return {"kind": validation.choice(fields["kind"], "kind", LinkKind), **ends}


def _named(fields: Fields, entry: Entry, zone: ZoneInfo) -> Fields:
    slug = validation.slug(fields["slug"])
    return {"slug": slug, "name": validation.name(fields.get("name") or slug)}


def _agent(fields: Fields, entry: Entry, zone: ZoneInfo) -> Fields:
    return _named(fields, entry, zone) | {
        name: validation.words(redact(fields[name]), name, validation.REASON_LENGTH)
        for name in GUIDANCE
        if fields.get(name)
    }


def _project(fields: Fields, entry: Entry, zone: ZoneInfo) -> Fields:
    repository = repositories.cleaned(fields.get("repository"))
    return _named(fields, entry, zone) | {"repository": repository}


_CLEANERS: dict[str, Callable[[Fields, Entry, ZoneInfo], Fields]] = {
    EntryType.NOTE: _note,
    EntryType.DOCUMENT: _document,
    EntryType.TRANSCRIPT: _transcript,
    EntryType.TASK: _task,
    EntryType.PROFILE: _profile,
    EntryType.SOURCE: _source,
    EntryType.ACTION: _action,
    EntryType.EPISODE: _episode,
    EntryType.LINK: _link,
    EntryType.AGENT: _agent,
    EntryType.PROJECT: _project,
}
