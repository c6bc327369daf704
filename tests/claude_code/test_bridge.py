import asyncio
import json
import re
import sys
import threading

import pytest
from mcp import Client, StdioServerParameters, stdio_client

from governance.mcp.tools import TOOLS
from memory.models import Note
from tests.claude_code.desk import CLIENT
from tests.loopback import LoopbackServer
from tests.running import PATIENCE, ROOT, free_port


def replies(desk, url, *lines):
    typed = "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)
    done = desk.run([*CLIENT, "mcp"], typed, MINUTEBOOK_URL=url, MINUTEBOOK_KEY="wrong")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def ping(id):
    return {"jsonrpc": "2.0", "id": id, "method": "ping"}


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_works_through_the_bridge_of_the_docs(acme, url, desk, mode):
    page = (ROOT / "docs/claude-code.md").read_text()
    shown = json.loads(re.search(r"```json\n(.*?)```", page, re.S)[1])["mcpServers"]["minutebook"]
    values = {"MINUTEBOOK_URL": url, "MINUTEBOOK_KEY": acme.support.key}
    assert set(shown["env"]) == set(values)
    env = desk.env | values | {"MINUTEBOOK_SESSION": acme.support.start().session}
    bridge = StdioServerParameters(command=CLIENT[0], args=CLIENT[1:] + shown["args"], env=env)

    async def run():
        async with Client(stdio_client(bridge, sys.__stderr__), mode=mode) as client:
            assert (client.protocol_version >= "2026") == (mode == "auto")
            assert {tool.name for tool in (await client.list_tools()).tools} == set(TOOLS)
            saves = (client.call_tool("write_memory", {"text": f"棚 {n} 📦"}) for n in range(5))
            await asyncio.gather(*saves)
            return await client.call_tool("écrire", {})

    assert "no such tool" in asyncio.run(run()).content[0].text
    assert set(Note.objects.values_list("text", "trust")) == {
        (f"棚 {number} 📦", "own") for number in range(5)
    }


def test_calls_do_not_wait_for_each_other(desk):
    all_in = threading.Barrier(3, timeout=PATIENCE / 2)

    def respond(request):
        request.rfile.read(int(request.headers["Content-Length"]))
        all_in.wait()
        request.send(200, b'{"jsonrpc": "2.0", "result": {}}')

    with LoopbackServer(respond) as server:
        answered = replies(desk, server.url, *map(ping, range(3)))
    assert {reply["id"] for reply in answered if "result" in reply} == {0, 1, 2}


def test_every_failure_is_a_json_rpc_error(desk):
    notification = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    answered = replies(desk, f"http://127.0.0.1:{free_port()}", "{", "[]", notification, ping("a"))
    assert sorted((reply["error"]["code"], reply["id"]) for reply in answered) == [
        (-32700, None),
        (-32603, "a"),
        (-32600, None),
    ]
    assert "MINUTEBOOK_URL" in desk.run([*CLIENT, "mcp"]).stderr


@pytest.mark.django_db(transaction=True)
def test_a_wrong_key_is_an_error_in_the_servers_words(url, desk):
    [reply] = replies(desk, url, ping(7))
    assert reply["id"] == 7 and reply["error"]["message"].endswith("(unauthenticated)")
