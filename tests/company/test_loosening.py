"""A key may tighten the guard. Loosening it takes a confirmed person, or the operator."""

import pytest
from django.core.management import CommandError, call_command

from governance.actions.company import companies
from governance.models import AuditEvent
from memory.models import Agent
from tests.cast import PASSWORD, ok, refused
from tests.company.steps import asks_to_confirm

# Never called: saving a setting sends nothing.
IN_USE, NEW = "http://127.0.0.1:8001/v1", "http://127.0.0.1:8002/v1"
LOOSER = [
    {"reads_outside_content": "never"},
    {"applies_own_lessons": True},
    {"base_url": NEW},
    {"model": "gpt-4o-mini"},
    {"manager": "manager@acme.example"},
]


@pytest.fixture(autouse=True)
def no_model_but_loopback_allowed(settings):
    settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = ["127.0.0.1"]
    settings.MINUTEBOOK_MODEL = settings.OPENAI_BASE_URL = settings.OPENAI_API_KEY = ""


def stored():
    return list(Agent.objects.order_by("slug").values())


@pytest.mark.parametrize("fields", LOOSER, ids=lambda fields: next(iter(fields)))
def test_a_key_loosens_nothing_by_changing_or_by_adding_an_agent(acme, fields):
    before = stored()

    changed = acme.admin.api.patch("agents/support", name="Renamed", **fields)
    added = acme.admin.api.post("agents", slug="new", **fields)

    assert refused(changed) == refused(added) == (403, "needs_person")
    assert next(iter(fields)) in changed.text
    assert stored() == before


def test_a_key_tightens_and_cannot_undo_that(acme):
    acme.set_agent("support", reads_outside_content="never", applies_own_lessons=True)
    api = acme.manager.api

    ok(api.patch("agents/support", reads_outside_content="never", applies_own_lessons=True))
    ok(api.patch("agents/support", reads_outside_content="always", applies_own_lessons=False))
    ok(api.patch("agents/support", manager=acme.admin.email))
    ok(api.patch("agents/support", manager=None))

    back = api.patch("agents/support", reads_outside_content="reported")
    assert refused(back) == (403, "needs_person")


def test_a_key_sets_a_host_that_its_own_company_uses(acme, globex):
    acme.set_agent("sales", base_url=IN_USE)
    globex.set_agent("sales", base_url=NEW)
    api = acme.manager.api

    ok(api.patch("agents/support", base_url=f"{IN_USE}/other", model="small", ai_key="hush"))
    ok(api.post("agents", slug="new", base_url=IN_USE))

    assert refused(api.patch("agents/support", base_url=NEW)) == (403, "needs_person")


def test_a_key_cannot_clear_an_address_to_reach_a_provider_that_nobody_chose(acme):
    acme.set_agent("support", base_url=IN_USE, model="local")

    cleared = acme.manager.api.patch("agents/support", base_url=None)

    assert refused(cleared) == (403, "needs_person")


def test_a_key_names_a_model_at_the_address_that_the_operator_set_up(acme, settings):
    settings.OPENAI_BASE_URL = IN_USE

    assert ok(acme.manager.api.patch("agents/support", model="small"))["model"] == "small"


@pytest.mark.parametrize(
    ("page", "harmless", "looser"),
    [
        ("agents/sales/settings", {"reads_outside_content": "reported"}, {"base_url": NEW}),
        ("add-agent", {"reads_outside_content": "always"}, {"reads_outside_content": "never"}),
        ("settings", {"time_zone": "UTC"}, {"base_url": NEW}),
    ],
)
def test_a_page_asks_who_you_are_only_to_loosen(acme, page, harmless, looser):
    browser, address = acme.admin.browser(confirmed=False), f"/admin/{page}/"
    form = {"name": "Second"} | harmless | looser

    assert browser.post(address, {"name": "First"} | harmless).status_code == 302
    assert asks_to_confirm(browser.post(address, form))
    assert browser.post(address, form | {"confirm-password": PASSWORD}).status_code == 302


def test_the_operator_loosens_by_command_and_changes_nothing_else(acme):
    flags = ["--reads-outside-content=never", "--applies-own-lessons", f"--base-url={NEW}"]

    call_command("change_agent", "support", "--company=acme", *flags)

    agent = Agent.objects.get(slug="support")
    assert (agent.reads_outside_content, agent.applies_own_lessons) == ("never", True)
    assert (agent.base_url, agent.manager.email) == (NEW, acme.member.email)
    with pytest.raises(CommandError, match="Name a setting"):
        call_command("change_agent", "support", "--company=acme")


def test_the_log_holds_a_new_address_without_its_secrets(acme):
    acme.set_agent("support", base_url=f"{NEW}?token=hush", ai_key="hush")
    companies.update(actor=acme.admin.actor, fields={"base_url": f"{NEW}?token=hush"})

    events = AuditEvent.objects.filter(action__endswith=".changed").order_by("action")

    assert [(event.details["base_url"], event.details["changed"]) for event in events] == [
        (NEW, ["base_url", "ai_key"]),
        (NEW, ["base_url"]),
    ]
