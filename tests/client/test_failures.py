"""Retries, outages and reports that don't land."""

import asyncio
import json

import pytest

from minutebook_client import (
    AsyncMinutebook,
    Minutebook,
    MinutebookWarning,
    NotConfigured,
    TooFast,
    Unavailable,
)
from tests.loopback import LoopbackServer
from tests.running import free_port

JSON = {"Content-Type": "application/json"}


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr("minutebook_client.transport.sleep", taken.append)
    return taken


def answering(*replies):
    queue = list(replies)
    return LoopbackServer(lambda handler: handler.send(*queue.pop(0)))


@pytest.mark.parametrize(
    ("url", "key", "says"),
    [
        (None, "key", "MINUTEBOOK_URL"),
        ("127.0.0.1:8000", "key", "look like"),
        ("http://127.0.0.1", None, "MINUTEBOOK_KEY"),
        ("http://127.0.0.1", "k\ney", "Copy it again"),
    ],
)
def test_a_missing_or_bad_setting_says_how_to_mend_it(url, key, says):
    with pytest.raises(NotConfigured, match=says):
        Minutebook(url, key)


def test_an_append_whose_reply_is_lost_is_retried_and_lands_once(world, pauses):
    session = world.connect(retries=2).open_session()
    world.line.replies_to_lose = 2
    assert session.append_document("MEMORY.md", "Once.").text == "Once."
    assert session.read_document("MEMORY.md").version == 1
    assert len(pauses) == 2


def test_a_patch_is_retried_only_if_it_was_never_sent(world, pauses):
    session = world.connect(retries=2).open_session()
    route = f"documents/{session.write_document('MEMORY.md', 'One.').id}"
    world.line.cut = lambda request: not pauses
    world.line.replies_to_lose = 1
    with pytest.raises(Unavailable) as raised:
        session.request("PATCH", route, {"append": "Two."})
    assert (raised.value.code, len(pauses)) == ("no_reply", 1)
    assert session.read_document("MEMORY.md").text == "One.\n\nTwo."


def test_retry_after_is_obeyed_unless_it_is_too_long(pauses):
    slow_down = [(429, b"", {"Retry-After": seconds}) for seconds in (3, 60)]
    with answering(slow_down[0], (200, b"{}", JSON), slow_down[1]) as server:
        client = Minutebook(server.url, "key")
        assert client.request("GET", "me") == {}
        with pytest.raises(TooFast) as raised:
            client.request("GET", "me")
    assert (pauses, raised.value.retry_after) == ([3], 60)


def test_retries_are_bounded(pauses):
    with (
        answering(*[(503, b"<h1>Down</h1>")] * 3) as server,
        pytest.raises(Unavailable, match="503"),
    ):
        Minutebook(server.url, "key").request("GET", "me")
    assert len(pauses) == 2


def test_the_async_client_retries_too(monkeypatch):
    monkeypatch.setattr("minutebook_client.transport._FIRST_PAUSE", 0)

    async def ask(url):
        async with AsyncMinutebook(url, "key") as client:
            return await client.request("GET", "me")

    with answering((502,), (200, b'{"a": 1}', JSON)) as server:
        assert asyncio.run(ask(server.url)) == {"a": 1}


def test_a_server_that_says_nothing_times_out():
    silent = LoopbackServer(lambda handler: handler.server.stopping.wait())
    with silent as server, pytest.raises(Unavailable, match="timed out"):
        Minutebook(server.url, "key", timeout=0.05, retries=0).request("GET", "me")


@pytest.mark.parametrize("reply", [(200, b"<html>"), (301, b"", {"Location": "/moved"})])
def test_a_wrong_url_is_not_taken_for_an_outage(reply):
    with answering(reply) as server, pytest.raises(NotConfigured):
        list(Minutebook(server.url, "key", fail_open=True).notes())


def test_paging_stays_on_the_server_and_never_gives_half_a_list():
    page = {"results": [{"id": "1"}], "next": f"http://127.0.0.1:{free_port()}/notes?cursor=2"}
    with answering((200, json.dumps(page).encode(), JSON), (500,)) as server:
        notes = Minutebook(server.url, "key", fail_open=True).notes()
        assert next(notes).id == "1"
        with pytest.raises(Unavailable, match=f"{server.url}.* 500"):
            next(notes)


def test_with_the_server_down_only_reads_fail_open():
    url = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(Unavailable):
        Minutebook(url, "key", retries=0).open_session()
    client = Minutebook(url, "key", retries=0, fail_open=True)
    with pytest.warns(MinutebookWarning) as warned, client.open_session() as session:
        assert (session.id, session.context.text, session.get_context().text) == (None, "", "")
        assert (len(session.search("bay")), list(session.notes())) == (0, [])
        for call in (session.save_note, session.read_document, session.checkpoint):
            with pytest.raises(Unavailable):
                call("MEMORY.md")
    assert len(warned) == 4


def test_a_session_that_failed_open_opens_later_and_reports_first(world):
    world.line.go_down()
    with pytest.warns(MinutebookWarning):
        session = world.connect(fail_open=True).open_session(project="webshop")
    with pytest.raises(Unavailable):
        session.report_outside_content("an email")
    world.line.come_up()
    note = session.save_note("From the email.")
    assert (note.trust, note.project, session.owes_report) == ("outside", "webshop", False)


def test_a_failed_report_blocks_writes_by_any_handle_and_keeps_its_time(world):
    session = world.client.open_session(external_id="thread-1")
    session.save_note("Before.")
    world.line.go_down(only="outside-content")
    with pytest.raises(Unavailable):
        session.report_outside_content("an email")
    others = [world.client.session(session.id), world.client.open_session(external_id="thread-1")]
    for handle in (session, *others):
        with pytest.raises(Unavailable):
            handle.save_note("Held back.")
    assert len(list(session.notes())) == 1
    world.connect().session(session.id).save_note("By another process.")
    world.line.come_up()
    session.end()
    assert world.trusts() == {"Before.": "own", "By another process.": "outside"}


def test_a_report_that_never_lands_is_not_lost_in_silence(world):
    client = world.connect(fail_open=True)
    with pytest.raises(Unavailable), client.open_session() as session:
        world.line.go_down()
        with pytest.raises(Unavailable):
            session.report_outside_content("an email")
    with pytest.warns(MinutebookWarning, match="never reached"):
        client.close()


def test_failing_to_end_does_not_hide_the_error_that_ended_the_block(world):
    with pytest.warns(MinutebookWarning), pytest.raises(KeyError), world.client.open_session():
        world.line.go_down()
        raise KeyError
