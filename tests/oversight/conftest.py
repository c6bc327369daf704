import pytest

from governance.actions.company import destinations
from governance.models import Topic
from memory.search import embedders
from tests.loopback import LoopbackServer


@pytest.fixture
def embedder(settings, model, monkeypatch):
    monkeypatch.setattr(embedders, "_embedders", {})
    settings.MINUTEBOOK_EMBEDDINGS = "openai:small"
    return model


@pytest.fixture
def webhook(acme, settings):
    """Gets every topic, and answers with what it was sent."""

    def echo(handler):
        handler.send(200, handler.rfile.read(int(handler.headers["Content-Length"])))

    with LoopbackServer(echo) as server:
        settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = [server.host]
        destinations.add(
            actor=acme.admin.actor, kind="webhook", url=server.url, topics=Topic.values
        )
        yield
