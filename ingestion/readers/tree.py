"""One view over a single file, a folder or a zip. Nothing is unpacked to disk."""

import gzip
import io
import os
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

from governance import ingestion_ports
from governance.errors import Invalid
from ingestion.readers import decoding, zips

_CLUTTER = frozenset(
    "__macosx .ds_store thumbs.db desktop.ini .git .hg .svn .obsidian .trash .idea .vscode .venv "
    "node_modules __pycache__ .gitkeep .gitignore .gitattributes".split()
)
# Sources take these, and imports never open them.
FOR_READING = (".pdf", ".docx", ".html", ".htm")
_SMALL, _GLANCE = 64 * 1024, 4096
# JSON that was copied from a chat comes between two fences.
_FENCED = re.compile(r"\A(\s*)```\w*[ \t]*(\n.*\n)```\s*\Z", re.DOTALL)
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, UnicodeDecodeError)


class Tree:
    """`open`, `lines` and `text` raise Invalid for a file that can't be read."""

    def __init__(
        self,
        files: Iterable[str],
        opener: Callable[[str], IO[bytes]],
        *,
        links: Iterable[str] = (),
        sizes: Mapping[str, int] | None = None,
        single: bool = False,
        wrapped: bool = False,
    ) -> None:
        files, links = sorted(filter(_wanted, files)), sorted(filter(_wanted, links))
        # The wrapping folder that names leave out, such as "export/".
        self.top = _top_folder(files + links) if wrapped else ""
        # Symbolic links. They aren't among `names`, and none is followed.
        self.links = [name.removeprefix(self.top) for name in links]
        self.single = single
        self._names = [name.removeprefix(self.top) for name in files]
        self._opener = opener
        # What a zip says that each member unpacks to.
        self._sizes = sizes or {}
        # These don't count towards the limit, so no more than their start may be unpacked.
        self._uncounted: set[str] = set()
        # A small file is looked at, and then read. It is unpacked and decoded only once.
        self._last = ("", "")

    def names(self) -> list[str]:
        return self._names

    def has_a_namesake(self, name: str) -> bool:
        """Say whether another folder has a file of this name."""
        return self._by_own_name[name.rpartition("/")[2].casefold()] > 1

    @cached_property
    def _by_own_name(self) -> Counter[str]:
        return Counter(name.rpartition("/")[2].casefold() for name in self._names)

    def open(self, name: str) -> IO[bytes]:
        """A name that ends in .gz gives what it unpacks to."""
        with ExitStack() as stack, _readable(name):
            stream: Any = stack.enter_context(self._opener(self.top + name))
            if name.lower().endswith(".gz"):
                stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
            return io.BufferedReader(_Stream(name, stream, stack.pop_all()))

    def lines(self, name: str) -> IO[str]:
        """The text as a stream, for a file too large to hold."""
        if self._last[0] != name:
            with self.open(name) as stream:
                start = stream.read(_SMALL)
            if len(start) == _SMALL:
                if name in self._uncounted:
                    raise decoding.NotText("application/octet-stream")
                with self.open(name) as stream:
                    encoding = decoding.encoding_of(stream)
                return decoding.as_text(self.open(name), encoding)
            text = decoding.decode(start)
            is_json = name.lower().endswith((".json", ".jsonl", ".ndjson"))
            self._last = (name, _FENCED.sub(r"\1\2", text) if is_json else text)
        return io.StringIO(self._last[1])

    def text(self, name: str) -> str:
        with self.lines(name) as lines:
            return lines.read()

    def refuse_if_too_large(self) -> None:
        """A zip's member is never read past its declared size, but a .gz declares none to trust."""
        sizes = {name: self._sizes.get(self.top + name, 0) for name in self._names}
        if (unpacked := sum(sizes.values())) > ingestion_ports.UNPACKED_BYTES:
            self._uncounted = {name for name in sizes if not self._is_read(name)}
            unpacked -= sum(map(sizes.__getitem__, self._uncounted))
        for name in self._names:
            if name.lower().endswith(".gz") and unpacked <= ingestion_ports.UNPACKED_BYTES:
                unpacked += self._size(name, ingestion_ports.UNPACKED_BYTES - unpacked)
        if unpacked > ingestion_ports.UNPACKED_BYTES:
            raise Invalid(
                f"This file unpacks to more than "
                f"{ingestion_ports.UNPACKED_BYTES / 1024**2:,.0f} MB. "
                "Import it in smaller parts.",
                field="file",
                code="too_large",
            )

    def _is_read(self, name: str) -> bool:
        """Say whether it counts. An export's pictures and sound are only looked at."""
        if name.lower().endswith((".xlsx", *FOR_READING)):
            return name.lower().endswith(".xlsx")
        try:
            with self.open(name) as stream:
                decoding.encoding_of(io.BytesIO(stream.read(_GLANCE)))
        except Invalid as refusal:
            return refusal.code != "not_text"
        return True

    def _size(self, name: str, most: int) -> int:
        size = 0
        try:
            with self.open(name) as stream:
                while size <= most and (block := stream.read(1024**2)):
                    size += len(block)
        except Invalid:
            # Whoever reads this file meets the same damage, and reports it.
            return size
        return size


@contextmanager
def open_tree(path: Path, name: str) -> Iterator[Tree]:
    """`name` is the file's real name, which an upload's temporary path lacks."""
    with ExitStack() as stack:
        with _readable(name):
            if path.is_dir():
                files, links = _walk(path)
                tree = Tree(files, lambda n: (path / n).open("rb"), links=links, wrapped=True)
            elif zips.is_zip(path, name):
                archive = zips.Archive(stack.enter_context(path.open("rb")))
                tree = Tree(
                    archive.files,
                    archive.open,
                    links=archive.links,
                    sizes={name: one.file_size for name, one in archive.files.items()},
                    wrapped=True,
                )
            else:
                only = name.replace("\\", "/").rpartition("/")[2] or "file"
                tree = Tree([only], lambda _: path.open("rb"), single=True)
        tree.refuse_if_too_large()
        yield tree


class _Stream(io.RawIOBase):
    """Damage shows only as a file is read, and should have a name then too."""

    def __init__(self, name: str, stream: IO[bytes], stack: ExitStack) -> None:
        self._name, self._stream, self._stack = name, stream, stack

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _readable(self._name):
            block = self._stream.read(len(buffer))
        buffer[: len(block)] = block
        return len(block)

    def close(self) -> None:
        self._stack.close()
        super().close()


@contextmanager
def _readable(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.strerror:
            message = f"“{name}” can't be read: {error.strerror.lower()}."
        else:
            message = f"“{name}” is damaged or incomplete. Export or download it again."
        raise Invalid(message, field="file", code="broken_file") from error


def _walk(folder: Path) -> tuple[list[str], list[str]]:
    files, links, waiting = [], [], [""]
    while waiting:
        prefix = waiting.pop()
        with os.scandir(folder / prefix) as found:
            for item in found:
                if item.is_symlink():
                    links.append(prefix + item.name)
                elif item.is_file():
                    files.append(prefix + item.name)
                elif item.is_dir() and _wanted(item.name):
                    waiting.append(f"{prefix}{item.name}/")
    return files, links


def _wanted(name: str) -> bool:
    parts = name.lower().split("/")
    return _CLUTTER.isdisjoint(parts) and not parts[-1].startswith(("._", "~$", ".~lock."))


def _top_folder(names: list[str]) -> str:
    top = names[0].partition("/")[0] + "/" if names else ""
    return top if all(name.startswith(top) for name in names) else ""
