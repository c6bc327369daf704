"""Far past each limit, a capped server names the limit, saves nothing and goes on serving."""

import gzip
import io
import json
import sys
import zipfile
import zlib
from contextlib import contextmanager
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.utils import timezone

from governance.models import Import, Proposal
from governance.models.key import KeyUse
from tests.access.world import stored
from tests.cast import Cast, ok
from tests.limits.capped import MB, Caller, capped, tool_call
from tests.loopback import LoopbackServer
from tests.running import free_port, wait_for

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="Only Linux caps memory."),
]

# More than the server may hold.
GIGABYTE = [b"x" * MB] * 1024
# The most that gets past the limit on a request.
LONG = "Bay 4 is shut. " * 130_000
framings = pytest.mark.parametrize(
    "headers", [{}, {"Content-Length": 1024 * MB}], ids=["chunked", "declared"]
)


def packed_zeros(megabytes):
    """One gzip stream. A flushed block can be repeated, which is quicker than packing it all."""
    packer = zlib.compressobj(wbits=31)
    first, later = (packer.compress(bytes(MB)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + later * (megabytes - 1)


def huge_page(request):
    kind = {"Content-Type": "text/plain"}
    if request.path == "/packed":
        request.send(200, packed_zeros(4096), kind | {"Content-Encoding": "gzip"})
    elif request.path == "/packed-twice":
        twice = gzip.compress(packed_zeros(4096))
        request.send(200, twice, kind | {"Content-Encoding": "gzip, gzip"})
    else:
        request.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/plain\r\n\r\n")
        request.wfile.writelines(GIGABYTE)


@pytest.fixture(scope="module")
def install(django_db_setup, django_db_blocker):
    port = free_port()
    with django_db_blocker.unblock(), LoopbackServer(huge_page) as site:
        allowed = {"MINUTEBOOK_ALLOWED_FETCH_HOSTS": site.host}
        try:
            cast = Cast("acme")
            with capped("web", f"--port={port}", env=allowed, ready="Serving at"):
                yield SimpleNamespace(cast=cast, port=port, site=site)
        finally:
            call_command("flush", interactive=False, reset_sequences=False, verbosity=0)


@pytest.fixture
def agent(install):
    return Caller(install.port, install.cast.support.key, install.cast.support.start().session)


@pytest.fixture
def admin(install):
    return Caller(install.port, install.cast.admin.api.key)


@contextmanager
def nothing_saved():
    before = stored()
    yield
    assert stored() == before


@framings
@pytest.mark.parametrize("path", ["/api/v1/notes", "/api/v1/sources", "/mcp"])
def test_a_request(agent, path, headers):
    with nothing_saved():
        assert "2 MB" in agent.send(path, iter(GIGABYTE), headers).refusal


@pytest.mark.parametrize("depth", [40, 500, 300_000])
def test_the_depth_of_json(agent, depth):
    nested = '{"a":' * depth + "1" + "}" * depth
    action = f'{{"title": "Paint bay 4", "metrics_before": {nested}}}'
    with nothing_saved():
        for reply in (
            agent.send("/api/v1/actions", action),
            agent.send("/mcp", tool_call("recommend_action", action)),
            agent.tool("recommend_action", title="Paint bay 4", metrics_before=nested[:1_000_000]),
        ):
            assert "32 deep" in reply.refusal


def test_a_query(agent):
    with nothing_saved():
        for reply in (
            agent.post("search", query=LONG),
            agent.post("context", work=LONG),
            agent.tool("search_memory", query=LONG),
            agent.tool("get_context", work=LONG),
        ):
            assert "2,000" in reply.refusal


@pytest.mark.parametrize("text", [LONG, "a\n\n" * 390_000], ids=["one paragraph", "many"])
def test_a_document(agent, text):
    path = "topics/bays.md"
    assert agent.post("documents", path=path, text="Bay 1.").status < 300
    with nothing_saved():
        for reply in (
            agent.post("documents", path="topics/new.md", text=text),
            agent.post("documents", path=path, append=text),
            agent.tool("memory_write", path=path, text=text),
            agent.tool("memory_edit", path=path, old="Bay 1.", new=text),
        ):
            assert "200,000" in reply.refusal


def test_a_message_takes_its_batch_with_it(agent):
    messages = [{"role": "user", "content": text} for text in ("Hello.", LONG)]
    with nothing_saved():
        reply = agent.post(f"sessions/{agent.session}/messages", messages=messages)
        assert "100,000" in reply.refusal


def test_a_batch(agent):
    messages, notes = [{"role": "user", "content": "a"}] * 50_000, [{"text": "a"}] * 120_000
    with nothing_saved():
        assert "500" in agent.post(f"sessions/{agent.session}/messages", messages=messages).refusal
        for reply in (
            agent.post(f"sessions/{agent.session}/checkpoint", summary="Done.", notes=notes),
            agent.tool("context_checkpoint", summary="Done.", notes=notes),
        ):
            assert " 50 " in reply.refusal


@pytest.mark.parametrize("route", ["sources", "imports"])
def test_an_upload(admin, route):
    with nothing_saved():
        for reply in (
            admin.upload(route, "notes.txt", GIGABYTE),
            admin.upload(route, "notes.txt", GIGABYTE, {"Content-Length": 1025 * MB}),
            admin.upload(route, "notes.txt", [*GIGABYTE[:25], b"x"]),
        ):
            assert "25 MB" in reply.refusal


@pytest.mark.parametrize("page", ["plain", "packed", "packed-twice"])
def test_a_fetched_page(install, agent, page):
    with nothing_saved():
        assert "25 MB" in agent.post("sources", url=f"{install.site.url}/{page}").refusal


def test_an_archive_once_unpacked(admin):
    zipped = io.BytesIO()
    with (
        zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("notes.txt", "w") as member,
    ):
        member.writelines([*GIGABYTE, b"x"])
    files = {"notes.zip": zipped.getvalue(), "notes.jsonl.gz": packed_zeros(20_000)}
    before = stored()

    for name, content in files.items():
        assert admin.upload("imports", name, [content]).status == 202
    with capped("qcluster"):
        wait_for(lambda: not Import.objects.filter(status="reading").exists())

    assert ["1,024 MB" in run.error for run in Import.objects.all()] == [True, True]
    changed = {table for table, checksum in stored().items() if checksum != before[table]}
    assert not [table for table in changed if table.startswith("memory_")]
    assert not changed & {"governance_upload", "governance_importline"}


def test_waiting_proposals(install):
    sales = Caller(install.port, install.cast.sales.key, install.cast.sales.start().session)
    first = ok(install.cast.sales.post("proposals", text="Bay 1."))["id"]
    copied = Proposal.objects.values().get(id=first)
    del copied["id"]
    Proposal.objects.bulk_create(Proposal(**copied) for _ in range(499))
    with nothing_saved():
        assert "500" in sales.post("proposals", text="Bay 501.").refusal
        assert "500" in sales.tool("propose_memory", text="Bay 501.").refusal


def test_requests_a_minute(install):
    api = install.cast.add_agent("eager")
    eager = Caller(install.port, api.key)
    ok(api.get("me"))
    # A minute that is still to come can't end during the test.
    later = timezone.now() + timedelta(hours=1)
    KeyUse.objects.filter(key__agent__slug="eager").update(requests=6000, minute=later)
    with nothing_saved():
        for _ in range(50):
            assert "6,000" in eager.post("notes", text="Bay 4.").refusal
            assert "6,000" in eager.tool("write_memory", text="Bay 4.").refusal


def test_the_server_still_saves(agent):
    pieces = iter([b" " * MB, json.dumps({"text": "Bay 4."}).encode()])

    assert agent.send("/api/v1/notes", pieces).status == 201
    assert not agent.tool("write_memory", text="Bay 5.").body["result"]["isError"]
