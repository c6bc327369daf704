"""The small cast that all tests share, and the ways that they act."""

import json
import time
from dataclasses import dataclass, field
from functools import cached_property

from allauth.account.authentication import AUTHENTICATION_METHODS_SESSION_KEY
from django.db import connection
from django.test import Client
from django.utils import timezone

from governance.access.actor import Actor
from governance.actions.company import agents, companies, keys, people
from governance.actions.core.deliveries import LONGEST_BURST
from governance.jobs import runner, upkeep
from governance.models import Channel, Job, JobState, Membership, Notification, Role
from memory.models import Agent

PASSWORD = "correct-horse-battery"


class Api:
    """Calls the API with one key. Keyword arguments are the JSON body, or a GET's query."""

    def __init__(self, key, session=None):
        self.key, self.session = key, session

    def call(self, method, path, body=None, *, query=None, headers=None):
        headers = {"Authorization": f"Bearer {self.key}", **(headers or {})}
        if self.session:
            headers.setdefault("Minutebook-Session", self.session)
        data = body if isinstance(body, str | bytes) else json.dumps(body) if body else ""
        return Client().generic(
            method,
            path if path.startswith("http") else f"/api/v1/{path}",
            data,
            "application/json",
            headers=headers,
            query_params=query,
        )

    def get(self, path, /, **query):
        return self.call("GET", path, query=query)

    def post(self, path, /, **body):
        return self.call("POST", path, body)

    def patch(self, path, /, **body):
        return self.call("PATCH", path, body)

    def delete(self, path, /, **query):
        return self.call("DELETE", path, query=query)

    def start(self, *, outside=False, **options):
        """The same key inside a new session."""
        working = Api(self.key, ok(self.post("sessions", **options))["id"])
        if outside:
            working.read_outside()
        return working

    def read_outside(self, **report):
        return ok(self.post(f"sessions/{self.session}/outside-content", **report))

    def save(self, text, **fields):
        return ok(self.post("notes", text=text, **fields))

    def context(self, **options):
        return ok(self.post("context", **options))


def ok(response):
    assert response.status_code < 300, response.content
    return response.json() if response.content else None


def refused(response):
    """The status and code of a problem document."""
    assert response["Content-Type"] == "application/problem+json", response.content
    return response.status_code, response.json()["code"]


@dataclass
class Person:
    membership: Membership

    @property
    def email(self):
        return self.membership.user.email

    @property
    def actor(self):
        return Actor.in_browser(self.membership, confirmed=True)

    def key(self, scopes="read,write"):
        operator = Actor.system(self.membership.company, Channel.COMMAND)
        holder = self.membership.user
        return Api(keys.issue(actor=operator, holder=holder, scopes=scopes.split(","))[1])

    @cached_property
    def api(self):
        """A key that acts as the person."""
        return self.key("read,write,decide,erase")

    def browser(self, *, confirmed=True):
        """A Django test client that signed in just now, or over half an hour ago."""
        client = Client()
        client.force_login(self.membership.user)
        session = client.session
        session[f"{AUTHENTICATION_METHODS_SESSION_KEY}_user"] = str(self.membership.user_id)
        session[AUTHENTICATION_METHODS_SESSION_KEY] = [
            {"method": "password", "at": time.time() - (0 if confirmed else 31 * 60)}
        ]
        session.save()
        return client


@dataclass
class Cast:
    """A company with one person of each role, and two agents. The member manages `support`."""

    slug: str
    agents: dict[str, Agent] = field(default_factory=dict)

    def __post_init__(self):
        self.company = companies.add(channel=Channel.COMMAND, slug=self.slug)
        self.operator = Actor.system(self.company, Channel.COMMAND)
        for role in Role.values:
            setattr(self, role, self.add_person(role, role))
        self.support = self.add_agent("support", manager=self.member.email)
        self.sales = self.add_agent("sales")
        self.list_all_in_portal()
        self.app = Api(keys.issue(actor=self.operator, holder="Helpdesk")[1])
        self.project = companies.add_project(actor=self.operator, slug="webshop")

    def add_person(self, name, role):
        email = f"{name}@{self.slug}.example"
        return Person(
            people.add(actor=self.operator, email=email, role=role, password=PASSWORD, name=name)
        )

    def add_agent(self, slug, **fields):
        self.agents[slug] = agents.add(actor=self.operator, slug=slug, fields=fields)
        return Api(keys.issue(actor=self.operator, holder=self.agents[slug])[1])

    def list_all_in_portal(self):
        agents.list_in_portal(actor=self.operator, slugs=self.agents)

    def set_agent(self, slug, **fields):
        """As the operator, who may loosen what no key can."""
        agents.update(actor=self.operator, slug=slug, fields=fields)


def run_jobs():
    """Be the worker until nothing is queued, without sitting out any delay."""
    upkeep.revive()
    for _ in range(500):
        # Inside a test's transaction nothing commits, so what waits for a commit is run here.
        while connection.run_on_commit:
            connection.run_on_commit.pop(0)[1]()
        job = Job.objects.filter(state=JobState.QUEUED).order_by("due_at").first()
        if job is None:
            return
        Job.objects.filter(id=job.id).update(due_at=timezone.now())
        Notification.objects.filter(to_send=True).update(created_at=timezone.now() - LONGEST_BURST)
        runner.run(job.id)
    raise AssertionError("The jobs never settled.")
