"""One note: what it says, where it came from, and its history."""

import json
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.http import HttpResponse
from django.utils.timezone import localtime

from governance.access import lookups, oversight_lookups, review_lookups, verbs
from governance.access.roles import Can
from governance.admin.core import histories, items, readers
from governance.admin.core.visit import Visit, page
from governance.admin.items import lesson_effect, note_values, removal_choices
from governance.admin.review import rule_list
from governance.models import Batch
from governance.templatetags.minutebook import day
from memory.models import Link, LinkKind, Note, Origin, Status
from memory.search.similar import similar_notes
from memory.versions import Version

_SEEN_FROM_TARGET = {
    LinkKind.DERIVED_FROM: "Source of",
    LinkKind.SUPERSEDES: "Replaced by",
    LinkKind.CONTRADICTS: "Contradicted by",
    LinkKind.SUPPORTS: "Supported by",
    LinkKind.TRIGGERED_BY: "Triggered",
}


@page(Can.READ)
def note(visit: Visit, id: UUID) -> HttpResponse:
    shown = lookups.note(visit.actor, id)
    similar = similar_notes(shown.scope, shown.text, but=shown.id) if shown.served else []
    earlier = shown.history.exclude(fingerprint=shown.fingerprint).order_by("-version")
    return visit.render(
        "items/note.html",
        tab="note",
        was=earlier.first() if shown.key else None,
        value=note_values.latest(visit.actor, shown),
        earlier_values=note_values.before(visit.actor, shown),
        links=_links(visit, shown),
        came_from=_came_from(visit, shown),
        similar=lookups.notes(visit.actor).filter(id__in=similar),
        feedback=lookups.feedback(visit.actor).filter(lesson=shown),
        readers=readers.of(visit.actor, [shown.id], listed=False),
        effect=lesson_effect.of_lesson(visit.actor, shown),
        batch=_holding_batch(visit, shown),
        rule=_rule_to_check(visit, shown),
        removal=removal_choices.first_page(visit.actor, shown),
        may_always_serve=shown.served and verbs.may_decide_lessons(visit.actor, shown.agent),
        useful=shown.useful_reports.count(),
        **about(visit, shown),
    )


@page(Can.READ)
def history(visit: Visit, id: UUID) -> HttpResponse:
    shown = lookups.note(visit.actor, id)
    listed = histories.page(visit, shown, shown.history.select_related("project"), wording)
    return visit.render("items/history.html", tab="history", **listed, **about(visit, shown))


def about(visit: Visit, note: Note) -> dict[str, Any]:
    """What the heading and tabs of a note's pages need."""
    return {
        "nav": "agents" if note.agent else "company_memory",
        "note": note,
        "may_edit": verbs.may_edit(visit.actor, note),
    }


def _rule_to_check(visit: Visit, note: Note) -> rule_list.Rule | None:
    """Return the note as a rule, if this person may check it. A dismissed one counts."""
    if not (note.agent and verbs.may_check_rules(visit.actor, note.agent)):
        return None
    if not review_lookups.unchecked_rules(visit.actor).filter(id=note.id).exists():
        return None
    return rule_list.described(visit.actor, [note])[0]


def _came_from(visit: Visit, note: Note) -> Any:
    if note.origin_id and note.origin in (Origin.SOURCE, Origin.IMPORT):
        return items.by_id(visit.actor, [note.origin_id]).get(note.origin_id)
    return None


def _holding_batch(visit: Visit, note: Note) -> Batch | None:
    if note.status != Status.WITHDRAWN or not visit.actor.can(Can.OVERSEE):
        return None
    return (
        oversight_lookups.batches(visit.actor)
        .filter(items__item_id=note.id, put_back_at=None)
        .first()
    )


def wording(version: Version) -> dict[str, str]:
    return {
        "Kind": version.get_kind_display(),
        "Trust": version.get_trust_display(),
        "Status": version.get_status_display(),
        "Always served": "Yes" if version.always_served else "",
        "Key": version.key,
        "Summary": version.summary,
        "Tags": ", ".join(version.tags),
        "Entities": ", ".join(version.entities),
        "Metadata": json.dumps(version.metadata, ensure_ascii=False) if version.metadata else "",
        "Importance": f"{version.importance:.0%}",
        "Confidence": f"{version.confidence:.0%}",
        "Valid from": day(version.valid_from) if version.valid_from else "",
        "Valid until": day(version.valid_until) if version.valid_until else "",
        "Expiry": f"{localtime(version.expires_at):%Y-%m-%d %H:%M}" if version.expires_at else "",
        "Project": version.project.name if version.project else "",
    }


def _links(visit: Visit, note: Note) -> list[dict[str, Any]]:
    links = list(
        Link.objects.filter(Q(from_id=note.id) | Q(to_id=note.id)).order_by("created_at")[:100]
    )
    others = items.by_id(visit.actor, [end for link in links for end in (link.from_id, link.to_id)])
    return [
        {"label": link.get_kind_display().capitalize(), "item": others.get(link.to_id)}
        if link.from_id == note.id
        else {"label": _SEEN_FROM_TARGET[LinkKind(link.kind)], "item": others.get(link.from_id)}
        for link in links
        # The page names that one as its origin.
        if not (link.to_id == note.origin_id and note.origin in (Origin.SOURCE, Origin.IMPORT))
    ]
