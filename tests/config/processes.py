"""Finds the processes that belong to a home."""

from contextlib import suppress

import psutil


def processes_of(home):
    """Commands carry the home in their environment, and PostgreSQL in its arguments."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.status() == psutil.STATUS_ZOMBIE:
                continue
            if any(str(home.path) in word for word in process.cmdline()) or (
                process.environ().get("MINUTEBOOK_HOME") == str(home.path)
            ):
                found.append(process)
    return found


def postgres_of(home):
    pid_file = home.path / "postgres" / "data" / "postmaster.pid"
    return psutil.Process(int(pid_file.read_text().split()[0]))


def child_of(server, command):
    for child in psutil.Process(server.pid).children():
        with suppress(psutil.Error):
            if command in child.cmdline():
                return child
    return None
