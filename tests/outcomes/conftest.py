import pytest


@pytest.fixture
def working(acme):
    """The support agent, in a clean session."""
    return acme.support.start()
