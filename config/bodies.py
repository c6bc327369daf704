"""Reads a request's whole body, up to a limit, before the application sees it.

Django ignores a body that has no Content-Length, and a slow upload would tie up one of its threads.
"""

import asyncio
import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from a2wsgi.asgi_typing import ASGIApp, HTTPScope, Receive, ReceiveEvent, Scope, Send

FRAMING_HEADERS = (b"content-length", b"transfer-encoding")
SECONDS_TO_DRAIN = 5


@dataclass(frozen=True)
class WholeBodies:
    app: ASGIApp
    limit: int
    # The paths that take a file, and the limit for a request that brings one.
    upload_paths: Collection[str] = ()
    upload_limit: int = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        framing = {name: value for name, value in scope["headers"] if name in FRAMING_HEADERS}
        if not framing:
            return await self.app(scope, receive, send)
        limit = self._limit_for(scope)
        if int(framing.get(b"content-length", 0)) > limit:
            return await self._refuse(receive, send, limit, more_coming=True)

        body = bytearray()
        while True:
            event = await receive()
            if event["type"] != "http.request":
                return None  # The client left, and half a request must not be acted on.
            body += event.get("body", b"")
            if len(body) > limit:
                return await self._refuse(
                    receive, send, limit, more_coming=event.get("more_body", False)
                )
            if not event.get("more_body"):
                break
        return await self.app(_with_length(scope, len(body)), _replay(bytes(body), receive), send)

    def _limit_for(self, scope: HTTPScope) -> int:
        is_form = dict(scope["headers"]).get(b"content-type", b"").lower().startswith(b"multipart/")
        return self.upload_limit if is_form and scope["path"] in self.upload_paths else self.limit

    async def _refuse(self, receive: Receive, send: Send, limit: int, *, more_coming: bool) -> None:
        problem = {
            "type": "about:blank",
            "title": "Content Too Large",
            "status": 413,
            "detail": f"A request's body may have at most {limit} bytes"
            + (f" ({limit // 1024**2} MB)." if limit >= 1024**2 else "."),
            "code": "too_large",
        }
        body = json.dumps(problem).encode()
        headers = [
            (b"content-type", b"application/problem+json"),
            (b"content-length", b"%d" % len(body)),
        ]
        await send({"type": "http.response.start", "status": 413, "headers": headers})
        await send({"type": "http.response.body", "body": body, "more_body": True})
        # Many clients read only after sending. Hanging up now would give them a broken pipe.
        with suppress(TimeoutError):
            async with asyncio.timeout(SECONDS_TO_DRAIN):
                while more_coming:
                    more_coming = bool((await receive()).get("more_body"))
        await send({"type": "http.response.body", "body": b""})


def _with_length(scope: HTTPScope, length: int) -> HTTPScope:
    headers = [(name, value) for name, value in scope["headers"] if name not in FRAMING_HEADERS]
    return {**scope, "headers": [*headers, (b"content-length", b"%d" % length)]}


def _replay(body: bytes, receive: Receive) -> Receive:
    waiting: list[ReceiveEvent] = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> ReceiveEvent:
        return waiting.pop() if waiting else await receive()

    return replay
