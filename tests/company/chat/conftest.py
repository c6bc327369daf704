import pytest

from tests.company.chat.stand_ins import Slack, Telegram
from tests.company.chat.steps import SITE, link


@pytest.fixture(autouse=True)
def services(settings):
    """Every test has both, so that neither library can use its own address."""
    with Slack() as slack, Telegram() as telegram:
        settings.MINUTEBOOK_URL = SITE
        settings.MINUTEBOOK_SLACK_URL, settings.MINUTEBOOK_TELEGRAM_URL = slack.url, telegram.url
        yield {"slack": slack, "telegram": telegram}


def connected(service, cast):
    """With Ada linked as the manager."""
    service.connect(cast)
    link(service, cast.manager)
    return service


@pytest.fixture
def slack(services, acme):
    return connected(services["slack"], acme)


@pytest.fixture
def telegram(services, acme):
    return connected(services["telegram"], acme)


@pytest.fixture(params=["slack", "telegram"])
def chat(request):
    return request.getfixturevalue(request.param)
