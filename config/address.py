"""Where the server listens, and what that means for links and accepted host names."""

import errno
import os
import socket
from argparse import ArgumentParser, ArgumentTypeError

import psutil
from django.conf import settings

from config.errors import SetupError

EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # Each with its loopback address.


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", type=_host, help="Default: 127.0.0.1.")
    parser.add_argument("--port", default=8000, type=_port, help="Default: 8000. 0 picks one.")


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SetupError(
                f"Port {port} on {host} is already in use. "
                "Stop the program that has it, or choose another with --port."
            ) from error
        raise SetupError(f"Can't listen on {host}, port {port}: {error}") from error
    # Connections inherit this. Without it a small reply can stall for 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def local_address(listener: socket.socket) -> tuple[str, int]:
    """The host and port at which this machine reaches the listener."""
    host, port = listener.getsockname()[:2]
    return EVERY_ADDRESS.get(host, host), port


def adopt(host: str, listener: socket.socket) -> None:
    """Fit the settings, which were loaded before the address was known, to that address."""
    bound, port = listener.getsockname()[:2]
    names = [host, bound]
    if bound in EVERY_ADDRESS:
        names = [EVERY_ADDRESS[bound], bound, *_names_of_this_machine()]
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, *map(_as_in_url, names)]
    if not os.environ.get("MINUTEBOOK_URL"):
        url = f"http://{_as_in_url(names[0])}:{port}"
        # Through the environment it also reaches the processes that this one starts.
        settings.MINUTEBOOK_URL = os.environ["MINUTEBOOK_URL"] = url
        settings.CSRF_TRUSTED_ORIGINS = [url]


def _names_of_this_machine() -> list[str]:
    return [socket.gethostname()] + [
        entry.address.partition("%")[0]
        for entries in psutil.net_if_addrs().values()
        for entry in entries
        if entry.family in (socket.AF_INET, socket.AF_INET6)
    ]


def _as_in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _host(text: str) -> str:
    # An empty host would mean every address, which nobody should get by accident.
    if not (host := text.strip("[] ")) or not host.isascii():
        raise ArgumentTypeError("must be an IP address or a host name")
    return host


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError("must be a number from 0 to 65535")
    return int(text)
