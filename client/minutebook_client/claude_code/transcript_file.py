"""Claude Code's transcript on disk: JSON lines, written a moment after what they record."""

import json
import time
from collections.abc import Iterator
from pathlib import Path

_KINDS = ("user", "assistant", "attachment")


def entries(path: str, start: int = 0) -> Iterator[dict]:
    """Yield the entries from a byte on. A prompt that came in mid-turn looks like any other."""
    for line in _lines(path, start):
        try:
            entry = json.loads(line.decode(errors="replace").lstrip("\ufeff"))
        except (ValueError, RecursionError):
            continue
        if not (isinstance(entry, dict) and entry.get("type") in _KINDS):
            continue
        added = entry.get("attachment")
        if isinstance(added, dict) and added.get("type") == "queued_command":
            entry = added | entry | {"type": "user", "message": {"content": added.get("prompt")}}
        yield entry


def length(path: str) -> int:
    """Count the bytes in whole lines, since the last may be half written."""
    return sum(len(line) for line in _lines(path, 0) if line.endswith(b"\n"))


def wait_for(path: str, id: str, start: int, seconds: float) -> bool:
    """Wait until a whole line from that byte on holds the id, and say whether one does."""
    deadline, wanted = time.monotonic() + seconds, id.encode()
    while not any(wanted in line and line.endswith(b"\n") for line in _lines(path, start)):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def _lines(path: str, start: int) -> Iterator[bytes]:
    """There is no file until the first prompt, and Claude Code may rewrite it shorter."""
    file = Path(path)
    if file.is_file():
        with file.open("rb") as lines:
            lines.seek(start if start <= file.stat().st_size else 0)
            yield from lines
