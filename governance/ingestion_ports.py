"""What pages and routes need from `ingestion`, which they can't import. It plugs itself in."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from governance.access.actor import Actor
    from memory.models import Agent

UPLOAD_BYTES = 25 * 1024 * 1024
UNPACKED_BYTES = 1024**3
SOURCE_LENGTH = 5_000_000


@dataclass(frozen=True)
class Text:
    """What a file or a page says. The title is empty if it has none."""

    title: str
    text: str
    url: str = ""
    # What was left out, such as "Pages 3 and 4 are scans, and have no text."
    remark: str = ""


@dataclass(frozen=True)
class NotionPage:
    id: str
    title: str
    url: str


class SourceReader(Protocol):
    """Reads sources. Each method raises a Refusal that names the cause."""

    def file(self, name: str, content: bytes) -> Text: ...

    def url(self, url: str) -> Text: ...

    def notion_page(self, token: str, page: str) -> Text:
        """`page` is an id or an address."""

    def notion_pages(
        self, token: str, query: str, cursor: str | None
    ) -> tuple[list[NotionPage], str | None]:
        """Return the pages that are shared with the integration, and the cursor for more."""


class Exporter(Protocol):
    def download(self, actor: "Actor", agent: "Agent | None", format: str) -> Iterator[bytes]:
        """A zip of the Markdown folder, or the archive's JSON."""


sources: SourceReader
exports: Exporter
