import pytest

from tests.company.mail import dead_mail_server, mailbox
from tests.core.notifications.receiver import Receiver

__all__ = ["dead_mail_server", "mailbox"]


@pytest.fixture
def receiver(settings):
    """At an address that the operator has allowed."""
    with Receiver() as server:
        settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = [server.host]
        yield server


@pytest.fixture
def forbidden():
    """At one that they haven't."""
    with Receiver() as server:
        yield server
