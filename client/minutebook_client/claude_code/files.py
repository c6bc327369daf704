"""Where our own files are, and how any file is replaced."""

import os
from pathlib import Path


def config_folder() -> Path:
    return _base("XDG_CONFIG_HOME", ".config") / "minutebook" / "claude-code"


def state_folder() -> Path:
    return _base("XDG_STATE_HOME", ".local/state") / "minutebook" / "claude-code"


def replace(path: Path, content: bytes, mode: int = 0o600) -> None:
    """A reader sees all of the old or all of the new. A link stays a link."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(content)
        draft.chmod(mode)
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


class Lock:
    """Held across processes, and released if its holder dies."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __enter__(self) -> None:
        import fcntl  # Windows lacks it, and the bridge imports this module there too.

        self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
        self._file = self._path.open("a")
        fcntl.flock(self._file, fcntl.LOCK_EX)

    def __exit__(self, *exception: object) -> None:
        self._file.close()


def _base(variable: str, usual: str) -> Path:
    named = Path(os.environ.get(variable, ""))
    return named if named.is_absolute() else Path.home() / usual
