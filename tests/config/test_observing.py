import json
import logging
from contextlib import contextmanager
from io import StringIO
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

import pytest
from django.test import Client
from prometheus_client.parser import text_string_to_metric_families

from config.observing.logs import JsonFormatter, PlainFormatter
from governance.actions.items import notes
from governance.jobs.queue import SLOW_QUEUE
from memory import sql
from tests.cast import ok
from tests.mcp_server.serving import serving
from tests.running import temporary_home, wait_for

WORDS = "marzipan-otter"


class Unfollowed(HTTPRedirectHandler):
    def redirect_request(self, *arguments):
        return None


def fetch(url, body=None, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    data = body and json.dumps(body).encode()
    try:
        return build_opener(Unfollowed).open(
            Request(url, data, {"Content-Type": "application/json", **named})
        )
    except HTTPError as error:
        return error


@contextmanager
def logging_requests():
    """Gives the lines as they would be written."""
    handler, root, ours = (
        logging.StreamHandler(StringIO()),
        logging.getLogger(),
        logging.getLogger("config"),
    )
    handler.setFormatter(JsonFormatter())
    root.addHandler(handler)
    ours.setLevel(logging.INFO)
    try:
        yield lambda: [json.loads(line) for line in handler.stream.getvalue().splitlines()]
    finally:
        root.removeHandler(handler)
        ours.setLevel(logging.WARNING)


@pytest.mark.django_db(transaction=True)
def test_a_failed_request_is_logged_by_id_and_route_with_no_words(acme, monkeypatch, settings):
    def break_a_rule(**given):
        sql.rows("INSERT INTO memory_project (name) VALUES (%s)", [given["fields"]["text"]])

    monkeypatch.setattr(notes, "save", break_a_rule)
    settings.MINUTEBOOK_METRICS_KEY = "metrics-key"
    key = f"Bearer {acme.support.key}"
    with serving() as url, logging_requests() as logged:
        failed = fetch(f"{url}/api/v1/notes", {"text": WORDS}, Authorization=key)
        erased = fetch(f"{url}/api/v1/subjects/{WORDS}/export?x={WORDS}", X_Request_ID="ab" * 16)
        forged = fetch(f"{url}/healthz", X_Request_ID=WORDS)
        wait_for(lambda: len(logged()) >= 4)
        metrics = fetch(f"{url}/metrics", Authorization="Bearer metrics-key").read().decode()
    assert (failed.status, erased.headers["X-Request-ID"]) == (500, "ab" * 16)
    assert WORDS not in json.dumps(logged()) + metrics + forged.headers["X-Request-ID"]
    assert acme.support.key not in json.dumps(logged())
    error, answer = [
        line for line in logged() if line["request_id"] == failed.headers["X-Request-ID"]
    ]
    assert error["error"] == "IntegrityError" and "NotNullViolation 23502" in error["trace"]
    assert (answer["route"], answer["status"], answer["company"]) == ("/api/v1/notes", 500, "acme")
    samples = [s for family in text_string_to_metric_families(metrics) for s in family.samples]
    assert {"method": "POST", "route": "/api/v1/notes", "status": "500"} in [
        s.labels for s in samples
    ]
    assert "minutebook_database_up 1.0" in metrics


@pytest.mark.parametrize("formatter", [JsonFormatter(), PlainFormatter()])
def test_a_librarys_arguments_and_our_own_secrets_stay_out_of_the_log(formatter):
    for name, message, arguments in (
        ("some.library", "Couldn't send %s", (WORDS,)),
        ("django-q", f"Failed 'run' (name) - {WORDS}", ()),
        ("governance.mail", "Refused by %s", (f"smtp://me:{WORDS}9X@mail.example",)),
    ):
        record = logging.LogRecord(name, logging.ERROR, "", 1, message, arguments, None)
        assert WORDS not in (line := formatter.format(record)) and message[:7] in line


def test_a_refused_form_is_logged_with_its_reason_and_nothing_that_was_sent(db):
    with logging_requests() as logged:
        strict = Client(enforce_csrf_checks=True)
        strict.post(f"/setup/{WORDS}", headers={"Origin": f"https://{WORDS}.example"})
        strict.post(f"/setup/{WORDS}")
    assert [line["message"] for line in logged()] == [
        "A form was refused: Origin checking failed",
        "A form was refused: CSRF cookie not set.",
    ]


def test_metrics_need_the_operators_key(acme, settings):
    assert Client().get("/metrics").status_code == 404
    settings.MINUTEBOOK_METRICS_KEY = "metrics-key"
    for key in ("", "wrong", acme.admin.api.key, "é"):
        assert (
            Client().get("/metrics", headers={"Authorization": f"Bearer {key}"}).status_code == 401
        )


def test_readiness_waits_for_migrations_and_answers_to_any_host(db):
    assert Client(headers={"Host": "10.1.2.3"}).get("/readyz").status_code == 200
    sql.rows("DELETE FROM django_migrations WHERE app = 'governance'")
    assert "needs migrating" in Client().get("/readyz").json()["status"]
    assert Client().get("/healthz").status_code == 200


@pytest.mark.django_db(transaction=True)
def test_with_an_https_address_only_what_a_proxy_calls_plain_is_redirected(acme, settings):
    settings.SECURE_SSL_REDIRECT, settings.SECURE_SSL_HOST = True, "localhost"
    settings.SECURE_HSTS_SECONDS = 60
    listing = {"url": "/api/v1/notes?limit=1", "Authorization": f"Bearer {acme.support.key}"}
    acme.support.save("One."), acme.support.save("Two.")
    with serving() as url:
        listing["url"] = url + listing["url"]
        through = fetch(f"{url}/accounts/login/", Host="localhost")
        plain = fetch(f"{url}/accounts/login/", Host="localhost", X_Forwarded_Proto="http")
        assert json.load(fetch(**listing, Host="localhost"))["next"].startswith(
            "https://localhost/"
        )
        assert json.load(fetch(**listing))["next"].startswith(url)
    assert through.status == 200 and through.headers["Strict-Transport-Security"]
    assert plain.headers["Location"] == "https://localhost/accounts/login/"


def test_work_that_waits_on_a_model_has_a_queue_of_its_own(acme, model, settings):
    from governance import jobs
    from governance.models import JobKind

    ok(acme.manager.api.post("feedback", agent="support", event="negative", text="Too long."))
    jobs.enqueue(JobKind.EMBED, acme.company.id)
    queues = sql.rows("SELECT key FROM django_q_ormq ORDER BY id")
    assert queues == [(SLOW_QUEUE,), (settings.Q_CLUSTER["name"],)]


def test_djangos_deployment_check_is_clean():
    with temporary_home({"MINUTEBOOK_URL": "https://memory.example.com"}) as home:
        assert "no issues" in home.manage("check", "--deploy", "--fail-level=WARNING").stdout
