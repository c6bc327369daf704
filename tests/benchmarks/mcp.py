"""One search over MCP, against the same search by REST."""

import asyncio
import json

from tests.benchmarks.install import installed, settle
from tests.benchmarks.measuring import Connection, medians, report
from tests.benchmarks.sample import Sample
from tests.mcp_server.serving import connected

NOTES, ROUNDS = 600, 200


def run():
    with installed() as install:
        agent, sample = install.agent("agent"), Sample(1)
        for _ in range(NOTES):
            agent.post("notes", **sample.note())
        settle(agent)
        _on_the_wire(install.server.url, agent)
        for mode in ("auto", "legacy"):
            asyncio.run(_with_the_official_client(install.server.url, agent, mode))


def _on_the_wire(url, agent):
    """With the same bare client on both sides, so that only the server differs."""
    accepting = {"Accept": "application/json, text/event-stream"}
    host, (one, other) = Connection(url, agent.headers | accepting), (Sample(2), Sample(2))

    def over_mcp():
        call = {"name": "search_memory", "arguments": {"query": one.work(), "limit": 10}}
        sent = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        assert not json.loads(host.send("POST", "/mcp", sent))["result"].get("isError")

    taken = medians(
        ROUNDS, mcp=over_mcp, rest=lambda: agent.post("search", query=other.work(), types="note")
    )
    report("A search over MCP / by REST, both with a bare client", taken["mcp"], taken["rest"], 1.5)


async def _with_the_official_client(url, agent, mode):
    loop, (one, other) = asyncio.get_running_loop(), (Sample(3), Sample(3))
    async with connected(url, agent.key, mode=mode) as client:

        def over_mcp():
            call = client.call_tool("search_memory", {"query": one.work(), "limit": 10})
            assert not asyncio.run_coroutine_threadsafe(call, loop).result().is_error

        def by_rest():
            agent.post("search", query=other.work(), types="note")

        taken = await asyncio.to_thread(medians, ROUNDS, mcp=over_mcp, rest=by_rest)
    report(
        f"The official client ({mode}) / REST with a bare client", taken["mcp"], taken["rest"], 1.5
    )
