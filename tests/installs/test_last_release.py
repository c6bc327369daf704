"""A home that the last release made and left with work waiting, upgraded as the manual says."""

import json
import subprocess

import pytest

from tests.compatibility.stored import require_within
from tests.installs import journey
from tests.installs.installed import IS_ROOT, PYTHONS, Installed
from tests.installs.journey import Caller, eventually
from tests.running import ROOT, free_port
from tests.scripted_model import ScriptedModel

LAST_RELEASE = "357e00c"
WAITING_LESSON = "Name the carrier in every reply."


def install_last_release(install):
    pins = install.folder / "requirements.txt"
    shown = subprocess.run(
        ["git", "show", f"{LAST_RELEASE}:requirements.txt"], cwd=ROOT, capture_output=True
    )
    if shown.returncode:
        pytest.skip(f"This clone doesn't have commit {LAST_RELEASE}.")
    pins.write_bytes(shown.stdout)
    install.add("--constraint", pins, f"git+{ROOT.as_uri()}@{LAST_RELEASE}")


def upload(admin, table):
    file = {"file": ("notes.csv", table)}
    return journey.ok(admin.post("imports", files=file, data={"agent": "support"})).json()["id"]


def status_of(admin, run):
    return admin.read(f"imports/{run}")["status"]


def demo_archive(install, name):
    install.manage("export_memory", name, "--company=demo", "--format=archive")
    archive = json.loads((install.own / name).read_text())
    del archive["minutebook"], archive["exported_at"]
    return archive


def test_up_brings_a_home_forward_with_its_waiting_jobs_and_proposals(folder, wheels):
    install = Installed(folder, PYTHONS[0], "root" if IS_ROOT else "ordinary")
    install_last_release(install)
    port = free_port()
    url = f"http://127.0.0.1:{port}"

    with ScriptedModel() as model:
        install.env.update(journey.using(model), MINUTEBOOK_FIND_OVERLAPS="off")
        with install.up(port) as log:
            browser = Caller(url)
            journey.set_up(browser, log.read_text())
            install.manage("add_agent", "support", "--company=acme")
            issue = ("issue_key", "--company=acme")
            agent = Caller(url, install.manage(*issue, "--agent=support").stdout.strip())
            person = (f"--person={journey.EMAIL}", "--scopes=read,write,decide")
            admin = Caller(url, install.manage(*issue, *person).stdout.strip())
            journey.teach_a_lesson(admin, agent, model)
            proposed = agent.write("proposals", text="Offer free returns.")["id"]
            previewed = upload(admin, "text,userId\nThe ramp is steep.,\nAvoids nuts.,c-2\n")
            eventually(lambda: status_of(admin, previewed) == "preview")
        install.manage("demo")
        # With no workers, what this is given has to wait.
        with install.up(port, "web", ready="Serving at"):
            eventually(lambda: browser.get("/healthz"))
            agent.write("notes", text="Bay 9 is for quinces.")
            said = {"event": "changes_requested", "text": "Which carrier was it?"}
            feedback = admin.write("feedback", agent="support", **said)["id"]
            unread = upload(admin, "text,userId\nPrefers tea.,c-3\n")
            assert admin.read("status")["pending_jobs"] >= 2
            notes, proposals = admin.read("notes", agent="support"), admin.read("proposals")
        demo = demo_archive(install, "before.json")

        install.add("--reinstall-package", "minutebook", wheels["minutebook"])
        model.answer = lambda body: {"lesson": WAITING_LESSON, "same_as": None}
        with install.up(port, ready="Minutebook is running") as log:
            require_within(notes["results"], admin.read("notes", agent="support")["results"], "")
            assert proposals["results"]
            for was in proposals["results"]:
                now = admin.read(f"proposals/{was['id']}")
                assert (now["text"], now["status"]) == (was["text"], was["status"])
            assert browser.get("/admin/").url.path.startswith("/admin/")

            drafted = eventually(lambda: admin.read(f"feedback/{feedback}")["proposal"])
            for proposal in (drafted, proposed):
                admin.write(f"proposals/{proposal}/approve", version=1)
            for run in (previewed, unread):
                eventually(lambda run=run: status_of(admin, run) == "preview")
                admin.write(f"imports/{run}/confirm")
                eventually(lambda run=run: status_of(admin, run) == "done")
            eventually(lambda: not admin.read("status")["pending_embeddings"])

            context = agent.write("context")
            assert all(one in context["instructions"] for one in (journey.LESSON, WAITING_LESSON))
            for words in ("Offer free returns.", "quinces", "The ramp is steep."):
                assert words in context["text"]
            assert "nuts" not in context["text"] and "tea." not in context["text"]
            assert "Prefers tea." in agent.write("context", subject="c-3")["text"]
            assert '"level": "error"' not in log.read_text()
        require_within(demo, demo_archive(install, "after.json"), "archive")
