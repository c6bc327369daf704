"""A real `up` for a benchmark, with Django loaded in this process on the same database."""

import os
import time
from contextlib import contextmanager
from pathlib import Path

import django
import psutil

from tests.benchmarks.measuring import Api
from tests.running import running, temporary_home

SETTINGS = {"MINUTEBOOK_EMBEDDINGS": "local", "MINUTEBOOK_REQUESTS_PER_MINUTE": "1000000"}
# The defaults, which `tests.running` turns off.
FINDING_OVERLAPS = {"MINUTEBOOK_FIND_OVERLAPS": "on", "MINUTEBOOK_ENTAILMENT": "local"}
EVERY_CORE = {"MINUTEBOOK_WEB_PROCESSES": str(min(os.cpu_count(), 3))}


class Install:
    def __init__(self, server):
        from governance.access.actor import Actor
        from governance.actions.company import companies
        from governance.models import Channel

        self.server = server
        self.company = companies.add(channel=Channel.COMMAND, slug="bench")
        self.operator = Actor.system(self.company, Channel.COMMAND)

    def agent(self, slug):
        """A client with a new agent's key. Its `agent` is the agent."""
        from governance.actions.company import agents, keys

        agent = agents.add(actor=self.operator, slug=slug, fields={})
        api = Api(self.server.url, keys.issue(actor=self.operator, holder=agent)[1])
        api.agent = agent
        return api

    def processes(self, command):
        return processes_of(self.server, command)


def processes_of(server, command):
    # A child may have ended since it was listed, and `as_dict` then gives no command line.
    children = psutil.Process(server.pid).children(recursive=True)
    return [one for one in children if command in (one.as_dict(["cmdline"])["cmdline"] or ())]


@contextmanager
def installed(settings=None):
    with temporary_home(SETTINGS | (settings or {})) as home, running(home=home) as server:
        os.environ.clear()
        os.environ.update(home.env, DJANGO_SETTINGS_MODULE="config.settings")
        django.setup()
        try:
            yield Install(server)
        finally:
            from config import embedded

            django.db.connection.close()
            # Now, because at exit the home will be gone.
            embedded.server().leave()


def settle(api, *, overlaps=False):
    """Wait until every passage has its vector, no job is due and, if asked, the scan is over."""
    counts = ["pending_embeddings", "pending_jobs", *(["pending_overlaps"] if overlaps else [])]
    while any(map((status := api.get("status")).get, counts)):
        assert not status["stuck_jobs"], status
        time.sleep(0.25)


def peak_mb(process):
    """The most that a process has had resident. Linux only."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024
