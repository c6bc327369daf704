"""Every caller tries every row, in their own company and in another."""

import re
from contextlib import nullcontext

import pytest
from django.urls import URLResolver, get_resolver

from tests.access import world as planted
from tests.access.matrix import (
    PAGES,
    READ_AGENT,
    READ_COMPANY,
    READ_TRANSCRIPT,
    ROWS,
    TRANSCRIPT_READERS,
)
from tests.access.rows import (
    MANAGERS,
    NO_VALID_KEY,
    PLACEHOLDER,
    RANKS,
    READERS,
    REVIEWERS,
    SIGNED_OUT,
    keys_of,
    one_for_each_route,
)
from tests.access.world import World, attempt, stored, unrendered

pytestmark = pytest.mark.django_db

MAY_READ = {
    planted.IN_COMPANY_NOTES: READERS | READ_COMPANY,
    planted.IN_AGENT_NOTES: READERS | READ_AGENT,
    planted.IN_SUBJECT_NOTES: READERS | keys_of(READERS),
    planted.IN_TRANSCRIPTS: TRANSCRIPT_READERS | READ_TRANSCRIPT,
    planted.IN_FEEDBACK: REVIEWERS | keys_of(REVIEWERS),
    planted.IN_PROPOSALS: MANAGERS | keys_of(MANAGERS),
}
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
CSRF_TOKEN = re.compile(r"\b[A-Za-z0-9]{64}\b")
UUID = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}")


def is_in_a_company(row):
    return not (row.is_api or row.is_public or row.path.startswith("/accounts/"))


IN_A_COMPANY = list(filter(is_in_a_company, PAGES))


@pytest.fixture(scope="module")
def strangers(world):
    return World("nougat")


@pytest.fixture(scope="module")
def untouched(world, strangers):
    return stored()


@pytest.fixture(scope="module")
def ours(world, strangers):
    return stored(world.cast.company)


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern).removeprefix("^")


def turned_away(row, caller, response):
    if caller in NO_VALID_KEY:
        return response.status_code == 401
    if caller in SIGNED_OUT:
        return response.get("Location", "").startswith("/accounts/login/")
    if caller in row.answers:
        return response.status_code == row.answers[caller]
    return response.status_code in (403, 404)


def forbids_inline_scripts_other_hosts_and_frames(response):
    parts = (part.split() for part in response["Content-Security-Policy"].split(";"))
    policy = {name: set(sources) for name, *sources in parts}
    return (
        policy["default-src"] == {"'self'"}
        and policy["script-src"] <= {"'self'", "'unsafe-eval'"}
        and policy["frame-ancestors"] == {"'none'"}
        and response["X-Content-Type-Options"] == "nosniff"
    )


def things_in(part):
    return set(PLACEHOLDER.findall(str(part))) - {"word"}


def test_every_route_has_a_row():
    assert set(routes()) == {row.route for row in ROWS}


@pytest.mark.parametrize("row", {row.route: row for row in reversed(ROWS)}.values(), ids=str)
def test_a_method_with_no_row_does_nothing_of_its_own(world, untouched, row):
    """It is a 405. A page may instead answer just as it does to a listed method with no form."""

    def answer(method):
        with attempt(untouched) as changed, unrendered():
            response = row.send(world, method=method, body=None)
            return response.status_code, CSRF_TOKEN.sub("", response.text), changed()

    listed = {other.method for other in ROWS if other.route == row.route}
    # DELETE stands for PUT and PATCH on a page. allauth's forms take PUT as they take POST.
    for method in sorted(set(METHODS if row.is_api else ("GET", "POST", "DELETE")) - listed):
        status, text, changed = answer(method)
        assert not changed, method
        if status != 405:
            assert not row.is_api, f"{method} needs a row"
            assert (status, text, False) in map(answer, listed), f"{method} needs a row"


@pytest.mark.parametrize("row", ROWS, ids=str)
def test_those_allowed_succeed_and_the_rest_change_nothing(world, untouched, row):
    """A page is drawn for the highest role, the lowest, and any that may not read all it held."""
    ranked = [name for name in RANKS if name in row.allowed and name in row.callers]
    drawn_for, wrong = {*ranked[:1], *ranked[-1:]}, []
    for caller in sorted(row.callers, key=lambda name: name not in ranked[:1]):
        spared = caller in ranked and caller not in drawn_for
        with attempt(untouched) as changed, unrendered() if spared else nullcontext():
            response = row.send(world, caller)
            status = response.status_code
            if caller in row.allowed:
                if status not in row.statuses:
                    wrong.append(f"{caller} is allowed, and got {status}")
                elif row.writes and not changed():
                    wrong.append(f"{caller} is allowed, and changed nothing")
                elif row.method == "GET" and not row.is_api and changed():
                    wrong.append(f"{caller} changed something by opening a page")
            elif not turned_away(row, caller, response):
                wrong.append(f"{caller} isn't allowed, and got {status}")
            elif changed():
                wrong.append(f"{caller} was refused, and changed something")
        if not forbids_inline_scripts_other_hosts_and_frames(response):
            wrong.append(f"{caller} got a lax security policy")
        if is_in_a_company(row) and "no-store" not in response["Cache-Control"]:
            wrong.append(f"{caller} got a page that may be cached")
        for word, readers in MAY_READ.items():
            if word in response.text:
                drawn_for |= set(ranked) - readers
                wrong += [] if caller in readers else [f"{caller} read “{word}”"]
    assert not wrong


@pytest.mark.parametrize("caller", sorted(NO_VALID_KEY | SIGNED_OUT))
def test_a_dead_or_misplaced_credential_is_no_credential(world, caller):
    """One check stands before every route, and each row shows that it does."""
    before = stored()
    for row in ROWS:
        if row.path.endswith(("/company/notes", "/company-memory/add/")) and row.is_api == (
            caller in NO_VALID_KEY
        ):
            assert turned_away(row, caller, row.send(world, caller)), str(row)
    assert stored() == before


@pytest.mark.parametrize("row", [row for row in ROWS if not row.is_public], ids=str)
def test_another_company_finds_nothing_and_changes_nothing(world, strangers, ours, row):
    """Strangers name our things where the row names any, and else work in their own company."""
    # Each of these finds things by a look-up of its own, and the rest see less than one of them.
    callers = row.allowed & {"admin", "admin_decide", "agent", "app"}
    if things_in([row.address, row.body]):
        callers |= row.allowed & {"member", "member_decide"}
    request = row.request(world, word=strangers.word)
    unnamed = set(UUID.findall(str(world.names))) - set(UUID.findall(str(request)))
    # A filter may give an empty list instead, and a form may come back with an error.
    is_404 = things_in(row.path) or (row.is_api and things_in(row.body))
    # An agent that names any agent but itself may be sent to proposals before a look-up.
    not_found = {404} if things_in(row.path) else {404, row.answers.get("other_agent")}
    wrong = []
    for caller in sorted(callers):
        with attempt(ours, world.cast.company) as changed:
            response = strangers.callers[caller].send(**request)
            if changed():
                wrong.append(f"{caller} changed something")
        if response.status_code >= 500 or (is_404 and response.status_code not in not_found):
            wrong.append(f"{caller} got {response.status_code}")
        wrong += [
            f"{caller} read “{word}”" for word in (world.word, *unnamed) if word in response.text
        ]
    assert not wrong


def test_the_planted_words_do_show_to_those_who_may_read_them(world):
    pages = [row for row in IN_A_COMPANY if row.method == "GET"]
    text = "".join(
        row.send(world, "admin").text
        for row in pages
        if row.path.endswith(("note}/", "/{proposal}/", "/{draft}/", "/transcript/"))
    )

    assert [word for word in (world.word, *MAY_READ) if word not in text] == []


@pytest.mark.parametrize("row", one_for_each_route(IN_A_COMPANY), ids=str)
def test_naming_another_company_on_a_page_doesnt_enter_it(world, strangers, untouched, row):
    request = row.request(world)
    request["query" if row.method == "GET" else "body"]["company"] = world.cast.slug

    with attempt(untouched) as changed:
        assert strangers.callers["admin"].send(**request).status_code == 404
        assert not changed()
