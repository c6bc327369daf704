"""Every caller tries every row, in their own company."""

from contextlib import nullcontext

import pytest

from tests.access import planted
from tests.access.matrix import PAGES, ROWS
from tests.access.rows import (
    ADMIN,
    MANAGERS,
    NO_VALID_KEY,
    RANKS,
    READ_AGENT,
    READ_COMPANY,
    READ_TRANSCRIPT,
    READERS,
    REVIEWERS,
    SIGNED_OUT,
    TRANSCRIPT_READERS,
    keys_of,
)
from tests.access.world import attempt, stored, unrendered

pytestmark = pytest.mark.django_db

MAY_READ = {
    planted.IN_COMPANY_NOTES: READERS | READ_COMPANY,
    planted.IN_AGENT_NOTES: READERS | READ_AGENT,
    planted.IN_SUBJECT_NOTES: READERS | keys_of(READERS),
    planted.IN_TRANSCRIPTS: TRANSCRIPT_READERS | READ_TRANSCRIPT,
    planted.IN_FEEDBACK: REVIEWERS | keys_of(REVIEWERS),
    planted.IN_PROPOSALS: MANAGERS | keys_of(MANAGERS),
    planted.IN_SIGNALS: MANAGERS | keys_of(MANAGERS),
    # An agent gets these only within a session, which they mark.
    planted.IN_SOURCES: READERS | keys_of(READERS),
    planted.IN_PREVIEWS: ADMIN | keys_of(ADMIN),
}
# They are answered before the middleware, and never with a page.
PROBES = ("/healthz", "/readyz", "/metrics")
WITH_A_FORM = {row.route for row in PAGES if row.method == "POST"}
CHECKED = {row.route for row in PAGES if row.confirms and "checked" in row.body}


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
                elif row.method == "GET" and not (row.is_api or row.writes) and changed():
                    wrong.append(f"{caller} changed something by opening a page")
            elif not turned_away(row, caller, response):
                wrong.append(f"{caller} isn't allowed, and got {status}")
            elif changed():
                wrong.append(f"{caller} was refused, and changed something")
        if row.path not in PROBES and not forbids_inline_scripts_other_hosts_and_frames(response):
            wrong.append(f"{caller} got a lax security policy")
        if row.is_in_a_company and "no-store" not in response["Cache-Control"]:
            wrong.append(f"{caller} got a page that may be cached")
        if caller == "admin" and row.method == "GET" and row.route in WITH_A_FORM - CHECKED:
            wrong += ["no row ticks its check"] if 'name="checked"' in response.text else []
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


def test_the_planted_words_do_show_to_those_who_may_read_them(world):
    pages = [row for row in PAGES if row.is_in_a_company and row.method == "GET"]
    text = "".join(
        row.send(world, "admin").text
        for row in pages
        if row.path.endswith(("note}/", "/{proposal}/", "/{draft}/", "/transcript/"))
        or row.path.endswith(("/{source}/", "/{preview}/", "/attention/"))
    )

    assert [word for word in (world.word, *MAY_READ) if word not in text] == []
