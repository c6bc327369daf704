import pytest

from tests.sources.steps import Site


@pytest.fixture
def site(settings):
    """At an address that the operator has allowed."""
    with Site() as server:
        settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = [server.host]
        yield server
