"""Every field that a page shows gets bad values, and stored markup stays text."""

import pytest
from django.http import HttpResponse

from governance.actions import setup
from governance.models import Membership
from tests.access.matrix import PAGES
from tests.access.pages import Page
from tests.access.rows import one_for_each_route
from tests.access.world import Caller, World, undone
from tests.bad_input.values import (
    HUGE_JSON,
    JSON_TEXTS,
    MARKUP,
    NO_SUCH_ID,
    NUMBERS,
    TEXTS,
    TIMES,
    UNSTORABLE,
    fault_in,
    faults,
)
from tests.cast import PASSWORD

pytestmark = pytest.mark.django_db

# What links carry, which no form shows.
LINKED = {
    "cursor": ["x", "é"],
    "page": ["0", "9" * 30, "²"],
    "session": [UNSTORABLE],
    "company": [UNSTORABLE],
    "next": [UNSTORABLE],
}
FORMS = [row for row in PAGES if row.method == "POST" and "checked" not in row.body]


def values_for(control):
    name, kind = control["name"], control.get("type")
    if name == "metadata":
        return JSON_TEXTS
    if kind == "date":
        return TIMES[-3:]
    if kind == "number" or name.endswith("version"):
        return ["", *NUMBERS[:1], *NUMBERS[3:]]
    if name == "item":
        return [UNSTORABLE, f"{NO_SUCH_ID}:{'9' * 30}", f"{NO_SUCH_ID}:²"]
    if control["tag"] in ("select", "button") or kind in ("checkbox", "radio", "hidden"):
        return [UNSTORABLE]
    return TEXTS[1:]


def controls_on(world, row, method):
    page = Page(row.send(world, method="GET", body=None))
    return {control["name"]: control for control in page.controls_sent_by(method)}


@pytest.mark.parametrize("row", one_for_each_route(r for r in PAGES if r.method == "GET"), ids=str)
def test_no_query_gives_a_500(world, row):
    shown = controls_on(world, row, "get")
    variants = [
        (f"{name}={value}", {"query": {name: value}})
        for name, control in shown.items()
        for value in values_for(control)
    ]
    # Filters take another path when there are words to search for.
    variants += [
        (f"q and {name}={value}", {"query": {"q": "bay", name: value}})
        for name, control in shown.items()
        for value in values_for(control)[1::4]
        if "q" in shown
    ]
    variants += [
        (f"{name}={value}", {"query": {name: value}})
        for name, values in LINKED.items()
        for value in values
    ]

    assert faults(world, row, variants) == []


@pytest.mark.parametrize("row", one_for_each_route(FORMS), ids=str)
def test_no_value_in_a_form_gives_a_500(world, row):
    valid = row.request(world)["body"]
    controls = {name: {"name": name, "tag": "input"} for name in valid}
    controls |= controls_on(world, row, "post")
    variants = [
        (f"{name}={value}", {"body": valid | {name: value}})
        for name, control in controls.items()
        for value in values_for(control)
    ]
    variants += [
        ("nothing", {"body": None}),
        ("a password", {"body": valid | {"confirm-password": UNSTORABLE}}),
        ("bytes", {"body": b"text=\xff\xed\xa0&%=%"}),
        ("too many fields", {"body": "a=1&" * 2000}),
        ("JSON", {"body": "{}", "content_type": "application/json"}),
        ("broken parts", {"body": "--x\r\n", "content_type": "multipart/form-data; boundary="}),
    ]

    assert faults(world, row, variants) == []


@pytest.mark.parametrize("metadata", HUGE_JSON, ids=["long number", "deep", "very deep"])
def test_huge_json_in_a_form_is_an_error_on_the_form(world, metadata):
    form = {"text": "Bay 4.", "kind": "fact", "metadata": metadata}

    response = world.callers["admin"].send("POST", "/admin/company-memory/add/", body=form)

    assert response.status_code == 200
    assert "metadata" in response.context["form"].errors


@pytest.mark.parametrize("page", ["login", "logout", "inactive"])
def test_a_malformed_next_address_is_ignored(page):
    response = Caller().send("GET", f"/accounts/{page}/", query={"next": "http://["})

    assert fault_in(response) is None


def test_no_value_in_the_set_up_form_gives_a_500(world):
    valid = {"company_name": "Acme", "time_zone": "UTC", "name": "Ada", "password": PASSWORD}
    valid["email"] = "ada@acme.example"
    Membership.objects.filter(role="admin").update(role="member")
    path, found = setup.setup_path(), {}
    for name in valid:
        for value in TEXTS:
            with undone():
                response = Caller().send("POST", path, body=valid | {name: value})
            found[f"{name}={value!a:.40}"] = fault_in(response)

    assert {label: fault for label, fault in found.items() if fault} == {}
    assert Caller().send("POST", path, body=valid).status_code == 302


@pytest.mark.parametrize(
    "path",
    [
        "/setup/%00",
        "/setup/a.%ff.é",
        "/invitation/%00%ed%a0",
        "/admin/agents/%00/",
        f"/admin/notes/{{note}}/restore/{'9' * 30}/",
        f"/admin/notes/{{note}}/restore/{'9' * 5000}/",
        "/admin/notes/{note}/restore/0/",
        "/static/%00",
    ],
    ids=lambda path: path[:60],
)
def test_a_wrong_address_is_a_404(world, path):
    assert world.callers["admin"].send("GET", path.format_map(world.names)).status_code == 404


@pytest.fixture(scope="module")
def marked_up(module_db):
    return World("markup", MARKUP)


def live_markup(response):
    return [
        (tag, attributes)
        for tag, attributes in Page(response).tags
        if "onerror" in attributes
        or (
            tag == "script" and "src" not in attributes and "json" not in attributes.get("type", "")
        )
    ]


@pytest.mark.parametrize("row", PAGES, ids=str)
def test_markup_in_any_name_or_text_stays_text(marked_up, row):
    name = "admin" if "admin" in row.allowed else row.usual_caller
    caller = marked_up.callers[name]
    with undone():
        response = row.send(marked_up, name)
        if response.status_code == 302:
            # With its cookies, which carry the message that the next page shows.
            response = response.client.get(response["Location"])
    request = row.request(marked_up)
    with undone():
        typed = {part: dict.fromkeys(request[part], MARKUP) for part in ("query", "body")}
        echoed = caller.send(**request | typed)

    assert fault_in(response) is fault_in(echoed) is None
    assert live_markup(response) == live_markup(echoed) == []


def test_the_planted_markup_is_shown_and_would_be_noticed(marked_up):
    response = marked_up.callers["admin"].send("GET", f"/admin/notes/{marked_up.names['note']}/")

    assert "&lt;script&gt;alert(1)" in response.text
    assert [tag for tag, _ in live_markup(HttpResponse(MARKUP))] == ["script", "img"]
