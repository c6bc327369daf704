"""Minutebook in an environment of its own, as a user would install it."""

import os
import pwd
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from tests.installs.journey import eventually

UV = shutil.which("uv") or shutil.which("uv", path=Path(sys.executable).parent)
PYTHONS = os.environ.get("PYTHONS", "").split() or [sys.executable]
IS_ROOT = os.geteuid() == 0


def uv(*arguments):
    # As pytest was started, for the suite hides the system's certificates.
    env = {k: v for k, v in psutil.Process().environ().items() if k != "PYTHONPATH"}
    subprocess.run([UV, "--quiet", *arguments], env=env, cwd="/", check=True)


class Installed:
    """An environment that its user can read, and nothing of the checkout."""

    def __init__(self, folder, python, user):
        self.folder, self.venv, self.own = folder, folder / "venv", folder / "user"
        self.env = {
            "PATH": os.defpath,
            "HOME": str(self.own),
            "PYTHONPYCACHEPREFIX": str(self.own / "compiled"),
        }
        self.options = {"cwd": self.own, "env": self.env, "text": True}
        folder.chmod(0o755)
        self.own.mkdir()
        if user == "root":
            self.env["MINUTEBOOK_HOME"] = str(folder / "home")
        elif IS_ROOT:
            account = pwd.getpwnam("nobody")
            os.chown(self.own, account.pw_uid, account.pw_gid)
            self.options.update(user=account.pw_uid, group=account.pw_gid, extra_groups=[])
        uv("venv", "--no-python-downloads", "--python", python, self.venv)
        try:
            self.run("python", "--version")
        except PermissionError:
            pytest.skip(f"An ordinary user can't run {python}. Name another in PYTHONS.")

    def add(self, *requirements):
        uv("pip", "install", "--python", self.venv, *requirements)

    def run(self, program, *arguments):
        command = [self.venv / "bin" / program, *arguments]
        result = subprocess.run(command, capture_output=True, timeout=300, **self.options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result

    def manage(self, *arguments):
        return self.run("minutebook", *arguments)

    @contextmanager
    def up(self, port, command="up", ready="link:"):
        log = self.folder / "up.log"
        with log.open("w") as file:
            arguments = [self.venv / "bin/minutebook", command, f"--port={port}"]
            process = subprocess.Popen(arguments, stdout=file, stderr=file, **self.options)
        try:
            eventually(lambda: ready in log.read_text() or process.poll() is not None, 400)
            assert process.poll() is None
            yield log
        finally:
            process.terminate()
            process.wait(60)
            print(log.read_text())
        assert process.returncode == 0
