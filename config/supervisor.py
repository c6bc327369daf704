"""Runs commands as child processes, restarts those that die, and stops them all together."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from config import database
from config.errors import SetupError
from config.signals import StopRequest

logger = logging.getLogger(__name__)

SECONDS_TO_START = 120
SECONDS_TO_FINISH = 3  # For requests and jobs under way when it is time to stop.
SECONDS_BETWEEN_CHECKS = 1
POLL_SECONDS = 0.05


class Child:
    """A command in a process group of its own, so that whatever it forks ends with it."""

    def __init__(self, arguments: Sequence[str], pass_fds: Sequence[int]) -> None:
        self.name = arguments[0]
        self.arguments = arguments
        self.pass_fds = pass_fds
        self.start()

    def start(self) -> None:
        # Find this copy of the code, and never a `config` in the operator's current folder.
        paths = [os.environ.get("PYTHONPATH"), str(Path(__file__).resolve().parent.parent)]
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "config.child", *self.arguments],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))},
            stdin=subprocess.PIPE,  # Never written to: see config.child.
            pass_fds=self.pass_fds,
            # Not a session: Linux shares the cores evenly among those, whatever their niceness.
            process_group=0,
        )

    def has_exited(self) -> bool:
        return self.process.poll() is not None

    def kill(self) -> None:
        # macOS answers with a permission error when only dead processes remain.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


class Supervisor:
    """A context manager. Inside it, Ctrl-C, SIGTERM and SIGHUP all ask for an orderly stop."""

    def __init__(self) -> None:
        self.children: list[Child] = []
        # It outlasts the block, so a second Ctrl-C can't cut the database's stop short.
        self.stopping = StopRequest()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for child in self.children:
            child.process.terminate()
        deadline = time.monotonic() + SECONDS_TO_FINISH
        while time.monotonic() < deadline and not all(map(Child.has_exited, self.children)):
            time.sleep(POLL_SECONDS)
        for child in self.children:
            child.kill()

    def start(self, *arguments: str, pass_fds: Sequence[int] = ()) -> None:
        self.children.append(Child(arguments, pass_fds))

    def wait_until(self, ready: Callable[[], bool]) -> bool:
        """Wait for the children to be ready. False means that a stop was asked for first."""
        deadline = time.monotonic() + SECONDS_TO_START
        while not self.stopping:
            if ready():
                return True
            for child in filter(Child.has_exited, self.children):
                raise SetupError(f"`{child.name}` stopped while starting. Its messages are above.")
            if time.monotonic() > deadline:
                raise SetupError(f"The server wasn't healthy after {SECONDS_TO_START} seconds.")
            time.sleep(POLL_SECONDS)
        return False

    def watch(self) -> None:
        """Keep the children and the database running until a stop is asked for."""
        next_check = time.monotonic()
        while not self.stopping:
            if time.monotonic() >= next_check:
                self._revive()
                next_check = time.monotonic() + SECONDS_BETWEEN_CHECKS
            time.sleep(POLL_SECONDS)

    def _revive(self) -> None:
        database.keep_running()
        for child in filter(Child.has_exited, self.children):
            logger.warning(
                "Restarting `%s`: it ended with %s.", child.name, child.process.returncode
            )
            child.kill()
            child.start()
