"""Every view and action gets its rows from here, already narrowed to what the actor may see."""

from collections.abc import Callable
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Exists, Model, OuterRef, Q, QuerySet
from django.utils import timezone

from governance.access.actor import Actor
from governance.access.roles import Can
from governance.errors import Forbidden, Invalid, NotFound
from governance.lib import validation
from governance.models import (
    Feedback,
    Import,
    Proposal,
    ProposalType,
    Reflection,
    Signal,
)
from memory import item_types, values
from memory.models import (
    Action,
    Agent,
    Document,
    Episode,
    Message,
    Note,
    Passage,
    Profile,
    Project,
    Session,
    Source,
    Status,
    Task,
)
from memory.models.base import SUBJECT_LENGTH
from memory.scope import Scope
from memory.search.filters import Filters

M = TypeVar("M", bound=Model)


def one(rows: QuerySet[M], what: str, *, field: str | None = None, **match: object) -> M:
    for row in rows.filter(**match)[:1]:
        return row
    raise NotFound(what, field=field)


def agents(actor: Actor) -> QuerySet[Agent]:
    return Agent.objects.filter(company=actor.company).select_related("manager")


def readable_agents(actor: Actor) -> QuerySet[Agent]:
    actor.require(Can.READ)
    return agents(actor).filter(id=actor.agent.id) if actor.agent else agents(actor)


def portal_agents(actor: Actor) -> QuerySet[Agent]:
    return agents(actor).filter(in_portal=True)


def agent(actor: Actor, slug: str, *, field: str = "agent") -> Agent:
    if actor.agent and actor.agent.slug == slug:
        return actor.agent
    return one(agents(actor), "agent", field=field, slug=slug)


def projects(actor: Actor) -> QuerySet[Project]:
    return Project.objects.filter(company=actor.company)


def project(actor: Actor, slug: str) -> Project:
    return one(projects(actor), "project", field="project", slug=slug)


def scope(
    actor: Actor,
    *,
    agent_slug: str | None = None,
    project_slug: str | None = None,
    subject: str | None = None,
) -> Scope:
    """The scope of one call. A session decides it, and no field of the call can widen it."""
    agent_id = actor.agent.id if actor.agent else None
    if agent_slug and actor.agent and agent_slug != actor.agent.slug:
        raise NotFound("agent", field="agent")
    if agent_slug and not actor.agent:
        agent_id = agent(actor, agent_slug).id
    project_id = project(actor, project_slug).id if project_slug else None
    subject = validation.text(subject, "subject", SUBJECT_LENGTH)
    if not actor.session:
        return Scope(actor.company.id, agent_id, project_id, subject)
    for field, named, of_session in (
        ("project", project_id, actor.session.project_id),
        ("subject", subject, actor.session.subject),
    ):
        if named and named != of_session:
            raise Invalid(
                f"A call takes its session's {field}. Open a session for this {field} instead.",
                field=field,
            )
    return actor.session.scope


def notes(actor: Actor, within: Scope | None = None) -> QuerySet[Note]:
    """People see all of the company's notes. An agent sees those served in its scope."""
    actor.require(Can.READ, Can.SAVE_OWN_MEMORY, Can.PROPOSE, Can.DECIDE_MANAGED_LESSONS)
    rows = Note.objects.select_related("agent", "project")
    if not actor.agent:
        return rows.filter(company=actor.company)
    return (within or reach(actor)).narrow(rows.served())


def notes_that_hold(
    actor: Actor, within: Scope, filters: Filters, *, of_company: bool
) -> QuerySet[Note]:
    """Return the notes with a value that holds at the filters' time, which `values.at` gives."""
    actor.require(Can.READ)
    rows = Note.objects.select_related("agent", "project").filter(company=actor.company)
    rows = rows.filter(agent__isnull=of_company)
    owner_id = None if of_company else within.agent_id
    return values.held(within.narrow_to_owner(rows, owner_id) if actor.agent else rows, filters)


def reach(actor: Actor, subject: str | None = None) -> Scope:
    """Where an agent may pick a note by id: its session's scope, or else any project."""
    own = scope(actor, subject=subject)
    if actor.session:
        return own
    return Scope(own.company_id, own.agent_id, subject=own.subject, any_project=True)


def note(actor: Actor, note_id: UUID, *, subject: str | None = None, field: str = "") -> Note:
    rows = notes(actor, reach(actor, subject) if actor.agent else None)
    return one(rows, "note", field=field or None, id=note_id)


def documents(actor: Actor, within: Scope | None = None) -> QuerySet[Document]:
    """As for notes. An agent's scope takes in the library."""
    actor.require(Can.READ, Can.SAVE_OWN_MEMORY, Can.PROPOSE, Can.DECIDE_MANAGED_LESSONS)
    rows = Document.objects.select_related("agent", "project")
    if not actor.agent:
        return rows.filter(company=actor.company)
    return (within or reach(actor)).narrow(rows.filter(status=Status.ACTIVE))


def document(actor: Actor, document_id: UUID, *, subject: str | None = None) -> Document:
    rows = documents(actor, reach(actor, subject) if actor.agent else None)
    return one(rows, "document", id=document_id)


def tasks(actor: Actor, within: Scope | None = None) -> QuerySet[Task]:
    actor.require(Can.READ, Can.SAVE_OWN_MEMORY, Can.PROPOSE, Can.DECIDE_MANAGED_LESSONS)
    rows = Task.objects.select_related("agent", "project")
    if not actor.agent:
        return rows.filter(company=actor.company)
    return (within or reach(actor)).narrow(rows.filter(withdrawn=False))


def task(actor: Actor, task_id: UUID, *, subject: str | None = None, field: str = "") -> Task:
    rows = tasks(actor, reach(actor, subject) if actor.agent else None)
    return one(rows, "task", field=field or None, id=task_id)


def profiles(actor: Actor) -> QuerySet[Profile]:
    actor.require(Can.READ)
    return Profile.objects.filter(company=actor.company).select_related("project")


def sources(actor: Actor, within: Scope | None = None) -> QuerySet[Source]:
    """As for notes. One who reads no memory, such as an app, finds only those that they added."""
    actor.require(Can.READ, Can.SEND_SOURCES)
    rows = Source.objects.select_related("agent", "project", "distilling__job").defer("text")
    if not actor.can(Can.READ):
        rows = rows.filter(author_id=actor.id)
    if not actor.agent:
        return rows.filter(company=actor.company)
    return (within or reach(actor)).narrow(rows.filter(status=Status.ACTIVE))


def source(actor: Actor, source_id: UUID, *, subject: str | None = None) -> Source:
    rows = sources(actor, reach(actor, subject) if actor.agent else None)
    return one(rows, "source", id=source_id)


def actions(actor: Actor, within: Scope | None = None) -> QuerySet[Action]:
    return _outcomes(actor, Action.objects.select_related("agent", "project", "episode"), within)


def episodes(actor: Actor, within: Scope | None = None) -> QuerySet[Episode]:
    return _outcomes(actor, Episode.objects.select_related("agent", "project"), within)


def _outcomes(actor: Actor, rows: QuerySet[M], within: Scope | None) -> QuerySet[M]:
    actor.require(Can.READ, Can.DECIDE_MANAGED_LESSONS)
    if not actor.agent:
        return rows.filter(company=actor.company)
    return (within or reach(actor)).narrow(rows.filter(agent=actor.agent, withdrawn=False))


def reflections(actor: Actor) -> QuerySet[Reflection]:
    actor.require(Can.READ, Can.MANAGE_AGENTS)
    if actor.agent:
        raise Forbidden("Only people read reflections. An agent gets their notes.")
    rows = Reflection.objects.filter(company=actor.company)
    return rows.select_related("agent", "project", "job").prefetch_related("conclusions")


def signals(actor: Actor) -> QuerySet[Signal]:
    """Return the company's signals. They hold an agent's or an app's words, so no agent may."""
    actor.require(Can.READ_ALL_FEEDBACK)
    return Signal.objects.filter(company=actor.company).select_related("project")


def open_signals(actor: Actor) -> QuerySet[Signal]:
    if not actor.can(Can.READ_ALL_FEEDBACK):
        return Signal.objects.none()
    return signals(actor).filter(settled_at=None)


def imports(actor: Actor) -> QuerySet[Import]:
    actor.require(Can.IMPORT, Can.OVERSEE)
    return Import.objects.filter(company=actor.company).select_related("company", "agent", "job")


def messages(actor: Actor) -> QuerySet[Message]:
    """An agent's own, within its session's scope. For people, those that their role opens."""
    actor.require(Can.READ)
    rows = Message.objects.filter(company=actor.company, session__company=actor.company)
    rows = rows.select_related("agent", "project")
    if actor.agent:
        rows = rows.filter(agent=actor.agent, session__withdrawn=False)
        return actor.session.scope.narrow(rows) if actor.session else rows
    readable = transcript_owners(actor)
    return rows if readable is None else rows.filter(agent__in=readable)


def notes_and_messages_indexed(actor: Actor) -> QuerySet[Passage]:
    """Return the passages of the notes and messages that a person may read, past values too."""
    actor.require(Can.READ)
    if actor.agent:
        raise Forbidden("An agent finds passages only by searching.")
    readable, owners = sessions(actor).filter(id=OuterRef("session_id")), transcript_owners(actor)
    said = Exists(readable if owners is None else readable.filter(agent__in=owners))
    rows = Passage.objects.filter(Q(item_type="note") | said, company=actor.company)
    return rows.exclude(expires_at__lte=timezone.now())


def transcript_owners(actor: Actor) -> list[UUID] | None:
    """The agents whose transcripts a person may read, or None for all."""
    if actor.can(Can.OVERSEE):
        return None
    managed = agents(actor).filter(manager=actor.id).values_list("id", flat=True)
    return list(managed) if actor.can(Can.READ_MANAGED_FEEDBACK) else []


def sessions(actor: Actor) -> QuerySet[Session]:
    rows = Session.objects.filter(company=actor.company).select_related("agent", "project")
    if not actor.agent:
        actor.require(Can.READ)
        return rows
    rows = rows.filter(agent=actor.agent)
    return rows.filter(subject=actor.session.subject) if actor.session else rows


def session(actor: Actor, session_id: UUID) -> Session:
    return one(sessions(actor), "session", id=session_id)


def session_to_read(actor: Actor, session_id: UUID, subject: str | None = None) -> Session:
    """An agent reads the transcripts that it could find by search, as it does notes."""
    actor.require(Can.READ)
    if not actor.agent:
        return session(actor, session_id)
    own = Session.objects.filter(agent=actor.agent, withdrawn=False).select_related("agent")
    return one(reach(actor, subject).narrow(own), "session", id=session_id)


def of_type(actor: Actor, name: str) -> QuerySet[Any]:
    """Return what a person may see of one type of item, or of what else can be taken back."""
    if own_way := _OF_TYPE.get(name):
        return own_way(actor)
    actor.require(Can.READ)
    if actor.agent:
        raise Forbidden(f"An agent finds a {name} only by searching.")
    rows: QuerySet[Any] = item_types.ALL[name].model.objects.filter(company=actor.company)
    return rows.select_related("agent", "project")


def linkable(
    actor: Actor, item_id: UUID, *, subject: str | None = None, field: str
) -> Note | Document | Task | Source | Episode | Session:
    within = reach(actor, subject) if actor.agent else None
    for rows in (notes(actor, within), documents(actor, within), tasks(actor, within)):
        if found := rows.filter(id=item_id).first():
            return found
    for more in (sources, episodes) if actor.can(Can.READ) else ():
        if read := more(actor, within).filter(id=item_id).first():
            return read
    return one(sessions(actor), "item", field=field, id=item_id)


def proposals(actor: Actor) -> QuerySet[Proposal]:
    """Return the proposals that the actor could decide.

    A proposer never learns the decision here.
    """
    rows = _all_proposals(actor)
    if actor.can(Can.READ_ALL_FEEDBACK):
        return rows
    if actor.can(Can.READ_MANAGED_FEEDBACK):
        return rows.filter(type=ProposalType.LESSON, agent__manager=actor.id)
    return rows.none()


def proposals_by(actor: Actor) -> QuerySet[Proposal]:
    """Return what a person proposed, with its decision. No agent gets any, even on a lent key.

    A lesson drafted from their feedback isn't among them: the feedback says what became of it.
    """
    theirs = _all_proposals(actor).filter(author_id=actor.id).exclude(type=ProposalType.LESSON)
    return theirs if actor.answers_as_person and actor.can(Can.READ) else theirs.none()


def _all_proposals(actor: Actor) -> QuerySet[Proposal]:
    return Proposal.objects.filter(company=actor.company).select_related(
        "agent", "project", "target__agent", "document__agent", "assignee"
    )


def feedback(actor: Actor) -> QuerySet[Feedback]:
    rows = Feedback.objects.filter(company=actor.company).select_related(
        "agent", "project", "job", "proposal", "earlier_draft"
    )
    if actor.can(Can.READ_ALL_FEEDBACK):
        return rows
    visible = Q(author_id=actor.id)
    if actor.can(Can.READ_MANAGED_FEEDBACK):
        visible |= Q(agent__manager=actor.id)
    return rows.filter(visible)


_OF_TYPE: dict[str, Callable[[Actor], QuerySet[Any]]] = {
    "note": notes,
    "document": documents,
    "task": tasks,
    "profile": profiles,
    "source": sources,
    "action": actions,
    "episode": episodes,
    "message": messages,
    "session": sessions,
    "proposal": proposals,
    "feedback": feedback,
    "import": imports,
    "reflection": reflections,
}
