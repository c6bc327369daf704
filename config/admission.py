"""Makes each request wait for its company's turn before it takes a thread."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from uuid import UUID

from a2wsgi.asgi_typing import ASGIApp
from django.conf import settings
from django.db import DatabaseError, close_old_connections
from django.http import parse_cookie
from starlette.datastructures import Headers
from starlette.responses import Response

from config.precedence import Precedence
from governance.access import callers
from governance.admin.core import error_pages
from governance.errors import Busy
from governance.lib import encryption, locks, turns
from governance.lib.shares import Shares

logger = logging.getLogger(__name__)

# These only look up callers, so they never wait behind anybody's work.
LOOKUP_THREADS = 2
LOOKUP_SECONDS = 5
KEYS_REMEMBERED = 10_000


class Admission:
    """ASGI middleware. A reply from `streaming_paths` needs no thread once it has begun."""

    def __init__(self, app: ASGIApp, streaming_paths: tuple[str, ...]) -> None:
        self._app, self._streaming_paths = app, streaming_paths
        self._at_work, self._aside = Shares(turns.AT_WORK), Shares(turns.ASIDE)
        self._precedence = Precedence()
        self.executor = ThreadPoolExecutor(LOOKUP_THREADS, "callers")
        # By digest. A key never changes its company, and each request still checks it.
        self._company_by_key: dict[str, UUID] = {}

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        turn = turns.Turn(await self._company_of(scope), self._at_work, self._aside)

        async def end_turn_and_send(event: Any) -> None:
            turn.end()
            await send(event)

        token = turns.current.set(turn)
        try:
            try:
                await turn.begin()
            except Busy as busy:
                page = error_pages.of_refusal(scope["path"], busy)
                refusal = Response(page.content, page.status_code, dict(page.headers))
                return await refusal(scope, receive, send)
            streams = scope["path"] in self._streaming_paths
            with locks.bounded(), self._precedence.during(turn):
                return await self._app(scope, receive, end_turn_and_send if streams else send)
        finally:
            turn.end()
            turns.current.reset(token)

    async def _company_of(self, scope: Any) -> UUID | None:
        headers = Headers(scope=scope)
        if scope["path"].startswith("/admin/"):
            cookie = parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME)
            return await self._look_up(callers.company_of_sign_in, cookie) if cookie else None
        if not (authorization := headers.get("authorization")):
            return None
        digest = encryption.digest(authorization)
        if known := self._company_by_key.get(digest):
            return known
        if found := await self._look_up(callers.company_of_key, authorization):
            if len(self._company_by_key) >= KEYS_REMEMBERED:
                self._company_by_key.clear()
            self._company_by_key[digest] = found
        return found

    async def _look_up(self, find: Callable[[str], UUID | None], given: str) -> UUID | None:
        def then_release() -> UUID | None:
            try:
                return find(given)
            finally:
                close_old_connections()

        try:
            found = asyncio.wrap_future(self.executor.submit(then_release))
            return await asyncio.wait_for(found, LOOKUP_SECONDS)
        except (DatabaseError, TimeoutError):
            # The request goes on, and answers for the outage in its own way.
            logger.warning("The database didn't say which company a caller is of", exc_info=True)
            return None
