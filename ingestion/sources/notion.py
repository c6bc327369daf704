"""Notion's API. No message or log line here repeats the token, or Notion's own words."""

import logging
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qs, urlsplit
from uuid import UUID

import httpx
from django.conf import settings
from notion_client import Client
from notion_client.errors import HTTPResponseError, RequestTimeoutError

from governance import ingestion_ports
from governance.errors import Invalid
from governance.lib import outbound
from governance.lib.waiting import within
from ingestion.readers.sources.notion_blocks import Block, Unshared, Writer, words

VERSION = "2025-09-03"
SECONDS = 90
ATTEMPTS = 4
BLOCKS_AT_ONCE = 100
PAGES_AT_ONCE = 50

_ID = re.compile(r"(?:^|[/-])([0-9a-f]{32}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})/?$", re.I)
_PASSING = (429, 500, 502, 503, 504, 529)
_BAD_TOKEN = "Notion doesn't accept this token. Copy it again from the integration's settings."
_REFUSALS = {
    400: "Notion refused the request. Check that this is a page, and not a database.",
    401: _BAD_TOKEN,
    403: "The integration may not read content. Allow that in its settings in Notion.",
    404: (
        "This page doesn't exist, or isn't shared with the integration. "
        "In Notion, open the page's menu and add the integration under Connections."
    ),
    429: "Notion is limiting this integration's requests. Try again in a few minutes.",
}

# The client's own logger prints Notion's answers. This one is attached to nothing.
_unheard = logging.Logger("notion_client")
_unheard.disabled = True


def page_id(page: str) -> str:
    """From an id, with or without dashes, or from an address."""
    try:
        address = urlsplit(page.strip())
        # A page that is open over a database is named by `p`, and the database by the path.
        places = [*parse_qs(address.query).get("p", []), address.path]
    except ValueError:
        places = []
    for place in places:
        if found := _ID.search(place):
            return str(UUID(found[1]))
    raise _failed("That isn't a Notion page's address or id. In Notion, use Copy link.")


def read_page(token: str, page: str) -> ingestion_ports.Text:
    wanted = page_id(page)
    with _connected(token) as notion:
        found = notion.ask(notion.client.pages.retrieve, page_id=wanted)
        if found.get("in_trash"):
            raise _failed("This page is in Notion's trash. Restore it first.")
        writer = Writer(notion.children, ingestion_ports.SOURCE_LENGTH)
        text = writer.markdown(wanted)
        return ingestion_ports.Text(_title(found), text, url=found["url"], remark=writer.remark)


def find_pages(
    token: str, query: str, cursor: str | None
) -> tuple[list[ingestion_ports.NotionPage], str | None]:
    with _connected(token) as notion:
        found = notion.ask(
            notion.client.search,
            refusals={400: "Notion refused this search. Start it again from its first page."},
            query=query.encode(errors="replace").decode(),
            filter={"property": "object", "value": "page"},
            sort={"timestamp": "last_edited_time", "direction": "descending"},
            page_size=PAGES_AT_ONCE,
            **({"start_cursor": cursor} if cursor else {}),
        )
        pages = [
            ingestion_ports.NotionPage(page["id"], _title(page) or "Untitled", page["url"])
            for page in found["results"]
            if not page.get("in_trash")
        ]
        return pages, found["next_cursor"] if found["has_more"] else None


def _title(page: Block) -> str:
    """In a database, the title property can have any name."""
    titles = (field["title"] for field in page["properties"].values() if field["type"] == "title")
    return words(next(titles, []))


def _failed(message: str) -> Invalid:
    return Invalid(message, code="notion_failed")


class _Connection:
    """Retries by itself, as the client's own retries would wait past the deadline."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self._deadline = time.monotonic() + SECONDS

    def ask(
        self, endpoint: Callable[..., Any], refusals: dict[int, str] | None = None, **arguments: Any
    ) -> Block:
        for attempt in range(1, ATTEMPTS + 1):
            try:
                return within(self._time_left(), lambda: endpoint(**arguments))
            except HTTPResponseError as error:
                status, asked = error.status, error.headers.get("Retry-After", "")
            pause = int(asked) if asked.isdecimal() else attempt
            if status not in _PASSING or attempt == ATTEMPTS or pause >= self._time_left():
                break
            time.sleep(pause)
        if status == 404 and "block_id" in arguments:
            raise Unshared
        messages = _REFUSALS | (refusals or {})
        raise _failed(messages.get(status, f"Notion answered {status}. Try again later."))

    def children(self, block_id: str) -> Iterator[Block]:
        arguments = {"block_id": block_id, "page_size": BLOCKS_AT_ONCE}
        while True:
            found = self.ask(self.client.blocks.children.list, None, **arguments)
            yield from found["results"]
            if not found["has_more"]:
                return
            arguments["start_cursor"] = found["next_cursor"]

    def _time_left(self) -> float:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError
        return left


@contextmanager
def _connected(token: str) -> Iterator[_Connection]:
    token = token.strip()
    # The HTTP library would quote, in its error, a token that can't go in a header.
    if not re.fullmatch(r"[!-~]+", token):
        raise _failed(_BAD_TOKEN)
    with httpx.Client(verify=outbound.ssl_context(), trust_env=False) as http:
        client = Client(
            client=http,
            auth=token,
            base_url=settings.MINUTEBOOK_NOTION_URL,
            notion_version=VERSION,
            timeout_ms=SECONDS * 1000,
            retry=False,
            logger=_unheard,
        )
        try:
            yield _Connection(client)
        except Unshared:
            raise _failed(_REFUSALS[404]) from None
        except (TimeoutError, RequestTimeoutError):
            raise _failed(
                f"Notion took over {SECONDS} seconds. Try again, or export the page as Markdown "
                "and add the file."
            ) from None
        except httpx.HTTPError:
            raise _failed("Notion couldn't be reached. Try again later.") from None
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise _failed("Notion's answer wasn't in the form that its API describes.") from error
