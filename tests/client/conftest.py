"""One live server and one company for a module, and an agent of its own for each test."""

import socket
from uuid import uuid4

import pytest
from django.core.management import call_command
from django.test.testcases import LiveServerThread

from tests.cast import Cast
from tests.client.world import World
from tests.copies import copy_of
from tests.scripted_model import ScriptedModel


@pytest.fixture(scope="module")
def served(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock():
        cast = copy_of(Cast, "acme")
        server = LiveServerThread("127.0.0.1", static_handler=lambda application: application)
        server.daemon = True
        server.start()
        server.is_ready.wait()
        if server.error:
            raise server.error
        # Or each reply's body would wait 40 ms behind its headers.
        server.httpd.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield cast, f"http://127.0.0.1:{server.port}"
        server.terminate()
        call_command("flush", interactive=False, inhibit_post_migrate=True, reset_sequences=False)


@pytest.fixture
def world(served, monkeypatch):
    world = World(*served, slug=f"agent-{uuid4().hex[:8]}")
    monkeypatch.setenv("MINUTEBOOK_URL", world.url)
    monkeypatch.setenv("MINUTEBOOK_KEY", world.api.key)
    yield world
    world.close()


@pytest.fixture
def llm(monkeypatch):
    """The model behind the framework under test, which sends no traces."""
    for name in ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2"):
        monkeypatch.setenv(name, "false")
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "true")
    with ScriptedModel() as server:
        yield server
