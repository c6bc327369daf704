import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

from config.bodies import WholeBodies

CHUNKED = [(b"transfer-encoding", b"chunked")]


def exchange(headers, *events):
    """Return what the application saw, and what the client was sent, at a limit of 6 bytes."""
    seen, sent, waiting = [], [], list(events)

    async def app(scope, receive, send):
        seen.append((scope["headers"], (await receive())["body"]))

    async def receive():
        return waiting.pop(0) if waiting else {"type": "http.disconnect"}

    async def send(event):
        sent.append(event)

    call = WholeBodies(app, limit=6)({"type": "http", "headers": headers}, receive, send)
    # Playwright may have left an event loop running on this thread.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, call).result()
    return seen, sent


def chunk(body, more=True):
    return {"type": "http.request", "body": body, "more_body": more}


def test_a_chunked_body_arrives_whole_with_its_length():
    seen, _ = exchange(CHUNKED, chunk(b"abc"), chunk(b"def", more=False))
    assert seen == [([(b"content-length", b"6")], b"abcdef")]


def test_a_chunked_body_is_refused_as_soon_as_it_passes_the_limit():
    seen, sent = exchange(CHUNKED, chunk(b"abc"), chunk(b"defg"))
    assert (seen, sent[0]["status"]) == ([], 413)


def test_a_declared_length_over_the_limit_is_refused_unread():
    seen, sent = exchange([(b"content-length", b"7")])
    problem = json.loads(sent[1]["body"])
    assert (seen, problem["status"], problem["code"]) == ([], 413, "too_large")
    assert "6 bytes" in problem["detail"]


def test_an_abandoned_upload_never_reaches_the_application():
    assert exchange(CHUNKED, chunk(b"abc")) == ([], [])
