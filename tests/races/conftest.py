import pytest

from tests.cast import Cast


@pytest.fixture
def acme(transactional_db, settings):
    """Committed, so that other threads' connections see it."""
    # Or each new test client would scan the static files.
    settings.WHITENOISE_AUTOREFRESH = True
    return Cast("acme")
