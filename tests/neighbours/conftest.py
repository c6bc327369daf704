import pytest

from governance.lib import locks
from tests.cast import Cast
from tests.mcp_server.serving import serving
from tests.neighbours.stalling import Calls, Hanging
from tests.running import PATIENCE


@pytest.fixture
def acme(transactional_db):
    """The company that stalls. Committed, so that other threads and processes see it."""
    return Cast("acme")


@pytest.fixture
def globex(transactional_db):
    return Cast("globex")


@pytest.fixture
def calls(transactional_db, monkeypatch):
    """Calls to the real application. No wait for a lock ends unless a test shortens it."""
    monkeypatch.setattr(locks, "WAIT_SECONDS", 2 * PATIENCE)
    with serving() as url, Calls(url) as made:
        yield made


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(locks, "WAIT_SECONDS", 0.05)


@pytest.fixture
def hanging(settings):
    with Hanging() as server:
        settings.OPENAI_BASE_URL = server.url
        settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = [server.host]
        yield server
