"""A full disk and a taken port."""

import errno
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.config.processes import postgres_of
from tests.installs import journey
from tests.installs.journey import Caller, eventually
from tests.running import Home, running, temporary_home
from tests.soak.checks import require_notes
from tests.soak.traffic import SlowModel, words


@pytest.fixture
def small_disk():
    with tempfile.TemporaryDirectory(prefix="minutebook-disk-") as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=400m", "tmpfs", folder]
        if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
            pytest.skip("This user can't mount a tmpfs.")
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    filler = disk / "filler"
    with filler.open("ab", buffering=0) as file, pytest.raises(OSError) as stopped:
        while True:
            file.write(bytes(1 << 20))
    assert stopped.value.errno == errno.ENOSPC
    return filler


def test_a_full_disk_is_named_and_service_returns_with_space(small_disk):
    home, notes = Home(small_disk / "home"), {}

    def save():
        text = " ".join(words() for _ in range(30))
        response = agent.post("notes", json={"text": text})
        if response.is_success:
            notes[response.json()["id"], 1] = text
        return response

    with SlowModel() as model, running(journey.using(model), home=home) as server:
        journey.set_up(Caller(server.url), server.output)
        keys = journey.issue_keys(server.manage, "support")
        agent, admin = Caller(server.url, keys["support"]), Caller(server.url, keys["admin"])
        journey.ok(save())

        filler = fill(small_disk)
        refusal = next(answer for _ in range(2000) if (answer := save()).is_error)
        assert (refusal.status_code, refusal.json()["code"]) == (507, "disk_full")
        # A read counts against its key, so it may need room too.
        assert agent.get("notes").status_code in (200, 507)

        # PostgreSQL may or may not find the room to recover.
        postgres_of(home).kill()
        assert save().status_code in (201, 503, 507)
        assert server.process.poll() is None

        filler.unlink()
        eventually(lambda: save().is_success)
        given = admin.write("feedback", agent="support", event="negative", text="Too slow.")
        eventually(lambda: admin.read(f"feedback/{given['id']}")["proposal"], 240)
        require_notes(server.home, notes)

    fill(small_disk)
    refused = Home(small_disk / "new").manage("up", "--port=0", check=False)
    assert refused.returncode == 1
    assert "Free some space" in refused.stderr
    assert "Traceback" not in refused.stderr


@pytest.mark.parametrize("command", ["up", "web"])
def test_a_taken_port_is_named(command):
    with temporary_home() as home, socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = home.manage(command, f"--port={port}", check=False)

    assert refused.returncode == 1
    assert refused.stderr.startswith(f"Port {port} on 127.0.0.1 is already in use.")
