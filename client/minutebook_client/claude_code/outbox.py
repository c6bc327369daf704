"""The conversations that have something to send, and what went wrong in sending it."""

import os
import sys
from pathlib import Path

from minutebook_client.claude_code import files
from minutebook_client.claude_code.conversation import Conversation, folder_of


def add(conversation: Conversation) -> None:
    with _lock(conversation.connection):
        files.replace(_ticket(conversation), os.urandom(8))


def remove(conversation: Conversation, issued: bytes) -> None:
    """Unless a hook has asked again in the meantime."""
    with _lock(conversation.connection):
        if _ticket(conversation).read_bytes() == issued:
            _ticket(conversation).unlink()


def tickets(connection: dict) -> list[Path]:
    return sorted((folder_of(connection) / "outbox").glob("*.due"))


def start_sender(*awaited: str) -> int:
    """Start it, and return its process id. `awaited` is a conversation's id and a prompt's."""
    command = [sys.executable, "-P", "-m", "minutebook_client", "hook", "claude-code", "--send"]
    return os.posix_spawn(
        sys.executable,
        [*command, *awaited],
        os.environ,
        # Claude Code would wait for whatever keeps the hook's output open.
        file_actions=[(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 1, 2)],
        setsid=True,
    )


def complain(connection: dict, said: str) -> None:
    files.replace(folder_of(connection) / "complaint.txt", said.encode(errors="replace"))


def take_complaint(connection: dict) -> str:
    path = folder_of(connection) / "complaint.txt"
    try:
        said = path.read_bytes().decode()
    except FileNotFoundError:
        return ""
    path.unlink(missing_ok=True)
    return said


def _ticket(conversation: Conversation) -> Path:
    return folder_of(conversation.connection) / "outbox" / f"{conversation.id}.due"


def _lock(connection: dict) -> files.Lock:
    return files.Lock(folder_of(connection) / "state.lock")
