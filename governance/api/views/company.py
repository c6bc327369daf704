"""Agents, projects, and the state of the key and its company."""

from django.db.models import Count, Q
from django.utils import timezone
from rest_framework import serializers as s
from rest_framework.response import Response

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.company import agents, companies
from governance.api.base import Call, Paging, Route, list_of, route, shown
from governance.api.fields import OPTIONAL, Input, Output, Text
from governance.api.serializers.company import AgentSerializer, ProjectSerializer
from governance.models import Job, JobState, Takedown, TakedownKind
from governance.models.job import STUCK
from memory.models import ReadsOutside
from memory.search import embedders, pending


class NewProject(Input):
    slug = Text(required=True)
    name = Text()


class AgentEdit(Input):
    clearable = ("manager", "base_url", "model", "ai_key", "monthly_token_budget")
    name = Text()
    manager = Text("A person's email address.")
    reads_outside_content = s.ChoiceField(ReadsOutside.values, **OPTIONAL)
    applies_own_lessons = s.BooleanField(
        help_text="Save unwarned lessons from its transcripts at once, as `own`.", **OPTIONAL
    )
    base_url = Text("An OpenAI-compatible address. Changing it drops the stored AI key.")
    model = Text()
    ai_key = Text("Stored encrypted, and never shown again.")
    monthly_token_budget = s.IntegerField(**OPTIONAL)


class NewAgent(AgentEdit):
    slug = Text(required=True)


class CallerSerializer(Output):
    company = s.CharField()
    type = s.CharField()
    name = s.CharField()
    agent = s.CharField(allow_null=True)
    scopes = s.ListField(child=s.CharField())


class StatusSerializer(Output):
    pending_embeddings = s.IntegerField()
    pending_jobs = s.IntegerField()
    pending_erasures = s.IntegerField(help_text="Large ones, with messages left to delete.")
    stuck_jobs = s.IntegerField(help_text="Failed, or waiting for budget.")
    embedding_model = s.CharField(allow_null=True)


class Agents(Route):
    @route("list_agents", query=Paging, gives={200: list_of(AgentSerializer)})
    def get(self, call: Call) -> Response:
        """The company's agents. An agent's key lists only itself."""
        return call.paged(AgentSerializer, lookups.readable_agents(call.actor), oldest_first=True)

    @route("add_agent", body=NewAgent, gives={201: AgentSerializer})
    def post(self, call: Call) -> Response:
        """Needs the `decide` scope. A setting looser than its default gives 403 `needs_person`.

        Keys are issued in the browser, or by command.
        """
        agent = agents.add(actor=call.actor, slug=call.data["slug"], fields=call.data)
        return Response(shown(AgentSerializer, agent), status=201)


class OneAgent(Route):
    @route("get_agent", gives={200: AgentSerializer})
    def get(self, call: Call, slug: str) -> Response:
        """One agent."""
        agent = lookups.one(lookups.readable_agents(call.actor), "agent", slug=slug)
        return Response(shown(AgentSerializer, agent))

    @route("edit_agent", body=AgentEdit, gives={200: AgentSerializer})
    def patch(self, call: Call, slug: str) -> Response:
        """Needs the `decide` scope. A key may tighten trust, or set a host that is in use.

        Loosening trust, a new host, or a new manager who is no admin gives 403 `needs_person`.
        """
        agent = agents.update(actor=call.actor, slug=slug, fields=call.data)
        return Response(shown(AgentSerializer, agent))


class Projects(Route):
    @route("list_projects", query=Paging, gives={200: list_of(ProjectSerializer)})
    def get(self, call: Call) -> Response:
        """The company's projects."""
        call.actor.require(Can.READ)
        return call.paged(ProjectSerializer, lookups.projects(call.actor), oldest_first=True)

    @route("add_project", body=NewProject, gives={201: ProjectSerializer})
    def post(self, call: Call) -> Response:
        """Needs the `decide` scope."""
        project = companies.add_project(actor=call.actor, **call.data)
        return Response(shown(ProjectSerializer, project), status=201)


class Me(Route):
    @route("get_caller", gives={200: CallerSerializer})
    def get(self, call: Call) -> Response:
        """Whose key this is. A cheap way to test one."""
        actor = call.actor
        return Response(
            {
                "company": actor.company.slug,
                "type": actor.type,
                "name": actor.name,
                "agent": actor.agent.slug if actor.agent else None,
                "scopes": actor.key.scopes if actor.key else [],
            }
        )


class Status(Route):
    @route("get_status", gives={200: StatusSerializer})
    def get(self, call: Call) -> Response:
        """The company's background work that is running or due now."""
        company, model, now = call.actor.company, embedders.model_name(), timezone.now()
        unfinished = Job.objects.filter(company=company).exclude(state=JobState.DONE)
        erasures = Takedown.objects.filter(company=company, kind=TakedownKind.ERASURE)
        jobs = unfinished.aggregate(
            pending_jobs=Count(
                "id", filter=Q(state=JobState.RUNNING) | Q(state=JobState.QUEUED, due_at__lte=now)
            ),
            pending_erasures=Count("id", filter=Q(id__in=erasures.values("job"))),
            stuck_jobs=Count("id", filter=Q(state__in=STUCK)),
        )
        waiting = pending.awaiting_vectors(company.id, model).count() if model else 0
        return Response({"pending_embeddings": waiting, **jobs, "embedding_model": model})
