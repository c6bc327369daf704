"""Items of any type: finding them by id, and the page that shows each."""

from collections.abc import Collection, Mapping
from typing import Any
from uuid import UUID

from django.template.defaultfilters import pluralize
from django.urls import reverse

from governance.access import lookups
from governance.access.actor import Actor
from governance.models import Import
from memory import item_types
from memory.models import Paragraph

# A page that could list any number of items shows this many, and counts the rest.
MOST_LISTED = 200
# In the order that they are counted in.
_FIRST = ("note", "session", "message", "document", "task", "action", "episode")
_COUNTED = dict.fromkeys([*_FIRST, *item_types.ALL, "signal", "feedback", "proposal"])
# The pages that list each type: an agent's, and else the company's.
_LISTS = {
    "note": ("agent", "company_memory"),
    "document": ("agent_documents", "library"),
    "task": ("agent_tasks", ""),
    "session": ("agent_sessions", ""),
    "feedback": ("agent_feedback", ""),
    "source": ("", "sources"),
    **dict.fromkeys(("action", "episode"), ("", "decision_log")),
}
_NOUNS = {
    "feedback": "piece of feedback,pieces of feedback",
    "proposal": "proposal or lesson draft,proposals or lesson drafts",
    "auditfinding": "finding of an audit,findings of audits",
}


def by_id(actor: Actor, ids: Collection[UUID]) -> dict[UUID, Any]:
    """Return the items with these ids that the actor may see, in one query a type."""
    paragraphs = Paragraph.objects.filter(company=actor.company).select_related("document__agent")
    paged = [name for name, of in item_types.ALL.items() if of.address]
    every_type = [
        lookups.of_type(actor, name) for name in (*paged, "session", "proposal", "reflection")
    ]
    every_type += [paragraphs, Import.objects.filter(company=actor.company)]
    return {row.id: row for rows in every_type for row in rows.filter(id__in=ids)}


def counted(counts: Mapping[str, int]) -> list[str]:
    """Return "2 notes" and the like, for each type that there are any of."""
    return [count_of(name, counts[name]) for name in _COUNTED if counts.get(name)]


def count_of(type_name: str, count: int) -> str:
    return f"{count:,} {pluralize(count, _NOUNS.get(type_name, f'{type_name},{type_name}s'))}"


def noun(type_name: str) -> str:
    """Return what pages call a type of item."""
    return "outcome" if type_name == "episode" else type_name


def type_of(item: Any) -> str:
    """A version goes by the type of the item that it is a version of."""
    return str(getattr(item, "instance_type", item)._meta.model_name)


def address(item: Any) -> str:
    match type_of(item):
        case "paragraph":
            return reverse("admin:document", args=[item.document_id])
        case "message":
            return reverse("admin:transcript", args=[item.session_id], query={"around": item.id})
        case "profile" if item.project_id:
            return reverse("admin:project_profile", args=[item.project.slug])
        case "profile":
            return reverse("admin:profile")
        case "feedback":
            return reverse("admin:agent_feedback", args=[item.agent.slug])
        case "proposal":
            return reverse("admin:review", args=[item.id])
        case name if name in item_types.ALL:
            return f"{reverse('admin:index')}{item_types.ALL[name].address}/{item.id}/"
        case name:
            return reverse(f"admin:{name}", args=[item.id])


def find(actor: Actor, type_name: str, id: UUID) -> Any:
    return lookups.one(lookups.of_type(actor, type_name), type_name, id=id)


def listed_on(item: Any) -> str:
    """Return the page that lists the item, which is where to go once it has been erased."""
    of_agent, otherwise = _LISTS.get(item.type_name, ("", "index"))
    if item.type_name == "profile":
        return address(item)
    if of_agent and item.agent:
        return reverse(f"admin:{of_agent}", args=[item.agent.slug])
    return reverse(f"admin:{otherwise}")
