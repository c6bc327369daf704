"""Copies of what is held, for people who are entitled to one."""

from collections import defaultdict
from typing import Any

from django.utils import timezone

from governance import audit
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions import erasing
from governance.models import Feedback, Proposal
from memory.models import Note, OutsideReport, Receipt, Session
from memory.versions import all_versions

_WORDS = ("text", "kind", "key", "summary", "tags", "entities", "metadata", "trust", "status")
_VERSION = ("version", *_WORDS, "change", "change_reason", "changed_by_name", "updated_at")
_NOTE = ("version", *_WORDS, "origin", "importance", "confidence", "expires_at", "author_name")
_SESSION = ("work", "task_ref", "job", "external_id", "trust", "outside_since", "ended_at")
_FEEDBACK = ("event", "text", "task_ref", "session", "author_name")
_PROPOSAL = ("type", "text", "tags", "status", "decline_reason", "session", "note", "author_name")


def subject(*, actor: Actor, subject: str) -> dict[str, Any]:
    """All that is held on a subject: whatever erasing them would remove or offer to."""
    plan = erasing.preview_subject(actor=actor, subject=subject)
    actor.require_confirmed()
    ids = plan.certain
    reports = OutsideReport.objects.filter(session__in=ids["session"]).order_by("at")
    receipts = Receipt.objects.filter(session__in=ids["session"]).order_by("created_at")
    exported = {
        "subject": subject,
        "company": actor.company.slug,
        "exported_at": timezone.now(),
        "notes": _notes(ids["note"]),
        "derived_notes": _notes({related.item.id for related in plan.related}),
        "sessions": _rows(Session, ids["session"], _SESSION),
        "outside_content_reports": list(reports.values("session", "description", "at")),
        "receipts": list(
            receipts.values("session", "reading", "item_ids", "versions", "created_at")
        ),
        "feedback": _rows(Feedback, ids["feedback"], _FEEDBACK),
        "proposals": _rows(Proposal, ids["proposal"], _PROPOSAL),
    }
    audit.record(actor, "subject.exported", actor.company)
    return exported


def begin_audit_export(*, actor: Actor) -> None:
    actor.require(Can.OVERSEE)
    actor.require_confirmed()
    audit.record(actor, "audit_log.exported", actor.company)


def _notes(ids: set[Any]) -> list[dict[str, Any]]:
    history = defaultdict(list)
    for version in all_versions().filter(id__in=ids).order_by("version").values("id", *_VERSION):
        history[version.pop("id")].append(version)
    return [note | {"history": history[note["id"]]} for note in _rows(Note, ids, _NOTE)]


def _rows(model: Any, ids: set[Any], fields: tuple[str, ...]) -> list[dict[str, Any]]:
    found = model.objects.filter(id__in=ids).order_by("created_at", "id")
    rows = list(found.values("id", "agent__slug", "project__slug", *fields, "created_at"))
    for row in rows:
        row["agent"], row["project"] = row.pop("agent__slug"), row.pop("project__slug")
    return rows
