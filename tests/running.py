"""Real Minutebook processes on a temporary home, for tests and benchmarks.

with running(env={"MINUTEBOOK_WORKERS": "1"}) as server:
    server.manage("add_company", "acme")
    urlopen(f"{server.url}/healthz")
"""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MANAGE = [sys.executable, str(ROOT / "manage.py")]
OPERATOR_SETTINGS = ("DATABASE_URL", "MINUTEBOOK_", "OPENAI_", "PG")
# A scan would take the replies that a test has scripted for other work.
WITHOUT_MODELS = dict.fromkeys(
    ("MINUTEBOOK_EMBEDDINGS", "MINUTEBOOK_ENTAILMENT", "MINUTEBOOK_FIND_OVERLAPS"), "off"
)
ONE_WEB_PROCESS = {"MINUTEBOOK_WEB_PROCESSES": "1"}
PATIENCE = 120  # Seconds. Only a hang should ever use it up.


class Home:
    """A home, and the environment that commands run in to use it."""

    def __init__(self, path, env=None, tree=ROOT):
        self.path, self.tree = Path(path), tree
        self._manage = [sys.executable, str(tree / "manage.py")]
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(OPERATOR_SETTINGS)}
        defaults = (
            WITHOUT_MODELS
            | ONE_WEB_PROCESS
            | {"MINUTEBOOK_HOME": str(path), "PYTHONPATH": str(tree)}
        )
        self.env = inherited | defaults | (env or {})

    def manage(self, *arguments, check=True, env=None):
        """Run a command to its end, and return it with its `stdout` and `stderr`."""
        result = subprocess.run(
            [*self._manage, *arguments],
            env=self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    def start(self, *arguments, **options):
        return subprocess.Popen([*self._manage, *arguments], env=self.env, text=True, **options)


class Server:
    """A running `up`."""

    def __init__(self, home, process, url, log):
        self.home = home
        self.manage = home.manage
        self.process = process
        self.pid = process.pid
        self.url = url
        self._log = log

    @property
    def output(self):
        """Everything printed so far, errors included."""
        return self._log.read_text()

    def stop(self, number=signal.SIGTERM):
        """Send a signal, and return the exit status."""
        self.process.send_signal(number)
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def _is_ready(self):
        assert self.process.poll() is None, self.output
        return "Minutebook is running" in self.output


@contextmanager
def temporary_home(env=None, tree=ROOT):
    # Not under pytest's tmp_path: as root, PostgreSQL's stand-in user could not enter it.
    with tempfile.TemporaryDirectory(prefix="minutebook-home-") as path:
        yield Home(path, env, tree)


@contextmanager
def running(env=None, *, home=None, host="127.0.0.1", port=None):
    """Start `up` and wait until it serves. Pass a `temporary_home()` to start one twice."""
    with ExitStack() as stack:
        home = home or stack.enter_context(temporary_home())
        home = Home(home.path, home.env | (env or {}), home.tree)
        port = port or free_port()
        log = stack.enter_context(tempfile.NamedTemporaryFile("a", prefix="minutebook-log-"))
        process = home.start("up", f"--host={host}", f"--port={port}", stdout=log, stderr=log)
        server = Server(home, process, f"http://{host}:{port}", Path(log.name))
        stack.callback(server.stop)
        wait_for(server._is_ready)
        yield server


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=PATIENCE):
    """Return `condition()` once it is true."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Still waiting after {seconds} seconds."
        time.sleep(0.02)
    return result
