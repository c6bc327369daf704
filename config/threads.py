"""Runs Django on a pool of threads, for requests whose whole body `config.bodies` has read.

a2wsgi's own bridge wakes the event loop four times a request, which was a third of an empty call.
This one does so once, unless the reply is a stream.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context
from io import BytesIO
from typing import Any

from a2wsgi.asgi_typing import Receive, Send
from a2wsgi.wsgi import build_environ
from django.core.handlers.wsgi import WSGIHandler

Event = dict[str, Any]


class OnThreads:
    def __init__(self, django: WSGIHandler, count: int) -> None:
        self._django = django
        self.executor = ThreadPoolExecutor(count, "WSGI")

    async def __call__(self, scope: Any, receive: Receive, send: Send) -> None:
        has_body = any(name == b"content-length" for name, _ in scope["headers"])
        received: Any = await receive() if has_body else {}
        environ: Any = build_environ(scope, BytesIO(received.get("body", b"")))  # type: ignore[arg-type]
        environ["CONTENT_TYPE"] = _without_charset(environ.get("CONTENT_TYPE", ""))
        loop = asyncio.get_running_loop()

        async def send_all(events: list[Any]) -> None:
            for event in events:
                await send(event)

        def respond() -> list[Event]:
            unsent: list[Event] = []
            response = self._django(environ, lambda *head: unsent.append(_start(*head)))  # type: ignore[arg-type]
            with closing(response):
                if not response.streaming:
                    return [*unsent, _body(b"".join(response))]
                for chunk in response:
                    events, unsent = [*unsent, _body(chunk, more=True)], []
                    asyncio.run_coroutine_threadsafe(send_all(events), loop).result()
            return [*unsent, _body(b"")]

        await send_all(await loop.run_in_executor(self.executor, copy_context().run, respond))


def _without_charset(content_type: str) -> str:
    """Bodies are UTF-8. Django would crash on an odd charset, before any of our code ran."""
    media_type, *options = content_type.split(";")
    boundary = [option for option in options if option.strip().lower().startswith("boundary=")]
    return ";".join([media_type, *boundary])


def _start(status: str, headers: list[tuple[str, str]]) -> Event:
    sent = [
        (name.lower().encode("latin1"), text.strip().encode("latin1")) for name, text in headers
    ]
    return {"type": "http.response.start", "status": int(status[:3]), "headers": sent}


def _body(content: bytes, *, more: bool = False) -> Event:
    return {"type": "http.response.body", "body": content, "more_body": more}
