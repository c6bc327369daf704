"""An export on disk. It is written under another name first, so it is whole or not there."""

import errno
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from governance.errors import Invalid
from ingestion.readers.tree import open_tree
from ingestion.transfer import archive_reading, exporting, markdown_writing
from ingestion.transfer.exporting import ARCHIVE, MARKDOWN
from ingestion.transfer.holdings import Holdings

_CAUSES = {
    errno.ENOSPC: "the disk is full",
    errno.EDQUOT: "your share of the disk is full",
    errno.EACCES: "you don't have permission",
    errno.EPERM: "you don't have permission",
}


def require_room(path: Path, format: str) -> None:
    """Nothing of the user's is overwritten, apart from an earlier archive."""
    with _plain_errors(path):
        if not path.parent.is_dir():
            raise Invalid(f"There is no folder {path.parent}.")
        if format == MARKDOWN and path.suffix.lower() == ".json":
            raise Invalid("Markdown is a folder or a .zip. For JSON, add --format archive.")
        if not path.exists():
            return
        if not path.is_dir():
            if format != ARCHIVE or not _is_archive(path):
                raise Invalid(f"{path} is there already. Choose another name, or remove it.")
        elif not _is_folder(path, format):
            raise Invalid(f"{path} is a folder. Name a file, such as {path / 'memory.json'}.")
        elif any(path.iterdir()):
            raise Invalid(f"{path} isn't empty. Name a new or an empty folder.")


def save(held: Holdings, path: Path, format: str) -> None:
    # A folder that is there may be a mount, or someone's working directory, so it stays.
    within = path if path.is_dir() else path.parent
    with _plain_errors(path), tempfile.TemporaryDirectory(".partial", ".", within) as scratch:
        draft = Path(scratch, "export")
        if _is_folder(path, format):
            _write_folder(draft, markdown_writing.files(held))
        else:
            zipped = path.suffix.lower() == ".zip"
            _write_file(
                draft, exporting.zipped(held, format) if zipped else exporting.archive(held)
            )
        if within == path:
            for part in draft.iterdir():
                part.rename(path / part.name)
        else:
            draft.replace(path)


def _is_folder(path: Path, format: str) -> bool:
    return format == MARKDOWN and path.suffix.lower() != ".zip"


def _is_archive(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with open_tree(path, path.name) as tree:
            return archive_reading.recognises(tree)
    except Invalid:
        return False


def _write_folder(folder: Path, files: Iterable[tuple[str, str]]) -> None:
    folder.mkdir(mode=0o700)
    made = {folder}
    for name, text in files:
        file = folder / name
        if file.parent not in made:
            file.parent.mkdir(parents=True, exist_ok=True)
            made.add(file.parent)
        with file.open("xb") as stream:
            stream.write(text.encode())


def _write_file(file: Path, chunks: Iterable[bytes]) -> None:
    file.touch(mode=0o600)
    with file.open("wb") as stream:
        stream.writelines(chunks)
        stream.flush()
        # It may be about to replace the only other copy.
        os.fsync(stream.fileno())


@contextmanager
def _plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = _CAUSES.get(error.errno or 0) or (error.strerror or str(error)).lower()
        raise Invalid(f"{path} can't be written: {cause}. Nothing was saved.") from error
