"""What a reader makes of a file to import: one entry for each record, good or bad.

An entry only says what the file says. `actions.importing` checks it, redacts it and sets its trust.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from django.db.models import TextChoices

from governance.lib.validation import LABEL_LENGTH

# When a note holds.
DATES = ("valid_from", "valid_until")
# What an archive says of a note and no file can edit.
PROVENANCE = ("past_versions", "quote", "message_id")
# What an agent's passes are told.
GUIDANCE = ("look_for", "never_keep")
MAY_BE_A_TOPIC = "It is kept for one customer. If that name is a topic, make it a tag."


class EntryType(TextChoices):
    """With the `fields` that each takes."""

    # text, and any of: kind, key, summary, tags, entities, metadata, importance, confidence,
    # expires_at, valid_from, valid_until, status. An archive adds quote, message_id, and
    # past_versions as places in `history`, from 1. A Markdown export adds earlier: a list, each
    # with text, kind, summary, valid_from, valid_until and outside.
    NOTE = "note"
    # path, text, and perhaps status. A path that an agent can't have is moved under `topics/`.
    DOCUMENT = "document"
    # external_id, work, and messages, each as `POST sessions/{id}/messages` takes one, and
    # perhaps with the `id` that notes cite it by.
    TRANSCRIPT = "transcript"
    # title, and any of: description, done_when, progress, status, priority, from_outside.
    TASK = "task"
    # Any of a profile's fields.
    PROFILE = "profile"
    # text, and any of: title, medium, url.
    SOURCE = "source"
    # title, and any of: description, priority, metrics_before, status, decided_at,
    # decided_by_name, decision_reason.
    ACTION = "action"
    # action_id, which is an earlier entry's `id`, and summary. Any of: outcome, metrics_before,
    # metrics_after, measured_at.
    EPISODE = "episode"
    # kind, from_id, to_id. The two ends are the `id`s of earlier entries.
    LINK = "link"
    # slug, name. Each is added if the company lacks it. An agent may have look_for and never_keep.
    AGENT = "agent"
    PROJECT = "project"
    # These two have no fields, and say why in `remark`.
    SKIPPED = "skipped"
    BAD = "bad"


@dataclass(frozen=True)
class Entry:
    """All values are JSON's. A time is ISO 8601, and with no offset is in the company's zone."""

    type: EntryType
    # Where a person would find it, such as "notes.csv, line 4".
    place: str
    fields: dict[str, Any] = field(default_factory=dict)
    # Slugs. An empty `agent` is the company, and None is whoever the import is for.
    agent: str | None = None
    project: str = ""
    subject: str = ""
    # Whose it was in the other system. It counts if the import is for no one agent.
    agent_elsewhere: str = ""
    # Set if the subject may be a topic and no customer: the subject that it would then have.
    subject_if_topic: str | None = None
    # The file says that these are a stranger's words. It can't say anything better of them.
    outside: bool = False
    created_at: str | None = None
    # The UUID that another system keeps for a memory whatever its words become, and when it last
    # changed there.
    source_id: str | None = None
    source_time: str | None = None
    # Only Minutebook's own exports have these three.
    id: str | None = None
    version: int | None = None
    # The versions before this one, oldest first. Each has `fields` and `outside`, as an entry has,
    # and `change`, `reason`, `by` and `at`. `stamp` has those four for the present version.
    history: list[dict[str, Any]] = field(default_factory=list)
    stamp: dict[str, Any] = field(default_factory=dict)
    # For the report, which outlives erasing. So it quotes no more than a short, faulty value.
    remark: str = ""
    # No reader sets these, but the comparison with the file's last edition. The first is the note
    # that this rewords. The second is for what seems to have left a file that may be another.
    replaces: str | None = None
    doubtful: bool = False


@dataclass(frozen=True)
class Contents:
    # As a person would name it, such as "mem0 export".
    format: str
    # Lazy, so that a large file is never held whole.
    entries: Iterator[Entry]


def with_tag(fields: dict[str, Any], topic: str) -> dict[str, Any]:
    """Return a note's fields with one more tag. A topic that is too long for one is metadata."""
    if len(topic) > LABEL_LENGTH:
        return fields | {"metadata": fields.get("metadata", {}) | {"subject": topic}}
    return fields | {"tags": [*dict.fromkeys([*fields.get("tags", []), topic])]}
