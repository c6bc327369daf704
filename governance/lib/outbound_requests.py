"""Holds libraries that use `requests` to the same address rule as `outbound`."""

import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import httpx2
import requests
from requests.adapters import BaseAdapter

from governance.lib import outbound, turns

# While set: the addresses that this thread's look-ups have cleared, and what has been refused.
_guard: ContextVar[tuple[set[str], list[str]] | None] = ContextVar("guard", default=None)


def session(*, timeout: float, max_bytes: int) -> requests.Session:
    """For a library that lets us hand it a session."""
    guarded = requests.Session()
    guarded.trust_env = False
    for scheme in ("http://", "https://"):
        guarded.mount(scheme, _ThroughOutbound(timeout, max_bytes))
    return guarded


@contextmanager
def public_only() -> Iterator[None]:
    """For a library that doesn't. Each connection that this thread opens is checked as it opens."""
    _watch_sockets()
    refused: list[str] = []
    token = _guard.set((set(), refused))
    try:
        yield
    finally:
        _guard.reset(token)
    # The library may have caught the error and reported only that it failed.
    if refused:
        raise outbound.AddressRefused(refused[0])


@cache
def _watch_sockets() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("socket.getaddrinfo", "socket.connect") or not (guard := _guard.get()):
        return
    cleared, refused = guard
    token = _guard.set(None)
    try:
        if event == "socket.getaddrinfo":
            cleared.update(outbound.checked_addresses(str(arguments[0]), int(arguments[1] or 0)))
        elif arguments[0].family not in (socket.AF_INET, socket.AF_INET6):
            raise outbound.AddressRefused("Only internet addresses can be reached.")
        elif arguments[1][0] not in cleared:
            outbound.checked_addresses(*arguments[1][:2])
    except outbound.AddressRefused as error:
        refused.append(str(error))
        raise ConnectionRefusedError(str(error)) from error
    finally:
        _guard.reset(token)


class _ThroughOutbound(BaseAdapter):
    def __init__(self, timeout: float, max_bytes: int) -> None:
        super().__init__()
        self.limits: dict[str, Any] = {"timeout": timeout, "max_bytes": max_bytes}

    def send(self, request: Any, *args: Any, **kwargs: Any) -> requests.Response:
        try:
            with turns.aside(), outbound.client(**self.limits) as client:
                answer = client.request(
                    request.method, request.url, headers=dict(request.headers), content=request.body
                )
        except (outbound.AddressRefused, httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise requests.ConnectionError(str(error)) from error
        response = requests.Response()
        response.status_code, response.url, response.request = (
            answer.status_code,
            request.url,
            request,
        )
        response.headers.update(answer.headers)
        response.encoding, response._content = answer.encoding, answer.content
        return response

    def close(self) -> None:
        """Do nothing, as each request has closed its own client."""
