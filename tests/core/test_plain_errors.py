"""Errors say what is wrong in a person's words, and forms take what people really type."""

import socket
from datetime import UTC, datetime

import pytest
from django.test import Client
from django.urls import reverse

from governance.actions.company import companies
from governance.admin.core.addresses import Address
from governance.models import Destination, ProfileDrafting, Reflection
from tests.cast import ok
from tests.outcomes.page_steps import applied, reflect, url
from tests.oversight.pages import words_on
from tests.tabs import Tab


@pytest.fixture
def closed_port(settings):
    """An address of our own, at which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{held.getsockname()[1]}"
        settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = [address]
        yield address


@pytest.mark.parametrize("typed", ["example.com", "example.com/a?b=c:d", "wiki:8443/", "例え.jp"])
def test_an_address_with_no_scheme_is_read_as_https(typed):
    assert Address().clean(f" {typed} ") == f"https://{typed}"


@pytest.mark.parametrize(
    "typed",
    ["http://example.com", "slack://T/C", "javascript:a.b", "me@example.com", "a b.c", "0a1b-2c"],
)
def test_anything_else_is_left_as_typed(typed):
    assert Address().clean(typed) == typed


def test_settings_take_an_address_with_no_scheme(acme, model):
    def send(address, **typed):
        return Tab(acme.admin, address, holding=next(iter(typed))).send(**typed)

    assert send(url("company"), base_url="models.example/v1")
    send(url("destinations"), url="hooks.example/in", kind="webhook")
    assert send(url("draft_profile", "webshop"), url1="shop.example")

    acme.company.refresh_from_db()
    assert acme.company.base_url == "https://models.example/v1"
    assert Destination.objects.get().label == "hooks.example"
    assert ProfileDrafting.objects.get().links[0]["url"] == "https://shop.example"


@pytest.mark.parametrize(("page", "field"), [("ingest", "url"), ("sign_on", "issuer")])
def test_a_refused_connection_is_told_in_words(acme, closed_port, page, field):
    tab = Tab(acme.admin, url(page), holding=field)

    assert not tab.send(client_id="desk", **{field: closed_port})

    assert "the server refused the connection." in tab.words
    assert "Errno" not in tab.words


def test_one_entry_of_a_list_is_named_as_one(acme):
    rule = Tab(acme.admin, url("edit_profile"), holding="hard_rules")
    rule.send(hard_rules="x" * 501)
    tag = acme.support.post("notes", text="Use bay 2.", tags=["x" * 101])

    assert "A hard rule has 501 characters" in rule.words
    assert "A tag has 101 characters" in tag.json()["detail"]


def test_an_invalid_choice_lists_the_valid_ones(acme):
    page = acme.admin.browser().get(url("search"), {"q": "bay", "agent": "nobody"})
    one = acme.support.post("notes", text="Use bay 2.", kind="rule")
    several = acme.support.get("notes", trust="{high}")

    assert "They are “Any”, “sales”, “support”." in words_on(page)
    assert "one of: anti_pattern, constraint," in one.json()["detail"]
    assert "one of: trusted, own," in several.json()["detail"]


def test_a_long_list_of_choices_is_cut_short(acme):
    tab = Tab(acme.admin, url("company"), holding="time_zone")

    tab.send(time_zone="Mars")

    assert f"and {len(companies.time_zones()) - 12} more." in tab.words


@pytest.mark.parametrize("route", ["setup", "invitation"])
def test_a_used_link_offers_to_sign_in(acme, route):
    page = Client().get(reverse(route, args=["used"]))

    assert page.status_code == 404
    assert f'href="{reverse("account_login")}">Sign in</a>' in page.text


def test_the_graph_dates_a_reflection_in_the_companys_zone(acme):
    applied(acme, outcome="Fewer were late.")
    run = reflect(acme)
    Reflection.objects.update(created_at=datetime(2026, 3, 1, 23, tzinfo=UTC))
    companies.update(actor=acme.admin.actor, fields={"time_zone": "Asia/Tokyo"})

    nodes = ok(acme.admin.api.get("graph", around=run.id))["nodes"]

    assert nodes[0]["label"] == "Reflection of 2026-03-02"
