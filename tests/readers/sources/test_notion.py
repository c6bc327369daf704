import logging
from uuid import uuid4

import pytest

from ingestion.readers.sources.notion_blocks import DEPTH
from ingestion.sources import notion, reader
from tests.loopback import LoopbackServer
from tests.notion_stand_in import NotionStandIn, block, rich_text, table
from tests.readers.sources.refusals import refusal

ID = "0123abcd-0123-4567-89ab-0123456789ab"
BARE = ID.replace("-", "")


@pytest.fixture(autouse=True)
def server(settings):
    with NotionStandIn() as server:
        settings.MINUTEBOOK_NOTION_URL = server.url
        yield server


@pytest.fixture
def read(server):
    return lambda *blocks, **options: reader.notion_page(
        server.token, server.add_page("Refunds", *blocks, **options)
    )


@pytest.mark.parametrize(
    "page",
    [
        ID,
        f" {BARE.upper()}\n",
        f"https://www.notion.so/acme/Cafe-2024-{BARE}?pvs=4#{'f' * 32}",
        f"https://www.notion.so/{'e' * 32}?v={'f' * 32}&p={BARE}",
        f"acme.notion.site/{BARE}/",
    ],
)
def test_a_page_is_named_by_its_id_or_any_address(page):
    assert notion.page_id(page) == ID


@pytest.mark.parametrize("page", ["", "Refunds", BARE[1:], BARE + "0", "http://["])
def test_anything_else_is_refused(page):
    assert "Copy link" in refusal(notion.page_id, page)


def test_blocks_become_markdown(read):
    found = read(
        block("heading_2", "Steps"),
        block("numbered_list_item", "Ask", block("bulleted_list_item", "Politely")),
        block("numbered_list_item", "Wait"),
        block("to_do", "Pay", checked=True),
        block("toggle", "More", "Hidden."),
        block("divider"),
        block("quote", "Be kind.", "Always."),
        block("callout", "Careful."),
        block("code", "a = '```'", language="python"),
        table(["Item", "Days"], ["Tea", "5"]),
        block("column_list", None, block("column", None, "Left."), block("column", None, "Right.")),
        block("bookmark", url="https://example.com", caption=rich_text("Terms")),
    )
    assert (found.title, found.remark) == ("Refunds", "")
    assert found.url.startswith("https://www.notion.so/Refunds-")
    assert found.text.split("\n\n") == [
        "## Steps",
        "1. Ask\n   - Politely\n2. Wait\n- [x] Pay\n- More\n  Hidden.",
        "> Be kind.\n> \n> Always.",
        "> Careful.",
        "````python\na = '```'\n````",
        "| Item | Days |\n| --- | --- |\n| Tea | 5 |",
        *["Left.", "Right.", "Terms https://example.com"],
    ]


def test_a_synced_block_gives_its_original_and_what_is_left_out_is_named(server, read):
    original = block("synced_block", None, "Shared words.", synced_from=None)
    server.add_page("Elsewhere", original)
    found = read(
        block("synced_block", synced_from={"type": "block_id", "block_id": original["id"]}),
        block("synced_block", synced_from={"type": "block_id", "block_id": str(uuid4())}),
        block("child_page", None, "Not followed.", title="Salaries"),
        block("image", caption=[]),
    )
    assert found.text == "Shared words."
    assert all(words in found.remark for words in ("“Salaries”", "aren't shared", "pictures"))


def test_depth_is_bounded(read):
    nested = "Too deep."
    for _ in range(DEPTH + 1):
        nested = block("toggle", "Open", nested)
    found = read(nested)
    assert "Too deep" not in found.text
    assert "nested over" in found.remark


def test_a_long_page_is_read_to_its_end(read):
    lines = [f"Line {number}." for number in range(250)]
    assert read(*lines).text.split("\n\n") == lines


def test_pages_are_searched_a_batch_at_a_time(server):
    ids = {server.add_page(f"Policy {number}") for number in range(60)}
    server.add_page("Lunch")
    server.add_page("Old policy", in_trash=True)
    first, cursor = reader.notion_pages(server.token, "policy", None)
    rest, end = reader.notion_pages(server.token, "policy", cursor)
    assert ({page.id for page in first + rest}, first[0].title, end) == (ids, "Policy 59", None)
    assert "Start it again" in refusal(reader.notion_pages, server.token, "", "stale")


def test_a_rate_limit_is_waited_out_for_as_long_as_notion_asks(server, read, monkeypatch):
    pauses = []
    monkeypatch.setattr(notion.time, "sleep", pauses.append)
    server.fail_next(429, times=2, retry_after=7)
    assert read("Five days.").text == "Five days."
    assert pauses == [7, 7]


@pytest.mark.parametrize(
    ("failure", "expected"),
    [((429, 1, 600), "limiting"), ((503, 9), "answered 503"), ((403,), "may not read")],
)
def test_a_lasting_failure_is_named(server, read, failure, expected):
    server.fail_next(*failure)
    assert expected in refusal(read, "Five days.")


def test_an_unshared_trashed_or_empty_page_says_so(read):
    assert "isn't shared" in refusal(lambda: read("Words.", shared=False))
    assert "trash" in refusal(lambda: read("Words.", in_trash=True))
    assert refusal(read, block("child_page", title="Salaries")).startswith("empty")


@pytest.mark.parametrize("token", ["ntn_wrong", "ntn_wrong\nline", "ntn_wrongé"])
def test_a_bad_token_is_never_repeated(token, caplog):
    caplog.set_level(logging.DEBUG)
    message = refusal(reader.notion_page, token, ID)
    assert message.startswith("notion_failed: Notion doesn't accept this token")
    assert "ntn_wrong" not in message + caplog.text


@pytest.mark.parametrize(
    ("respond", "seconds", "expected"),
    [
        (lambda request: request.trickle(), 0.1, "took over"),
        (lambda request: request.send(200, b"<html>"), 30, "wasn't in the form"),
        (lambda request: None, 30, "couldn't be reached"),
    ],
)
def test_a_faulty_server_is_named(settings, monkeypatch, respond, seconds, expected):
    monkeypatch.setattr(notion, "SECONDS", seconds)
    with LoopbackServer(respond) as faulty:
        settings.MINUTEBOOK_NOTION_URL = faulty.url
        assert expected in refusal(reader.notion_page, "token", ID)
