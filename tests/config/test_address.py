import os
import socket
from unittest.mock import Mock

import pytest

from config import address


@pytest.fixture(autouse=True)
def unset_url(settings, monkeypatch):
    monkeypatch.setenv("MINUTEBOOK_URL", "")
    settings.ALLOWED_HOSTS = []


def bound_to(host):
    return Mock(getsockname=lambda: (host, 8123))


@pytest.mark.parametrize(
    ("host", "bound", "name"),
    [("books.example", "192.0.2.7", "books.example"), ("::1", "::1", "[::1]")],
)
def test_links_and_accepted_hosts_follow_the_address(settings, host, bound, name):
    address.adopt(host, bound_to(bound))
    assert settings.MINUTEBOOK_URL == os.environ["MINUTEBOOK_URL"] == f"http://{name}:8123"
    assert name in settings.ALLOWED_HOSTS


def test_listening_everywhere_accepts_this_machines_names_only(settings):
    address.adopt("0.0.0.0", bound_to("0.0.0.0"))
    assert settings.MINUTEBOOK_URL == "http://127.0.0.1:8123"
    assert socket.gethostname() in settings.ALLOWED_HOSTS
    assert "*" not in settings.ALLOWED_HOSTS


def test_the_operators_url_wins(settings, monkeypatch):
    settings.MINUTEBOOK_URL = "https://books.example"
    monkeypatch.setenv("MINUTEBOOK_URL", "https://books.example")
    address.adopt("192.0.2.7", bound_to("192.0.2.7"))
    assert settings.MINUTEBOOK_URL == "https://books.example"
    assert "192.0.2.7" in settings.ALLOWED_HOSTS


def test_connections_send_small_replies_at_once():
    with address.listen("127.0.0.1", 0) as listener:
        assert listener.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
