"""The ASGI application. Django runs in it as WSGI on threads, which is the faster of its modes."""

import os
from typing import Any

from a2wsgi.asgi_typing import Receive, Scope, Send
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.utils.module_loading import import_string

from config.bodies import WholeBodies
from config.observing.requests import Observed
from config.proxy import BehindTls
from config.threads import OnThreads
from governance.ingestion_ports import UPLOAD_BYTES
from governance.lib import turns

MCP_PATHS = ("/mcp", "/mcp/")
# These have threads and connections of their own, so they never wait behind work.
PROBE_PATHS = ("/healthz", "/readyz")
PROBE_THREADS = 2

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
_django = get_wsgi_application()
django_app = OnThreads(_django, turns.AT_WORK + turns.ASIDE)
probe_app = OnThreads(_django, PROBE_THREADS)
# Their models can't be imported until Django has been set up.
mcp_app = import_string("governance.mcp.server.McpApp")(django_app.executor)


async def _work(scope: Any, receive: Receive, send: Send) -> None:
    await (mcp_app if scope["path"] in MCP_PATHS else django_app)(scope, receive, send)


admitting_app = import_string("config.admission.Admission")(_work, streaming_paths=MCP_PATHS)


async def route(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "lifespan":
        await _live(receive, send)
    elif scope["path"] in PROBE_PATHS:
        await probe_app(scope, receive, send)
    else:
        await admitting_app(scope, receive, send)


async def _live(receive: Receive, send: Send) -> None:
    await receive()
    async with mcp_app.manager.run():
        await send({"type": "lifespan.startup.complete"})
        await receive()
    await send({"type": "lifespan.shutdown.complete"})


_whole = WholeBodies(
    route,
    limit=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
    upload_paths=("/api/v1/sources", "/api/v1/imports", "/admin/ingest/", "/admin/imports/"),
    # With room for the form around the file.
    upload_limit=UPLOAD_BYTES + 64 * 1024,
)
application = Observed(BehindTls(_whole))
