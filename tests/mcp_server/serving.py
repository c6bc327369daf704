"""The real ASGI application on loopback, and the official client that talks to it."""

import asyncio
import socket
import threading
from contextlib import asynccontextmanager, contextmanager
from importlib.util import find_spec, module_from_spec

import uvicorn

from tests.running import wait_for


@contextmanager
def serving():
    """It shares the test's database, so the test must commit. It gives the server's address."""
    # An MCP app runs only once, so each server gets a copy of the module that no other test uses.
    spec = find_spec("config.asgi")
    asgi = module_from_spec(spec)
    spec.loader.exec_module(asgi)
    listener = socket.create_server(("127.0.0.1", 0))
    config = uvicorn.Config(asgi.application, interface="asgi3", log_config=None, ws="none")
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        wait_for(lambda: server.started)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join()
        for app in (asgi.django_app, asgi.probe_app, asgi.admitting_app):
            app.executor.shutdown()


@asynccontextmanager
async def connected(url, key, session=None, **options):
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    headers = {"Authorization": f"Bearer {key}"} | (
        {"Minutebook-Session": session} if session else {}
    )
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), **options) as client,
    ):
        yield client


def over_mcp(url, api, *calls, **options):
    """Make these calls at once, each a name and its arguments, and give their results."""

    async def run():
        async with connected(url, api.key, api.session, **options) as client:
            return await asyncio.gather(*(client.call_tool(*call) for call in calls))

    return asyncio.run(run())
