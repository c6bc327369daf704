"""The pages of a document's, a task's or a profile's history."""

from collections.abc import Callable
from itertools import zip_longest
from typing import Any

from django.db.models import QuerySet

from governance.admin.core import sign_offs
from governance.admin.core.visit import Visit
from memory.versions import Kept, Version, apply_late_marks

# Each version costs a diff, and a document can be long.
VERSIONS_A_PAGE = 10

# What a version says, by the label that pages give each part.
Wording = Callable[[Any], dict[str, str]]


def page(
    visit: Visit,
    item: Kept,
    history: QuerySet[Version],
    wording: Wording,
    update_trust: Callable[[list[Version]], None] = apply_late_marks,
) -> dict[str, Any]:
    every = history.order_by("-version")
    part = visit.numbered(every, VERSIONS_A_PAGE)
    # One more than the page, to compare its oldest version with.
    versions = list(every[max(part.start_index() - 1, 0) : part.end_index() + 1])
    update_trust(versions)
    signed = sign_offs.of(visit.actor, item)
    steps = [
        {
            "version": version,
            "caption": sign_offs.caption(version, signed),
            "before": before,
            "changes": changes(before, version, wording),
        }
        for version, before in zip_longest(versions, versions[1:])
    ]
    return {"steps": steps[:VERSIONS_A_PAGE]}


def changes(before: Any, after: Any, wording: Wording) -> list[tuple[str, str, str]]:
    """The label, old words and new words of each part that differs."""
    old, new = wording(before) if before else {}, wording(after)
    return [(name, old.get(name, ""), new[name]) for name in new if old.get(name, "") != new[name]]
