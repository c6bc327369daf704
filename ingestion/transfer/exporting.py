"""An export as a stream of bytes. Whoever asks for one calls `begin_export` first."""

import time
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, cast

from governance.access.actor import Actor
from ingestion.transfer import archive_writing, markdown_writing
from ingestion.transfer.holdings import Holdings, snapshot
from memory.models import Agent

MARKDOWN, ARCHIVE = FORMATS = ("markdown", "archive")

_CHUNK_BYTES = 64 * 1024


def download(actor: Actor, agent: Agent | None, format: str) -> Iterator[bytes]:
    """A zip of the Markdown folder, or the archive's JSON."""
    with snapshot(actor.company, agent) as held:
        yield from zipped(held, format) if format == MARKDOWN else archive(held)


def size(held: Holdings, format: str) -> int:
    """How many items the export will have."""
    return (markdown_writing if format == MARKDOWN else archive_writing).size(held)


def archive(held: Holdings) -> Iterator[bytes]:
    waiting = _Waiting()
    for piece in archive_writing.pieces(held):
        waiting.write(piece.encode())
        yield from waiting.taken(_CHUNK_BYTES)
    yield from waiting.taken()


def zipped(held: Holdings, format: str) -> Iterator[bytes]:
    files: Iterable[tuple[str, Iterable[bytes]]]
    if format == MARKDOWN:
        files = ((path, [text.encode()]) for path, text in markdown_writing.files(held))
    else:
        files = [(archive_writing.NAME, archive(held))]
    waiting, now = _Waiting(), time.localtime()[:6]
    with zipfile.ZipFile(cast(IO[bytes], waiting), "w") as bundle:
        for path, chunks in files:
            member = zipfile.ZipInfo(path, now)
            member.compress_type = zipfile.ZIP_DEFLATED
            with bundle.open(member, "w", force_zip64=format == ARCHIVE) as file:
                for chunk in chunks:
                    file.write(chunk)
                    yield from waiting.taken(_CHUNK_BYTES)
    yield from waiting.taken()


class _Waiting:
    """Bytes that are written but not yet sent. It can't seek, so `zipfile` never goes back."""

    def __init__(self) -> None:
        self._bytes = bytearray()

    def write(self, chunk: bytes) -> int:
        self._bytes += chunk
        return len(chunk)

    def flush(self) -> None:
        """`taken` does that."""

    def taken(self, at_least: int = 1) -> Iterator[bytes]:
        if len(self._bytes) >= at_least:
            chunk, self._bytes = bytes(self._bytes), bytearray()
            yield chunk
