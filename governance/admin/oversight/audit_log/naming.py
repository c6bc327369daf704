"""Names for the ids in audit events.

They are looked up when the log is read. It can't be erased, so it stores no item's words.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.urls import reverse
from django.utils.text import Truncator

from governance.access import lookups, oversight_lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.admin.core import items
from governance.models import ApiKey, AuditEvent, Membership
from memory.models import Kind, Note, Task, User
from memory.versions import all_versions

_QUOTED_LENGTH = 80
# What to call a target that is gone, or that the reader may not see, where its type won't do.
_UNNAMED = {
    "apikey": "a key",
    "invitation": "someone",
    "user": "someone",
}
_NOUNS = {
    "subject": "customer",
    "episode": "outcome",
    "apikey": "key",
    "batch": "withdrawal",
    "chatbot": "bot",
    "chatcode": "code",
    "chatlink": "chat account",
    "membership": "person",
    "signon": "sign-on",
    "user": "person",
}


class Part(NamedTuple):
    """A stretch of a sentence, and the page that it leads to."""

    text: str
    link: str | None = None


def noun(type_name: str) -> str:
    return _NOUNS.get(type_name, type_name)


def unnamed(type_name: str) -> Part:
    article = "an" if noun(type_name).startswith(tuple("aeiou")) else "a"
    return Part(_UNNAMED.get(type_name, f"{article} {noun(type_name)}"))


def of_people_and_settings(actor: Actor, ids: Collection[UUID]) -> dict[UUID, Part]:
    """Name all that holds no remembered words. The ids come from the company's own log."""
    company = actor.company
    names = {company.id: Part(company.name)}
    for agent in lookups.agents(actor).filter(id__in=ids):
        names[agent.id] = Part(f"the agent {agent}", reverse("admin:agent", args=[agent.slug]))
    for project in lookups.projects(actor).filter(id__in=ids):
        page = reverse("admin:project_profile", args=[project.slug])
        names[project.id] = Part(f"the project {project}", page)
    for batch_id in (
        oversight_lookups.batches(actor).filter(id__in=ids).values_list("id", flat=True)
    ):
        names[batch_id] = Part("a withdrawal", reverse("admin:batch", args=[batch_id]))
    for key in ApiKey.objects.filter(company=company, id__in=ids).select_related("agent", "user"):
        page = reverse("admin:audit_log", query={"key": key.prefix})
        names[key.id] = Part(f"the key {key.prefix}… for {key.holder}", page)
    return names | _people(actor, ids)


class ItemNames:
    """Names memory's items by their words, as far as the reader may see them."""

    def __init__(self, actor: Actor, ids: Collection[UUID]) -> None:
        self._found = items.by_id(actor, ids)
        self._wordings: dict[UUID, list[tuple[datetime, str]]] = defaultdict(list)
        for model, column in ((Note, "text"), (Task, "title")):
            theirs = [one.id for one in self._found.values() if type(one) is model]
            versions = all_versions(model).filter(id__in=theirs).order_by("version")
            for id_, at, words in versions.values_list("id", "updated_at", column):
                self._wordings[id_].append((at, words))

    def at(self, time: datetime, ids: Iterable[UUID]) -> dict[UUID, Part]:
        """Name these by the words that they had then, as nobody approved later ones."""
        names = {}
        for item in filter(None, map(self._found.get, ids)):
            then = [words for at, words in self._wordings[item.id] if at <= time]
            names[item.id] = Part(_title(item, *then[-1:]), items.address(item))
        return names


def _people(actor: Actor, ids: Collection[UUID]) -> dict[UUID, Part]:
    """Name people, leavers included, and whom each invitation was for."""
    accepted = AuditEvent.objects.filter(company=actor.company, action="person.added").filter(
        details__invitation__in=[str(id_) for id_ in ids]
    )
    joined = dict(accepted.values_list("details__invitation", "target_id"))
    members = Membership.objects.filter(company=actor.company, user__in=[*ids, *joined.values()])
    pages = {
        user: reverse("admin:person", args=[id_]) for id_, user in members.values_list("id", "user")
    }
    if not actor.can(Can.MANAGE_COMPANY):
        pages = {}
    users = User.objects.filter(id__in=[*ids, *joined.values()])
    names = {user.id: Part(str(user), pages.get(user.id)) for user in users}
    names |= {UUID(invitation): names[user] for invitation, user in joined.items()}
    waiting = actor.company.invitations.filter(id__in=ids)
    return names | {invitation.id: Part(invitation.email) for invitation in waiting}


def _title(item: Any, words: str = "") -> str:
    match item.type_name:
        case "note":
            kind = "lesson" if item.kind == Kind.LESSON else "note"
            return f"the {kind if item.agent_id else 'company note'} {_quoted(words or item.text)}"
        case "document":
            return f"the document {item.path}"
        case "paragraph":
            return f"a paragraph of {item.document.path}"
        case "profile":
            return f"the profile of {item.project or 'the company'}"
        case "session":
            return f"a session of {item.agent}"
        case "proposal" if item.is_patch:
            return f"a proposed change to {item.path}"
        case "proposal":
            return f"the {'lesson draft' if item.is_lesson else 'proposal'} {_quoted(item.text)}"
        case "import":
            return f"the import {_quoted(item.name)}"
        case "task" | "action" | "episode" | "source":
            return f"the {noun(item.type_name)} {_quoted(words or item.title)}"
        case other:
            return unnamed(other).text


def _quoted(text: str) -> str:
    return f"“{Truncator(' '.join(text.split())).chars(_QUOTED_LENGTH)}”"
