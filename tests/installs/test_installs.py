"""`make test-installs`: what a user gets, with today's releases of every dependency.

PYTHONS names the interpreters, separated by spaces. This reaches the package index.
"""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from tests.installs import journey
from tests.installs.journey import Caller, eventually
from tests.memory.search.tiny_bert import TinyBert
from tests.running import ROOT, free_port
from tests.scripted_model import ScriptedModel

UV = shutil.which("uv") or shutil.which("uv", path=Path(sys.executable).parent)
PYTHONS = os.environ.get("PYTHONS", "").split() or [sys.executable]
IS_ROOT = os.geteuid() == 0

pytestmark = pytest.mark.skipif(not UV, reason="uv isn't installed.")


def uv(*arguments):
    # As pytest was started, for the suite hides the system's certificates.
    env = {k: v for k, v in psutil.Process().environ().items() if k != "PYTHONPATH"}
    subprocess.run([UV, "--quiet", *arguments], env=env, cwd="/", check=True)


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    # By way of the source archive, so that both are tried.
    uv("build", "--out-dir", folder, ROOT)
    uv("build", "--out-dir", folder, ROOT / "client")
    return {path.name.partition("-")[0]: path for path in folder.glob("*.whl")}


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

    def add(self, requirement):
        uv("pip", "install", "--python", self.venv, requirement)

    def run(self, program, *arguments):
        command = [self.venv / "bin" / program, *arguments]
        result = subprocess.run(command, capture_output=True, timeout=300, **self.options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result

    def manage(self, *arguments):
        return self.run("minutebook", *arguments)

    @contextmanager
    def up(self, port):
        log = self.folder / "up.log"
        with log.open("w") as file:
            command = [self.venv / "bin/minutebook", "up", f"--port={port}"]
            process = subprocess.Popen(command, stdout=file, stderr=file, **self.options)
        try:
            eventually(lambda: "link:" in log.read_text() or process.poll() is not None, 400)
            assert process.poll() is None
            yield log
        finally:
            process.terminate()
            process.wait(60)
            print(log.read_text())
        assert process.returncode == 0


@pytest.fixture
def folder():
    # Not under pytest's tmp_path, which other users can't enter.
    with tempfile.TemporaryDirectory(prefix="minutebook-install-") as name:
        yield Path(name)


@pytest.mark.parametrize(("source", "user"), [("wheel", "root"), ("git", "ordinary")])
@pytest.mark.parametrize("python", PYTHONS)
def test_a_fresh_install_does_the_main_job(folder, wheels, python, source, user):
    install = Installed(folder, python, user if IS_ROOT else "ordinary")
    install.add(wheels["minutebook"] if source == "wheel" else f"git+{ROOT.as_uri()}")
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    # A model in a folder goes through the converter's process and ONNX Runtime, with no download.
    embedder = TinyBert().write(folder / "embedder")
    for path in embedder.rglob("*"):
        path.chmod(0o755)

    with ScriptedModel() as model:
        install.env.update(journey.using(model), MINUTEBOOK_EMBEDDINGS=f"folder:{embedder}")
        with install.up(port) as log:
            browser = Caller(url)
            journey.set_up(browser, log.read_text())
            install.manage("add_agent", "support", "--company=acme")
            issue = ("issue_key", "--company=acme", "--scopes=read,write,decide")
            key = install.manage(*issue[:2], "--agent=support").stdout.strip()
            admin = Caller(url, install.manage(*issue, f"--person={journey.EMAIL}").stdout.strip())

            journey.teach_a_lesson(admin, Caller(url, key), model)
            prompt = (ROOT / "ingestion/lessons/prompt.txt").read_text()
            assert prompt.strip() in model.requests[0].prompt
            assert journey.LESSON in journey.context_over_mcp(url, key)
            model.answer = lambda body: {"facts": []}
            assert "Refunds take five days." in journey.add_a_pdf(admin)["text"]
            eventually(lambda: not admin.read("status")["pending_embeddings"])
            journey.ok(browser.get("/api/v1/docs"))
            install.manage("backup", "backup.zip")
            assert '"level": "error"' not in log.read_text()
            assert "Warning" not in log.read_text()


@pytest.mark.parametrize("python", PYTHONS)
def test_the_client_installs_alone(folder, wheels, python):
    install = Installed(folder, python, "root" if IS_ROOT else "ordinary")
    install.add(wheels["minutebook_client"])

    script = (
        "from importlib.metadata import distributions; from minutebook_client import Minutebook;"
        "Minutebook('http://127.0.0.1', 'key').close();"
        "print(*(found.name.lower() for found in distributions()))"
    )
    installed = install.run("python", "-c", script).stdout.split()
    assert "httpx" in installed
    assert not {"django", "minutebook"} & set(installed)
