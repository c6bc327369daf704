"""Gives each request an id, and logs and counts it by its route, never by its address."""

import logging
import re
import time
import uuid
from dataclasses import dataclass
from typing import Any

from a2wsgi.asgi_typing import ASGIApp
from django.http import HttpRequest
from django.utils.deprecation import MiddlewareMixin
from prometheus_client import Counter, Histogram

from governance.lib import tracing

logger = logging.getLogger(__name__)

_GIVEN_ID = re.compile(rb"[0-9A-Fa-f-]{16,36}")
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
_REQUESTS = Counter("minutebook_requests", "Requests answered.", ["method", "route", "status"])
_SECONDS = Histogram(
    "minutebook_request_seconds",
    "How long requests took.",
    ["route"],
    buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30),
)


@dataclass(frozen=True)
class Observed:
    app: ASGIApp

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        given = dict(scope["headers"]).get(b"x-request-id", b"")
        request_id = given.decode() if _GIVEN_ID.fullmatch(given) else uuid.uuid4().hex
        # That is nginx's status for a caller who left before the answer.
        status, began = 499, time.perf_counter()

        async def send_with_id(event: Any) -> None:
            nonlocal status
            if event["type"] == "http.response.start":
                status = event["status"]
                event = {
                    **event,
                    "headers": [*event["headers"], (b"x-request-id", request_id.encode())],
                }
            await send(event)

        with tracing.of(request_id=request_id, route="other") as about:
            try:
                return await self.app(scope, receive, send_with_id)
            finally:
                _record(scope["method"], about["route"], status, time.perf_counter() - began)


def _record(method: str, route: str, status: int, seconds: float) -> None:
    method = method if method in _METHODS else "other"
    _REQUESTS.labels(method, route, status).inc()
    _SECONDS.labels(route).observe(seconds)
    fields = {"method": method, "status": status, "ms": round(1000 * seconds, 1)}
    logger.info("Answered a request", extra={"fields": fields})


class RouteNaming(MiddlewareMixin):
    """Middleware that says which route a request took, once Django knows."""

    def process_view(self, request: HttpRequest, *view: Any) -> None:
        tracing.add(route=f"/{request.resolver_match.route}" if request.resolver_match else "other")
