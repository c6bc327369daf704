"""The names and slugs of agents and projects."""

import pytest

from memory.models import Agent, Project
from tests.outcomes.page_steps import url
from tests.tabs import Tab

PAGES = pytest.mark.parametrize(("page", "model"), [("add_agent", Agent), ("projects", Project)])


def form(cast, *address):
    return Tab(cast.admin, url(*address), holding="name")


@PAGES
def test_a_name_in_any_script_needs_no_slug(acme, page, model):
    names = ["客服", "销售", "Help", "Help!"]

    assert all(form(acme, page).send(name=name) for name in names)

    noun = model.__name__.lower()
    slugs = [model.objects.get(name=name).slug for name in names]
    assert slugs == [noun, f"{noun}-2", "help", "help-2"]


@PAGES
def test_a_name_that_reads_like_another_is_refused(acme, globex, page, model):
    assert form(acme, page).send(name="Help desk")
    tab = form(acme, page)

    assert not tab.send(name="help  DESK", slug="other")

    assert "is called “Help desk”" in tab.words
    assert form(globex, page).send(name="Help desk")


def test_an_agent_is_not_renamed_after_another(acme):
    assert not form(acme, "agent_settings", "sales").send(name="Support")
    assert form(acme, "agent_settings", "sales").send(name="Sales")


def test_agents_that_share_a_name_already_keep_working(acme):
    twin = acme.add_agent("support-eu", name="support")

    assert form(acme, "agent_settings", "support-eu").send(model="small")
    assert twin.save("Use bay 2.")
