import pytest

from tests.claude_code.desk import Chat, Desk
from tests.mcp_server.serving import serving


@pytest.fixture(scope="module")
def url():
    with serving() as address:
        yield address


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.fixture
def chat(transactional_db, acme, url, desk):
    return Chat(desk.connect(url, acme.support.key))
