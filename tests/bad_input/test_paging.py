"""Rows that share one timestamp are neither skipped nor repeated."""

import re

import pytest
import time_machine
from django.utils import timezone

from memory.models import Note
from tests.access.pages import Page
from tests.cast import ok

pytestmark = pytest.mark.django_db


@pytest.fixture(scope="module")
def saved(world):
    with time_machine.travel(timezone.now(), tick=False):
        ids = sorted(world.cast.support.save(f"Shelf {n} is full.")["id"] for n in range(101))
    assert Note.objects.filter(id__in=ids).values("created_at").distinct().count() == 1
    return ids


def paged(api, path, **query):
    page = ok(api.get(path, **query))
    yield from page["results"]
    while page["next"]:
        page = ok(api.get(page["next"]))
        yield from page["results"]


@pytest.mark.parametrize("limit", [7, 100, 101])
def test_the_api_gives_each_note_once(world, saved, limit):
    assert sorted(note["id"] for note in paged(world.cast.support, "notes", limit=limit)) == saved


def test_a_filter_lasts_from_page_to_page(world, saved):
    listed = paged(world.cast.admin.api, "notes", agent="support")

    assert sorted(note["id"] for note in listed) == saved


def test_the_memory_tab_shows_each_note_once(world, saved):
    browser, shown, query = world.cast.admin.browser(), [], [""]
    while query:
        tags = Page(browser.get(f"/admin/agents/support/{query[0]}")).tags
        links = [found.get("href", "") for tag, found in tags if tag == "a"]
        shown += re.findall(r"/admin/notes/([0-9a-f-]{36})/", " ".join(links))
        query = [link for link in links if link == f"?page={len(shown) // 50 + 1}"]

    assert sorted(shown) == saved


def test_deleting_while_paging_reaches_each_note_once(world, saved):
    agent, deleted = world.cast.support, []

    for note in paged(agent, "notes"):
        ok(agent.delete(f"notes/{note['id']}"))
        deleted.append(note["id"])

    assert sorted(deleted) == saved
    assert list(paged(agent, "notes")) == []
