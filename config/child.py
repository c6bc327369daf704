"""Runs a command for the supervisor, and ends if the supervisor is killed outright."""

import os
import signal
import threading

from config import cli, database, embedded


def end_with_supervisor() -> None:
    # Standard input is a pipe that only the supervisor holds open, so this returns when it dies.
    os.read(0, 1)
    try:
        if not database.outside_url(os.environ):
            embedded.server().leave()
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=end_with_supervisor, daemon=True).start()
    cli.main()
