"""`make test-scaling`. The tests share one install, and the last ones take parts of it away."""

import io
import json
import os
import re
import time
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psutil
from pypdf import PdfWriter
from standardwebhooks import Webhook

from governance.jobs.queue import SCHEDULES
from tests.installs import journey
from tests.installs.journey import Caller, eventually, ok
from tests.sample_files import pdf
from tests.soak.traffic import words

MB = 1024**2


def at_once(callers, times, request):
    """The callers take turns, so each web process gets half."""
    with ThreadPoolExecutor(16) as pool:
        return list(pool.map(lambda n: request(callers[n % len(callers)]), range(times)))


def tables_in(backup):
    with zipfile.ZipFile(backup) as archive:
        return {
            name: sorted(re.sub(rb"gAAAAA[\w=-]+", b"encrypted", archive.read(name)).splitlines())
            for name in archive.namelist()
            if name.startswith("tables/")
        }


def test_moving_to_an_outside_database_keeps_every_row(site, embedded):
    before = tables_in(embedded.backup)

    assert "have a superuser run CREATE EXTENSION" in site.refusal_without_pgvector
    assert len(before["tables/memory_historicalnote"]) == 31
    assert before["tables/memory_embedding"]
    assert tables_in(site.second_backup) == before
    context = site.caller("support").write("context", work="Write a quote")
    assert context["text"] == embedded.context


def test_pages_the_api_and_mcp_work_through_tls(site, servers, embedded):
    browser = site.caller()
    page = ok(browser.sign_in())

    assert page.url == f"{site.url}/admin/"
    assert all(cookie.secure for cookie in browser.cookies.jar)
    assert "max-age" in page.headers["Strict-Transport-Security"]
    journey.load_static_files(browser, page)
    assert site.caller("support").read("notes", limit=1)["next"].startswith(site.url)
    assert journey.LESSON in journey.context_over_mcp(site.url, embedded.keys["support"], site.tls)
    plain = Caller(f"http://127.0.0.1:{servers.plain_port}", "a-key")
    assert plain.get("me").status_code == 403


def test_sign_in_is_throttled_by_the_clients_own_address(site):
    guesser = site.caller(address="127.0.0.2")
    for n in range(10):
        guesser.headers["X-Forwarded-For"] = f"127.0.1.{n}"
        guesser.sign_in(f"nobody-{n}@acme.example", "wrong")

    assert "Too many failed" in guesser.sign_in().text
    assert site.caller(address="127.0.0.3").sign_in().url.path == "/admin/"


def test_company_memory_has_one_cap(site):
    answers = at_once(
        site.on_each_web("admin"), 20, lambda web: web.post("company/notes", json={"text": words()})
    )

    assert Counter(answer.json().get("code") for answer in answers) == {None: 5, "memory_full": 15}


def test_an_agent_has_one_daily_allowance_of_drafts(site):
    fields = {"agent": "criticised", "event": "changes_requested"}
    given = at_once(
        site.on_each_web("admin"), 20, lambda web: web.write("feedback", **fields, text=words())
    )

    assert Counter(one["drafting"] == "daily_limit" for one in given) == {True: 10, False: 10}
    admin = site.caller("admin")
    eventually(lambda: not admin.read("status")["pending_jobs"])
    assert len(admin.read("proposals", agent="criticised")["results"]) == 10


def test_a_key_has_one_rate_limit(site):
    # The count starts again with each minute of the clock.
    eventually(lambda: time.time() % 60 < 30)
    statuses = at_once(site.on_each_web("hasty"), 340, lambda web: web.get("me").status_code)

    assert Counter(statuses) == {200: 300, 429: 40}


def test_each_schedule_runs_once(site, servers, tmp_path):
    with servers.connect() as db:
        installed = db.execute("SELECT name FROM django_q_schedule").fetchall()
        assert sorted(name for (name,) in installed) == sorted(SCHEDULES)
        for n in range(20):
            db.execute(
                """INSERT INTO django_q_schedule (func, kwargs, schedule_type, repeats, next_run)
                   VALUES ('tempfile.mkdtemp', %s, 'H', -1, now())""",
                [repr({"dir": str(tmp_path), "prefix": f"{n}-"})],
            )

    eventually(lambda: len(list(tmp_path.iterdir())) >= 20)
    time.sleep(35)  # Each cluster looks twice a minute, so both have now had their turn.
    assert sorted(int(run.name.split("-")[0]) for run in tmp_path.iterdir()) == list(range(20))


def test_a_hanging_model_holds_up_neither_vectors_nor_notifications(site, outsiders, embedded):
    model, admin, agent = outsiders.model, site.caller("admin"), site.caller("support")
    model.awake.clear()
    try:
        for _ in range(10):
            admin.write("feedback", agent="stuck", event="changes_requested", text=words())
        eventually(lambda: len(model.callers) == 4)

        agent.write("notes", text=words())
        agent.write("proposals", text="Bay 4 is shut.")
        eventually(lambda: not admin.read("status")["pending_embeddings"])
        [sent] = eventually(lambda: outsiders.webhook.received)
        assert len(model.callers) == 4
    finally:
        model.awake.set()

    # Signed with a secret that the first install stored, under another encryption key.
    Webhook(embedded.webhook_secret).verify(sent.body, sent.headers)
    eventually(lambda: len(admin.read("proposals", agent="stuck")["results"]) == 10)


def test_the_largest_upload_passes_and_an_export_streams(site):
    writer, file = PdfWriter(io.BytesIO(pdf("Refunds take five days."))), io.BytesIO()
    writer.add_attachment("padding", os.urandom(25 * MB - 4096))
    writer.write(file)
    admin = site.caller("admin")

    assert "Refunds take five days." in journey.add_a_pdf(admin, file.getvalue())["text"]
    too_large = admin.post("sources", files={"file": ("more.pdf", bytes(26 * MB))})
    assert too_large.json()["code"] == "too_large"
    export = ok(admin.get("export", params={"format": "archive"}))
    assert export.headers["Transfer-Encoding"] == "chunked"
    assert journey.LESSON in json.dumps(export.json())
    assert zipfile.ZipFile(io.BytesIO(ok(admin.get("export")).content)).testzip() is None


def test_doctor_finds_no_problem_and_migrating_again_is_harmless(site):
    site.home.manage("migrate")
    site.home.manage("doctor")


def test_service_outlasts_a_restart_of_the_database_and_the_loss_of_half(site, servers):
    servers.database.close()
    servers.start_database()
    orphans = psutil.Process(site.clusters[0].pid).children(recursive=True)
    for process in (site.webs[0], site.clusters[0]):
        process.kill()
    admin = site.caller("admin")
    eventually(lambda: admin.get("me").is_success)

    for _ in range(20):
        admin.read("me")
    given = admin.write("feedback", agent="later", event="negative", text="Too slow.")
    eventually(lambda: admin.read(f"feedback/{given['id']}")["proposal"], 240)
    assert not psutil.wait_procs(orphans, timeout=30)[1]
