"""Adding, reading and deleting sources."""

import socket
import threading

import httpx2
import pytest
import uvicorn

from governance import ingestion_ports
from governance.actions.sources import sources
from governance.rules import uploads
from tests.cast import ok, refused, run_jobs
from tests.items.steps import state
from tests.notion_stand_in import NotionStandIn
from tests.oversight.scanning import tables_holding
from tests.sources.steps import (
    DELIVERY,
    REFUNDS,
    TERMS,
    Site,
    add,
    fact,
    of,
    pick,
    read,
    send_file,
    waiting,
)
from tests.steps import CREDENTIAL, approve, current, fields_of, found, listed, texts


def test_text_a_clip_a_file_and_an_address_each_become_an_outside_source(acme, site):
    api, address = acme.manager.api, site.publish("/terms", "Fetched words.")
    replies = [
        api.post("sources", text="Pasted words.", title="Terms"),
        api.post("sources", text="Clipped words.", url=f"{site.url}/never-fetched"),
        send_file(api, "sources", "Terms.MD", "Filed words.\r\n", project="webshop"),
        api.post("sources", url=address, agent="sales"),
    ]

    assert [reply.status_code for reply in replies] == [202] * 4
    added = [read(acme, reply.json()) for reply in replies]
    assert [fields_of(one, "medium", "title", "text", "url") for one in added[:3]] == [
        ("text", "Terms", "Pasted words.", None),
        ("clip", "Clipped words.", "Clipped words.", f"{site.url}/never-fetched"),
        ("file", "Terms.MD", "Filed words.", None),
    ]
    assert fields_of(added[3], "text", "url", "agent") == ("Fetched words.", address, "sales")
    assert {fields_of(one, "trust", "status") for one in added} == {("outside", "done")}


def test_a_notion_page_is_added_by_a_manager_once_notion_is_connected(acme, settings):
    with NotionStandIn() as notion:
        settings.MINUTEBOOK_NOTION_URL = notion.url
        page, api = notion.add_page("Refunds", REFUNDS), acme.manager.api
        assert refused(api.post("notion/pages", page=page)) == (409, "needs_notion")
        sources.connect_notion(actor=acme.admin.actor, token=notion.token)

        assert [one["title"] for one in listed(api, "notion/pages")] == ["Refunds"]
        source = read(acme, ok(api.post("notion/pages", page=page)))
        for other in (acme.support, acme.app, acme.manager.key()):
            assert other.post("notion/pages", page=page).status_code == 403

    assert fields_of(source, "medium", "title") == ("notion", "Refunds")
    assert REFUNDS in source["text"]
    assert tables_holding(notion.token) == set()


def test_known_content_changes_nothing_and_asks_no_model(acme, model):
    model.reply({"facts": [fact(REFUNDS)]})
    source = add(acme)

    again = send_file(acme.manager.api, "sources", "a.txt", "\ufeff" + TERMS.replace("\n", "\r\n"))
    run_jobs()

    assert (again.status_code, again.json()["id"]) == (200, source["id"])
    assert len(model.requests) == len(waiting(acme)) == 1


def test_a_retried_upload_gets_its_first_reply(acme):
    def send(text):
        return send_file(acme.app, "sources", "a.txt", text, headers={"Idempotency-Key": "k"})

    first, second = send(TERMS), send(TERMS)

    assert (second.status_code, second.json()) == (202, first.json())
    assert refused(send(REFUNDS))[1].startswith("idempotency")


def test_bad_requests_save_nothing(acme, monkeypatch):
    monkeypatch.setattr(uploads, "UPLOAD_BYTES", 100)
    monkeypatch.setattr(ingestion_ports, "SOURCE_LENGTH", 50)
    api = acme.manager.api
    with Site() as not_allowed:
        private = api.post("sources", url=not_allowed.publish("/terms", REFUNDS))
    replies = {
        "private address": private,
        "nothing": api.post("sources", title="Terms"),
        "blank": api.post("sources", text=" \n"),
        "long": api.post("sources", text=TERMS),
        "not a web address": api.post("sources", text=REFUNDS, url="javascript:go()"),
        "empty file": send_file(api, "sources", "a.txt", ""),
        "other file": send_file(api, "sources", "a.exe", b"MZ\x00\x00\x01"),
        "both": send_file(api, "sources", "a.txt", REFUNDS, text=DELIVERY),
    }

    statuses = {name: reply.status_code for name, reply in replies.items()}
    assert statuses == dict.fromkeys(replies, 400)
    assert refused(send_file(api, "sources", "a.txt", "a" * 101)) == (413, "too_large")
    assert refused(send_file(api, "sources", "a.txt", "a", title="a" * 2**22))[0] == 413
    assert listed(api, "sources") == []


def test_the_server_takes_a_large_body_only_as_a_file_and_only_up_to_the_limit():
    from config.asgi import application

    server = uvicorn.Server(uvicorn.Config(application, lifespan="off", log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listening:
        address = f"http://127.0.0.1:{listening.getsockname()[1]}/api/v1/"
        thread = threading.Thread(target=server.run, args=([listening],), daemon=True)
        thread.start()
        with httpx2.Client(base_url=address, trust_env=False, timeout=60) as client:
            replies = [
                client.post(path, files={"file": ("a.txt", b"a" * megabytes * 1024**2)})
                for path, megabytes in [
                    ("sources", 3),
                    ("imports", 3),
                    ("notes", 3),
                    ("sources", 26),
                ]
            ]
            replies.append(client.post("sources", json={"text": "a" * 3 * 1024**2}))
        server.should_exit = True
        thread.join()

    assert [reply.status_code for reply in replies] == [401, 401, 413, 413, 413]
    assert "25 MB" in replies[3].json()["detail"]


def test_credentials_are_redacted_before_any_table_or_model_has_them(acme, model):
    model.reply({"facts": []})
    url = f"https://shop.example/?key={CREDENTIAL}"

    source = add(acme, f"Use {CREDENTIAL} to sign in.", title=f"Key {CREDENTIAL}", url=url)

    assert source["text"].endswith(" to sign in.")
    assert CREDENTIAL not in model.requests[0].prompt
    assert tables_holding(CREDENTIAL) == set()


def test_an_agent_adds_and_reads_sources_only_for_itself(acme, globex):
    source = add(acme, by=acme.support)

    assert source["agent"] == "support"
    assert acme.support.post("sources", text=REFUNDS, agent="sales").status_code in (403, 404)
    for other in (acme.sales.start(), globex.admin.api, acme.app):
        assert other.get(of(source)).status_code == 404
    assert found(acme.sales.start(), "refunds", types=["source"]) == []


def test_a_subjects_source_stays_with_that_subject(acme):
    source = add(acme, by=acme.support.start(subject="cust-7"))

    assert ok(acme.support.start(subject="cust-7").get(of(source)))["text"] == TERMS
    for other in (acme.support.start(), acme.support.start(subject="cust-8")):
        assert other.get(of(source)).status_code == 404
        assert listed(other, "sources") == found(other, "refunds", types=["source"]) == []


def test_an_app_follows_its_source_but_reads_no_words(acme):
    source = add(acme, by=acme.app)

    shown = ok(acme.app.get(of(source)))

    assert fields_of(shown, "status", "withheld", "title", "text") == ("done", True, None, None)
    for route in ("sources", of(source, "statements"), of(source, "audit")):
        assert acme.app.get(route).status_code == 403


READINGS = {
    "text": lambda api, source: api.get(of(source)),
    "titles": lambda api, source: api.get("sources"),
    "hits": lambda api, source: api.post("search", query="refunds", types=["source"]),
}


@pytest.mark.parametrize("reading", READINGS.values(), ids=READINGS)
def test_an_agent_gets_its_words_only_in_a_session_which_they_mark(acme, reading):
    source, session = add(acme, REFUNDS), acme.support.start()

    assert "five days" not in str(ok(reading(acme.support, source)))
    assert "five days" in str(ok(reading(session, source)))
    assert state(session)["trust"] == session.save("Tea is at four.")["trust"] == "outside"


def test_a_table_is_the_same_source_whatever_the_case_of_its_headers_but_not_of_its_values(acme):
    tables = ("Item,Code\ntea,aB\njam,c", "ITEM;code\ntea;aB\njam;c", "Item,Code\ntea,ab\njam,c")
    replies = [send_file(acme.manager.api, "sources", "codes.csv", table) for table in tables]

    assert [reply.status_code for reply in replies] == [202, 200, 202]


def test_it_is_in_no_context_and_no_default_search(acme):
    source, session = add(acme), acme.support.start(work="refunds")

    assert "five days" not in str(session.context(work="refunds"))
    assert found(session, "refunds") == []
    for route in ("statements", "audit"):
        assert session.get(of(source, route)).status_code == 403
    assert state(session)["trust"] == "own"


def test_a_note_derived_from_it_is_outside(acme):
    note = acme.support.start().save("Be quick.", derived_from=[add(acme)["id"]])
    assert note["trust"] == "outside"


def test_one_agent_deleting_a_file_leaves_the_others_copy(acme, model):
    model.answer = lambda body: {"facts": [fact(REFUNDS)]}
    ours, theirs = (
        ok(send_file(api, "sources", "terms.txt", TERMS)) for api in (acme.support, acme.sales)
    )
    run_jobs()

    ok(acme.support.delete(of(ours)))

    assert found(acme.support.start(), "refunds", types=["source"]) == []
    assert found(acme.sales.start(), "refunds", types=["source"]) == [TERMS]
    assert [one["source"] for one in waiting(acme)] == [theirs["id"]]


def test_deleting_drops_what_waits_and_keeps_what_was_approved(acme):
    source = add(acme)
    note = approve(acme, pick(acme, source, fact(REFUNDS), fact(DELIVERY))[0])
    assert acme.support.delete(of(source)).status_code == 403

    ok(acme.manager.api.delete(of(source)))

    assert texts(waiting(acme)) == listed(acme.manager.api, "sources") == []
    assert current(acme, note)["status"] == "active"
    assert acme.manager.api.post(of(source, "facts"), facts=[fact(DELIVERY)]).status_code == 409
    assert add(acme)["id"] != source["id"]
