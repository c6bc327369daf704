"""`make test-installs`: what a user gets, with today's releases of every dependency.

PYTHONS names the interpreters, separated by spaces. This reaches the package index.
"""

import pytest

from tests.installs import journey
from tests.installs.installed import IS_ROOT, PYTHONS, Installed
from tests.installs.journey import Caller, eventually
from tests.memory.search.tiny_bert import TinyBert
from tests.running import ROOT, free_port
from tests.scripted_model import ScriptedModel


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
