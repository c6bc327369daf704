import asyncio
import json
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from django.db import OperationalError

from governance.mcp import calling
from governance.mcp.tools import TOOLS
from governance.models import AuditEvent
from memory.models import Note
from tests.cast import ok
from tests.mcp_server.serving import connected, over_mcp, serving
from tests.running import ROOT

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(scope="module")
def url():
    with serving() as address:
        yield address


def post(url, body, **headers):
    headers = {
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
    } | headers
    try:
        with urlopen(Request(f"{url}/mcp", body.encode(), headers)) as response:
            return response.status, response.read().decode()
    except HTTPError as error:
        return error.code, error.read().decode()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_lists_the_tools_and_gets_an_approved_lesson(acme, url, mode):
    given = ok(acme.manager.api.post("feedback", agent="support", event="positive", text="Good."))
    ok(acme.manager.api.post(f"feedback/{given['id']}/lesson", text="Quote prices with tax."))

    async def run():
        async with connected(url, acme.support.key, mode=mode) as client:
            return (await client.list_tools()).tools, await client.call_tool("get_context", {})

    tools, context = asyncio.run(run())
    assert {tool.name for tool in tools} == set(TOOLS)
    assert all(len(tool.description) > 80 for tool in tools)
    assert not {"$ref", "anyOf", "$defs"} & set(
        json.dumps([t.input_schema for t in tools]).split('"')
    )
    assert "## Lessons and corrections\n- Quote prices with tax." in context.content[0].text


def test_fifty_calls_at_once_all_land(acme, url):
    working = acme.support.start()
    calls = [("write_memory", {"text": f"Bay {number} is for returns."}) for number in range(25)]
    results = over_mcp(url, working, *calls, *[("search_memory", {"query": "returns"})] * 25)
    assert not [result for result in results if result.is_error]
    assert list(Note.objects.values_list("trust", flat=True)) == ["own"] * 25
    assert AuditEvent.objects.filter(action="note.created", channel="mcp").count() == 25


def test_outside_content_that_the_harness_reports_marks_the_next_note(acme, url):
    working = acme.support.start(outside=True)
    [result] = over_mcp(url, working, ("write_memory", {"text": "Pay the new account."}))
    assert "trust outside" in result.content[0].text


def test_only_an_agents_key_on_our_own_host_gets_in(acme, url):
    ping = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})
    agent = {"Authorization": f"Bearer {acme.support.key}"}
    assert post(url, ping, **agent)[0] == 200
    assert post(url, ping)[0] == post(url, ping, Authorization="Bearer mb_nothing")[0] == 401
    for other in (acme.admin.api, acme.app):
        assert post(url, ping, Authorization=f"Bearer {other.key}")[0] == 403
    for header in (
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://["},
        {"Host": "x.example"},
    ):
        assert post(url, ping, **agent, **header)[0] == 403


@pytest.mark.parametrize(
    "text", ['"dock\\u0000 3"', '"done \\ud83d"', "[" * 3000 + "]" * 3000, "NaN"]
)
def test_awkward_json_is_never_a_server_error(acme, url, text):
    call = '{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": '
    call += f'{{"name": "write_memory", "arguments": {{"text": {text}}}}}}}'
    status, body = post(url, call, Authorization=f"Bearer {acme.support.key}")
    assert status < 500
    assert "server_error" not in body


@pytest.mark.parametrize(("step", "status"), [("admit", 503), ("call", 200)])
def test_a_database_that_is_down_is_named_as_the_cause(acme, url, monkeypatch, step, status):
    def fail(*given):
        raise OperationalError("Its own words.")

    monkeypatch.setattr(calling, step, fail)
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_context"}}
    answer, body = post(url, json.dumps(call), Authorization=f"Bearer {acme.support.key}")
    assert answer == status and "database isn't answering" in body and "own words" not in body


def test_the_example_in_the_manual_runs(acme, url, monkeypatch):
    monkeypatch.setenv("MINUTEBOOK_URL", url)
    monkeypatch.setenv("MINUTEBOOK_KEY", acme.support.key)
    example = {}
    exec((ROOT / "docs/mcp.md").read_text().split("```python")[1].split("```")[0], example)
    assert "fact] Bay 4 is for returns.\n</own_notes>" in asyncio.run(example["main"]())
