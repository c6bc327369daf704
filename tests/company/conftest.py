import httpx2
import pytest
from oidc_provider_mock import run_server_in_thread

from tests.company.mail import dead_mail_server, mailbox
from tests.company.provider import Provider

__all__ = ["dead_mail_server", "mailbox"]


@pytest.fixture(scope="module")
def running_provider():
    with (
        pytest.MonkeyPatch.context() as patch,
        run_server_in_thread() as server,
        httpx2.Client(trust_env=False) as http,
    ):
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        yield Provider(f"127.0.0.1:{server.server_port}", http)


@pytest.fixture
def provider(running_provider, acme, settings):
    """Acme's provider."""
    settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = [running_provider.host]
    assert running_provider.configure(acme).status_code == 302
    return running_provider
