import gzip
import socket

import httpx2
import pytest

from governance.lib import outbound
from governance.lib.outbound import AddressRefused, check_url, is_public
from tests.loopback import LoopbackServer

SETTING = "MINUTEBOOK_ALLOWED_FETCH_HOSTS"


@pytest.fixture(autouse=True)
def nothing_allowed(settings):
    settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = []


@pytest.fixture
def fetch(settings):
    """Start a server, allow it, and get its front page."""

    def fetch(respond, timeout=30, **limits):
        with LoopbackServer(respond) as server, outbound.client(timeout=timeout, **limits) as http:
            settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = [server.host]
            return http.get(server.url)

    return fetch


@pytest.fixture
def lookups(monkeypatch):
    """Make every name resolve to loopback, and list what was looked up."""
    hosts = []

    def getaddrinfo(host, port, *args, **options):
        hosts.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port))]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return hosts


@pytest.mark.parametrize(
    "ip", ["8.8.8.8", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::808:808", "2002:808:808::"]
)
def test_an_internet_address_is_public(ip):
    assert is_public(ip)


@pytest.mark.parametrize(
    "ip",
    [
        *["0.0.0.0", "127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1"],
        *["100.64.0.1", "192.0.0.100", "198.18.0.1", "224.0.0.1", "255.255.255.255"],
        *["::", "::1", "fe80::1%eth0", "fd00::1", "fec0::1", "ff0e::1", "2001:db8::1", "2001::1"],
        *["::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "64:ff9b:1::1", "2002:7f00:1::"],
    ],
)
def test_other_addresses_are_not(ip):
    assert not is_public(ip)


@pytest.mark.parametrize(
    "url", ["https://example.com/a?b", "HTTP://Example.com.:8080", "https://bücher.example"]
)
def test_an_ordinary_url_passes_without_a_lookup(url, lookups):
    check_url(url)
    assert lookups == []


@pytest.mark.parametrize(
    "url",
    [
        *["", "example.com", "ftp://example.com", "http://", "http://a b/", "http://a..b/"],
        *["http://example.com:0", "http://example.com:99999", "http://example.com:x"],
        *["http://[::1", "http://example.com/\n", "http://\ud83d/", "http://me@example.com"],
    ],
    ids=ascii,
)
def test_a_malformed_url_or_one_with_credentials_is_refused(url):
    with pytest.raises(AddressRefused):
        check_url(url)


@pytest.mark.parametrize(
    "host", ["localhost", "LOCALHOST.", "a.localhost", "10.0.0.1", "[::1]", "127.1", "0x7f000001"]
)
def test_a_private_host_is_refused_with_the_setting_that_allows_it(host):
    with pytest.raises(AddressRefused, match=SETTING):
        check_url(f"http://{host}/")


def test_the_operator_allows_a_host_or_one_of_its_ports(settings):
    settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = ["10.0.0.1", "localhost:80", "[::1]:8000"]
    for url in ["http://10.0.0.1:9", "http://localhost", "http://[::1]:8000"]:
        check_url(url)
    with pytest.raises(AddressRefused):
        check_url("https://localhost")


def test_a_name_that_resolves_to_a_private_address_is_never_reached(lookups):
    seen = []
    with LoopbackServer(seen.append) as server, outbound.client(timeout=30) as http:
        with pytest.raises(AddressRefused, match=SETTING):
            http.get(f"http://wiki.example:{server.port}")
        with pytest.raises(AddressRefused, match=SETTING):
            outbound.checked_addresses("wiki.example", server.port)
    assert seen == []


def test_a_name_is_looked_up_once_and_still_sent_as_the_host(settings, lookups):
    settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = ["wiki.example"]
    server = LoopbackServer(lambda request: request.send(200, request.headers["Host"].encode()))
    with server, outbound.client(timeout=30) as http:
        assert http.get(f"http://wiki.example:{server.port}").text.startswith("wiki.example")
    assert lookups.count("wiki.example") == 1


def test_a_redirect_is_checked_like_the_first_address(fetch):
    seen = []
    with LoopbackServer(seen.append) as other, pytest.raises(AddressRefused):
        fetch(lambda request: request.send(302, headers={"Location": other.url}))
    assert seen == []


def test_endless_redirects_are_given_up(fetch):
    with pytest.raises(httpx2.TooManyRedirects):
        fetch(lambda request: request.send(302, headers={"Location": "/again"}))


def test_proxy_variables_are_ignored(fetch, monkeypatch):
    with LoopbackServer(lambda request: request.send(200, b"proxy")) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert fetch(lambda request: request.send(200, b"direct")).text == "direct"


def test_the_size_limit_counts_decompressed_bytes(fetch):
    def respond(request):
        request.send(200, gzip.compress(b"a" * 5000), {"Content-Encoding": "gzip"})

    assert fetch(respond, max_bytes=5000).content == b"a" * 5000
    with pytest.raises(outbound.ResponseTooLarge):
        fetch(respond, max_bytes=4999)


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nSlow:", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_server_that_never_finishes_times_out(fetch, start):
    with pytest.raises(httpx2.TimeoutException):
        fetch(lambda request: request.trickle(start), timeout=0.2)
