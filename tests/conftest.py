import gc
from functools import partial
from unittest import mock

import pytest
from django.db import connection

from config import home
from tests import schema
from tests.cast import Cast
from tests.company.provider import describe_provider
from tests.copies import copy_of
from tests.loopback import LoopbackServer
from tests.scripted_model import ScriptedModel

# A worker takes a whole file, so a long one that started last would leave the others idle.
START_FIRST = tuple(
    f"tests/{name}"
    for name in ("browser/", "config/", "trust/", "query_counts/", "access/", "bad_input/")
)


def pytest_make_parametrize_id(val, argname):
    """A zip or a PDF holds the time that it was made, and workers must agree on names."""
    return argname if isinstance(val, bytes) and not val.isascii() else None


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.nodeid.startswith(START_FIRST))


def pytest_collection_finish():
    # Modules and collected tests last until the end, so the collector needn't look at them again.
    gc.freeze()


@pytest.fixture(scope="session")
def django_db_setup(
    pytestconfig, django_test_environment, django_db_modify_db_settings, django_db_blocker
):
    """The database goes with the process's home, so nothing drops it."""
    with django_db_blocker.unblock():
        schema.create(_schema_cache(pytestconfig))
    with mock.patch.object(type(connection.ops), "sql_flush", schema.flush_sql):
        yield


@pytest.fixture(scope="session")
def migrated_home(pytestconfig):
    """Use as `temporary_home`, in a test that isn't about a first start."""
    return partial(schema.migrated_home, _schema_cache(pytestconfig))


def _schema_cache(config):
    # With `-p no:cacheprovider` there is no cache.
    return config.cache.mkdir("schema") if hasattr(config, "cache") else home.home()


@pytest.fixture(scope="session")
def outside_server():
    """Stands for a sign-on provider and a webhook. Copied rows name it, so its address lasts."""
    with LoopbackServer(describe_provider) as server:
        yield server


@pytest.fixture(autouse=True)
def quick_clients(settings):
    # Or each test client would list every static file as it starts.
    settings.WHITENOISE_AUTOREFRESH = True
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def acme(db):
    return copy_of(Cast, "acme")


@pytest.fixture
def globex(db):
    """Another company, which must never see Acme's data."""
    return copy_of(Cast, "globex")


@pytest.fixture
def model(settings):
    """The install's model: a scripted server, reached through the real client."""
    with ScriptedModel() as server:
        settings.MINUTEBOOK_MODEL = "scripted"
        settings.OPENAI_BASE_URL = server.url
        settings.OPENAI_API_KEY = "install-key"
        yield server
