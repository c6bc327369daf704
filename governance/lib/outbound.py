"""Requests to addresses that companies supply: public hosts only, bounded in time and size."""

import re
import socket
import ssl
import time
from collections.abc import Iterable
from contextlib import closing
from contextvars import ContextVar
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import httpcore2
import httpx2
from django.conf import settings

from governance.lib.waiting import within

MAX_BYTES = 25 * 1024 * 1024
MAX_REDIRECTS = 5
LOOKUP_SECONDS = 10

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# What `is_global` lets through, in some versions of Python or in all.
_NOT_PUBLIC = [
    ip_network("168.63.129.16/32"),  # Azure's service for its own machines
    ip_network("192.0.0.0/24"),  # protocol assignments
    ip_network("192.88.99.0/24"),  # 6to4 relays
    ip_network("2001::/23"),  # protocol assignments, with Teredo
    ip_network("3fff::/20"),  # documentation
]
_HOST_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}")
_DEFAULT_PORTS = {"http": 80, "https": 443}

# When the request under way must be over, redirects included.
_deadline: ContextVar[float] = ContextVar("deadline")


class AddressRefused(Exception):
    """The address may not be fetched. The message is for the person who entered it."""


class ResponseTooLarge(httpx2.RequestError):
    """The response, once decompressed, is over the client's limit."""


def is_public(ip: str | IPv4Address | IPv6Address) -> bool:
    """Whether the address is one host on the internet. IPv4 inside IPv6 is judged as IPv4."""
    address = ip_address(ip)
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if inner := address.ipv4_mapped or address.sixtofour:
            return is_public(inner)
        if address not in _GLOBAL_UNICAST:
            return False
    if address.is_multicast or any(address in network for network in _NOT_PUBLIC):
        return False
    return address.is_global


def check_url(url: str) -> None:
    """Refuse what can be refused without the network. Names are checked when connecting."""
    invalid = AddressRefused("Enter a valid address that starts with http:// or https://.")
    try:
        parts = httpx2.URL(url)
        host = parts.raw_host.decode("ascii").lower().removesuffix(".")
    except (httpx2.InvalidURL, UnicodeError):
        raise invalid from None
    if parts.scheme not in _DEFAULT_PORTS:
        raise invalid
    if parts.userinfo:
        raise AddressRefused("The address can't hold a user name or a password.")
    port = _DEFAULT_PORTS[parts.scheme] if parts.port is None else parts.port
    literal = _literal_address(host)
    if not 0 < port < 65536 or len(host) > 253 or not (literal or _HOST_NAME.fullmatch(host)):
        raise invalid
    is_private = not is_public(literal) if literal else host.split(".")[-1] == "localhost"
    if is_private and not _is_allowed(host, port):
        raise _not_public(host)


@cache
def ssl_context() -> ssl.SSLContext:
    """Shared, because loading the certificates takes longer than most requests."""
    return httpx2.create_ssl_context()


def client(*, timeout: float, max_bytes: int = MAX_BYTES) -> httpx2.Client:
    """A client that follows redirects, and gives each request `timeout` seconds in all.

    A request raises AddressRefused or an httpx2.HTTPError, such as ResponseTooLarge.
    """
    return _Client(timeout, max_bytes)


def _literal_address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        # inet_aton also reads the forms 127.1 and 0x7f000001, as the resolver would.
        return IPv6Address(host) if ":" in host else IPv4Address(socket.inet_aton(host))
    except (OSError, ValueError):
        return None


def _is_allowed(host: str, port: int) -> bool:
    host = host.lower().removesuffix(".")
    written = f"[{host}]" if ":" in host else host
    allowed = {entry.lower() for entry in settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS}
    return not allowed.isdisjoint({host, written, f"{written}:{port}"})


def _not_public(host: str) -> AddressRefused:
    return AddressRefused(
        f"{host} isn't a public address. Whoever runs this Minutebook can allow it "
        "in MINUTEBOOK_ALLOWED_FETCH_HOSTS."
    )


def checked_addresses(host: str, port: int, seconds: float = LOOKUP_SECONDS) -> list[str]:
    """The host's addresses, if all of them may be reached. A failed look-up is an OSError."""
    try:
        found = within(seconds, lambda: socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except UnicodeError:
        raise AddressRefused("That isn't a valid host name.") from None
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if not _is_allowed(host, port) and not all(map(is_public, addresses)):
        raise _not_public(host)
    return addresses


def _time_left(timeout: float | None) -> float:
    left = _deadline.get() - time.monotonic()
    if left <= 0:
        raise httpcore2.ReadTimeout("The request took too long.")
    return left if timeout is None else min(left, timeout)


class _Stream(httpcore2.NetworkStream):
    """A connection that keeps the deadline. A timeout alone starts again with every byte."""

    WRITE_SIZE = 16 * 1024

    def __init__(self, stream: httpcore2.NetworkStream) -> None:
        self._stream = stream

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, _time_left(timeout))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        for start in range(0, len(buffer), self.WRITE_SIZE):
            self._stream.write(buffer[start : start + self.WRITE_SIZE], _time_left(timeout))

    def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> httpcore2.NetworkStream:
        return _Stream(self._stream.start_tls(ssl_context, server_hostname, _time_left(timeout)))

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


class _Backend(httpcore2.SyncBackend):
    """Connects to the very addresses it checked, so a name can't change its answer in between."""

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore2.NetworkStream:
        try:
            addresses = checked_addresses(host, port, _time_left(LOOKUP_SECONDS))
        except OSError as error:
            raise httpcore2.ConnectError(f"The name {host} couldn't be looked up.") from error
        for untried, address in zip(range(len(addresses), 1, -1), addresses, strict=False):
            try:
                return _Stream(super().connect_tcp(address, port, _time_left(timeout) / untried))
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
                continue  # The last address reports the failure.
        return _Stream(super().connect_tcp(addresses[-1], port, _time_left(timeout)))


class _Transport(httpx2.HTTPTransport):
    """Reads each response whole, so that no caller can forget the limits."""

    def __init__(self, max_bytes: int) -> None:
        # HTTPTransport has no argument for a network backend, so this builds its pool instead.
        self._pool = httpcore2.ConnectionPool(ssl_context=ssl_context(), network_backend=_Backend())
        self._max_bytes = max_bytes

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        check_url(str(request.url))
        body = bytearray()
        with closing(super().handle_request(request)) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > self._max_bytes:
                    raise ResponseTooLarge(f"The response is over {self._max_bytes:,} bytes.")
        for stale in ("Content-Encoding", "Content-Length", "Transfer-Encoding"):
            response.headers.pop(stale, None)
        return httpx2.Response(
            response.status_code, headers=response.headers, stream=httpx2.ByteStream(bytes(body))
        )


class _Client(httpx2.Client):
    def __init__(self, seconds: float, max_bytes: int) -> None:
        super().__init__(
            transport=_Transport(max_bytes),
            timeout=seconds,
            follow_redirects=True,
            max_redirects=MAX_REDIRECTS,
            trust_env=False,  # A proxy would look the name up itself, past our check.
        )
        self._seconds = seconds

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        token = _deadline.set(time.monotonic() + self._seconds)
        try:
            return super().send(request, **options)
        finally:
            _deadline.reset(token)
