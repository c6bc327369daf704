"""An embedded install with some life in it, moved to two web processes and two clusters."""

import re
import secrets
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.core.notifications.receiver import DESTINATIONS, Receiver
from tests.installs import journey
from tests.installs.journey import Caller, eventually
from tests.running import free_port, running, temporary_home, wait_for
from tests.scaling.servers import Servers, ending, listens
from tests.soak.traffic import SlowModel, words

LIMITS = {"MINUTEBOOK_COMPANY_NOTES": "5", "MINUTEBOOK_REQUESTS_PER_MINUTE": "300"}
AGENTS = ("support", "hasty", "criticised", "stuck", "later")


@pytest.fixture(scope="package")
def servers():
    with (
        tempfile.TemporaryDirectory(prefix="minutebook-servers-") as folder,
        Servers(Path(folder)) as servers,
    ):
        yield servers


@pytest.fixture(scope="package")
def outsiders():
    with SlowModel() as model, Receiver() as webhook:
        env = journey.using(model) | {"MINUTEBOOK_ALLOWED_FETCH_HOSTS": webhook.host}
        yield SimpleNamespace(model=model, webhook=webhook, env=env)


@pytest.fixture(scope="package")
def embedded(servers, outsiders):
    """What is left of the first install: its backup, taken while it served, and its secrets."""
    model, backup = outsiders.model, servers.folder / "embedded.zip"
    with running(outsiders.env) as server:
        browser = Caller(server.url)
        journey.set_up(browser, server.output)
        keys = journey.issue_keys(server.manage, *AGENTS)
        admin, agent = Caller(server.url, keys["admin"]), Caller(server.url, keys["support"])
        journey.teach_a_lesson(admin, agent, model)
        added = browser.submit(
            DESTINATIONS, kind="webhook", url=outsiders.webhook.url, topics="proposed_memory"
        )
        session = agent.write("sessions", work="Answer the mail")["id"]
        turn = {"role": "user", "content": "Tabs\tand \\N and 日本語\nsurvive."}
        agent.write(f"sessions/{session}/messages", messages=[turn])
        for n in range(30):
            agent.write("notes", text=f"Remember {words()}.", key=f"key-{n % 20}")
        eventually(lambda: not admin.read("status")["pending_embeddings"])
        server.manage("backup", str(backup))
        return SimpleNamespace(
            backup=backup,
            keys=keys,
            webhook_secret=re.search(r"whsec_[\w+/=]{20,}", added.text)[0],
            context=agent.write("context", work="Write a quote")["text"],
        )


@pytest.fixture(scope="package")
def site(servers, outsiders, embedded):
    port, web_ports = free_port(), (free_port(), free_port())
    url = f"https://127.0.0.1:{port}"
    env = {
        "DATABASE_URL": servers.database_url,
        "MINUTEBOOK_URL": url,
        "MINUTEBOOK_SECRET_KEY": secrets.token_urlsafe(48),
        "MINUTEBOOK_ENCRYPTION_KEY": secrets.token_urlsafe(48),
    }
    servers.create_database()
    servers.start_pooler()
    home = servers.enter_context(temporary_home(outsiders.env | LIMITS | env))
    refusal = home.manage("restore", str(embedded.backup), check=False).stderr
    with servers.connect("postgres") as db:
        db.execute("CREATE EXTENSION vector")
    home.manage("restore", str(embedded.backup))
    home.manage("backup", str(second_backup := servers.folder / "outside.zip"))

    commands = [*(("web", f"--port={one}") for one in web_ports), ("qcluster",), ("qcluster",)]
    processes = [servers.enter_context(ending(home.start(*command))) for command in commands]
    wait_for(lambda: all(map(listens, web_ports)))
    tls = servers.start_proxy(port, web_ports)

    def caller(name=None, **options):
        return Caller(url, embedded.keys.get(name), tls=tls, **options)

    def on_each_web(name):
        return [Caller(f"http://127.0.0.1:{one}", embedded.keys[name]) for one in web_ports]

    return SimpleNamespace(
        url=url,
        tls=tls,
        home=home,
        caller=caller,
        on_each_web=on_each_web,
        webs=processes[:2],
        clusters=processes[2:],
        refusal_without_pgvector=refusal,
        second_backup=second_backup,
    )
