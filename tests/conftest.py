import pytest
from django.db import connection

from tests.cast import Cast
from tests.scripted_model import ScriptedModel


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """Tests that commit are cleaned up by TRUNCATE, which the audit log would refuse."""
    with django_db_blocker.unblock(), connection.cursor() as cursor:
        cursor.execute("ALTER TABLE governance_auditevent DISABLE TRIGGER audit_no_truncate")


@pytest.fixture(autouse=True)
def quick_clients(settings):
    # Or each test client would list every static file as it starts.
    settings.WHITENOISE_AUTOREFRESH = True
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def acme(db):
    return Cast("acme")


@pytest.fixture
def globex(db):
    """Another company, which must never see Acme's data."""
    return Cast("globex")


@pytest.fixture
def model(settings):
    """The install's model: a scripted server, reached through the real client."""
    with ScriptedModel() as server:
        settings.MINUTEBOOK_MODEL = "scripted"
        settings.OPENAI_BASE_URL = server.url
        settings.OPENAI_API_KEY = "install-key"
        yield server
