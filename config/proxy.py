"""Tells the application when a request came through the TLS proxy."""

from dataclasses import dataclass
from typing import Any

from a2wsgi.asgi_typing import ASGIApp
from django.conf import settings


@dataclass(frozen=True)
class BehindTls:
    """With an https address, a request is taken for TLS unless its proxy says that it wasn't.

    The other way round, a proxy that sent no such header would be redirected for ever.
    """

    app: ASGIApp

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] == "http" and settings.SECURE_SSL_REDIRECT:
            headers = dict(scope["headers"])
            is_ours = headers.get(b"host", b"").decode("latin-1") == settings.SECURE_SSL_HOST
            said = headers.get(b"x-forwarded-proto")
            is_direct = said is None and not is_ours and scope["path"].startswith(("/api/", "/mcp"))
            scope = {**scope, "scheme": "http" if said == b"http" or is_direct else "https"}
        return await self.app(scope, receive, send)
