import gzip
import tracemalloc

import pytest

from ingestion.sources import fetching, reader
from tests.loopback import LoopbackServer
from tests.readers.sources.refusals import refusal
from tests.sample_files import pdf

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture
def read(settings):
    def read(respond, path="/"):
        with LoopbackServer(respond) as server:
            settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = [server.host]
            return reader.url(server.url + path)

    return read


def sending(status, body=b"", **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return lambda request: request.send(status, body, headers)


@pytest.mark.parametrize(
    ("path", "media_type", "body", "text"),
    [
        ("/a.php", "Text/HTML; charset=ISO-8859-2", "<p>Łódź".encode("iso-8859-2"), "Łódź"),
        ("/", "text/plain; charset=unheard-of", "café".encode(), "café"),
        ("/", "text/plain; charset=iso-8859-1", "“5 €”".encode("cp1252"), "“5 €”"),
        ("/a.csv?x=1", "text/plain", b"Item,Days\nTea,5", "Item: Tea; Days: 5"),
        ("/", "application/ld+json", b'{"Days": 5}', "Days: 5"),
        ("/", "text/html", pdf("Five days."), "Five days."),
    ],
    ids=range(6),
)
def test_the_reader_is_chosen_by_content_then_type_then_name(read, path, media_type, body, text):
    assert read(sending(200, body, Content_Type=media_type), path).text == text


def test_the_address_is_the_one_after_redirects(read):
    def respond(request):
        request.send(200 if request.path == "/new" else 301, b"Here.", {"Location": "/new"})

    assert read(respond).url.endswith("/new")


def test_a_redirect_to_a_host_that_is_not_allowed_is_refused(read):
    seen = []
    with LoopbackServer(seen.append) as other:
        assert refusal(read, sending(302, Location=other.url)).startswith("address_refused")
    assert seen == []


@pytest.mark.parametrize(
    ("respond", "expected"),
    [
        (sending(404), "fetch_failed: 127.0.0.1 answered 404 Not Found."),
        (sending(403), "sign-in"),
        (sending(302, Location="/again"), "fetch_failed: The address redirects"),
        (sending(302, Location="http://[broken"), "address_refused: The page redirects"),
        (sending(200, b"not gzip", Content_Encoding="gzip"), "fetch_failed"),
        (sending(200, b"half", Content_Length=8), "fetch_failed"),
        (sending(200, b"sound", Content_Type="audio/mpeg"), "This is of the type audio/mpeg"),
        (sending(200), "empty: This page"),
    ],
)
def test_a_refusal_names_the_cause(read, respond, expected):
    assert expected in refusal(read, respond)


def test_a_page_that_never_ends_is_given_up(read, monkeypatch):
    monkeypatch.setattr(fetching, "SECONDS", 0.1)
    assert "didn't arrive" in refusal(read, lambda request: request.trickle())


@pytest.mark.parametrize("layers", [1, 2])
def test_a_gzip_bomb_is_refused_in_bounded_memory(read, layers):
    bomb = gzip.compress(bytes(2**20)) * 1024
    bomb = gzip.compress(bomb) if layers == 2 else bomb
    respond = sending(200, bomb, Content_Encoding=", ".join(["gzip"] * layers))
    tracemalloc.start()
    try:
        assert refusal(read, respond) == "too_large: The page is over 25 MB."
        assert tracemalloc.get_traced_memory()[1] < 50 * 2**20
    finally:
        tracemalloc.stop()
