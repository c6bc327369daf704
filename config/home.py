"""The folder that holds the embedded database and the generated secrets."""

import errno
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from config.errors import SetupError

# PostgreSQL won't run as root, and the user it runs as instead can't enter root's own home.
HOME_FOR_ROOT = Path("/var/lib/minutebook")
# PostgreSQL adds to its write-ahead log 16 MB at a time.
LEAST_ROOM = 32 * 1024**2


def home() -> Path:
    """Where the home is. It is created when something is first kept there."""
    if chosen := os.environ.get("MINUTEBOOK_HOME"):
        return Path(chosen).expanduser().resolve()
    if os.geteuid() == 0:
        return HOME_FOR_ROOT.resolve()
    return platformdirs.user_data_path("minutebook").resolve()


def secret(name: str) -> str:
    """A random value that is generated once and then stays the same."""
    path = home() / "secrets" / name
    with plain_errors():
        if not path.exists():
            _generate(path)
        value = path.read_text().strip()
    if not value:
        raise SetupError(f"The secret in {path} is empty. Restore that file from a backup.")
    return value


@contextmanager
def plain_errors() -> Iterator[None]:
    """Explain a failure to read or write in the home."""
    try:
        yield
    except OSError as error:
        mend = "Set MINUTEBOOK_HOME to a folder that you can write to."
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            mend = "Free some space on its disk."
        raise SetupError(f"Can't keep Minutebook's data in {home()}: {error}. {mend}") from error


def full_disk() -> str:
    """A message if the database has too little room to work in, and otherwise nothing."""
    free = shutil.disk_usage(home()).free
    if free >= LEAST_ROOM:
        return ""
    return f"The disk that holds {home()} is full, with {free // 1024**2} MB left. Free some space."


def _generate(path: Path) -> None:
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(secrets.token_urlsafe(48))
        draft.flush()
        os.fsync(draft.fileno())
        # A link appears whole and never replaces, so racing processes all read the winner's.
        with suppress(FileExistsError):
            os.link(draft.name, path)
