from urllib.parse import unquote

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from governance.admin.core import items
from governance.admin.sources.views.sources import TEXT_PAGE
from governance.models import AuditFinding, Proposal, Signal
from memory.models import Medium, Note, Source
from tests import sample_files
from tests.cast import ok, run_jobs
from tests.loopback import LoopbackServer
from tests.notion_stand_in import NotionStandIn
from tests.oversight.pages import on_one_line
from tests.steps import company_note

INGEST = "/admin/ingest/"
OPENS, CLOSES = "The depot opens at seven.", "The depot <b>closes</b> at six."


def url(name, *args):
    return reverse(f"admin:{name}", args=args)


def paste(browser, text=f"{OPENS}\n\n{CLOSES}", **fields):
    reply = browser.post(f"{INGEST}?from=text", {"text": text, **fields})
    return Source.objects.get(id=reply.url.split("/")[-2])


def pick(browser, source, *statements):
    return browser.post(url("pick_statements", source.id), {"statement": statements}, follow=True)


def approve_all(browser):
    for proposal in Proposal.objects.filter(status="pending"):
        browser.post(url("review", proposal.id), {"decision": "approve", "version": 1})


def test_with_no_model_picked_statements_wait_for_the_sources_owner(acme):
    browser = acme.manager.browser()
    source = paste(browser, title="<i>Depot</i>", agent="sales", project="webshop")
    assert "No model is set" in browser.get(url("source", source.id)).text
    assert "needs a model" in browser.get(url("source_audit", source.id)).text
    assert "Pick from 1 to" in pick(browser, source).text

    assert "1 fact is waiting" in pick(browser, source, CLOSES).text
    inbox = browser.get("/admin/").text
    assert 'id="readers">sales<' in inbox.lower()
    assert "What the source says" in inbox
    assert url("source", source.id) in inbox
    assert "closes" not in browser.get(url("company_memory")).text
    assert "1 fact waiting" in browser.get(url("sources")).text
    approve_all(browser)
    assert url("source", source.id) in browser.get(url("note", Note.objects.get().id)).text
    for name in ("source", "source_text", "pick_statements", "delete_source"):
        page = browser.get(url(name, source.id)).text
        assert "<b>" not in page
        assert "<i>" not in page


def test_those_who_cannot_decide_see_no_waiting_fact(acme):
    source = paste(manager := acme.manager.browser(), title="Depot")
    pick(manager, source, OPENS)
    for person in (acme.member, acme.auditor):
        page = person.browser().get(url("source", source.id)).text
        assert OPENS not in page
        assert url("delete_source", source.id) not in page
        assert "waiting" not in person.browser().get(url("sources")).text


@pytest.mark.parametrize(
    ("way", "typed", "field", "cause"),
    [
        ("url", {"url": "ftp://example.com/a"}, "url", "http"),
        ("text", {"text": OPENS, "url": "javascript:alert(1)"}, "url", "http"),
        ("file", {"file": ("a.txt", b"")}, "file", "empty"),
        ("file", {"file": ("a.pdf", sample_files.scanned_pdf())}, "file", "scan"),
    ],
)
def test_a_refusal_lands_on_its_field_and_keeps_what_was_typed(acme, way, typed, field, cause):
    if way == "file":
        typed = {"file": SimpleUploadedFile(*typed["file"])}
    page = acme.manager.browser().post(f"{INGEST}?from={way}", typed | {"title": "Kept"})
    assert cause in page.context["form"].errors[field][0]
    assert 'value="Kept"' in page.text
    assert not Source.objects.exists()


def test_the_same_text_again_leads_to_the_first_source(acme):
    browser = acme.manager.browser()
    source = paste(browser, url="https://example.com/depot")
    assert source.medium == Medium.CLIP
    assert paste(browser) == source
    assert "nothing was added" in browser.get(url("sources")).text


def test_the_bookmarklet_holds_only_the_forms_address(acme):
    script = unquote(acme.manager.browser().get(INGEST).context["bookmarklet"])
    assert "/admin/ingest/?from" in script
    assert "#clip" in script
    assert "csrf" not in script


def test_a_long_text_is_shown_and_picked_from_a_page_at_a_time(acme):
    browser = acme.manager.browser()
    lines = [f"Bay {number} holds pallets of paper." for number in range(TEXT_PAGE // 25)]
    source = paste(browser, "\n\n".join(lines), title="Bays")
    text = url("source_text", source.id)
    assert lines[-1] not in browser.get(text).text
    assert lines[-1] in browser.get(text, {"page": 2}).text
    following = pick(browser, source, lines[1])
    assert following.context["start"]
    assert lines[1] not in following.text


def test_notion_is_connected_searched_and_disconnected(acme, settings):
    browser, tab = acme.admin.browser(), f"{INGEST}?from=notion"
    with NotionStandIn() as notion:
        settings.MINUTEBOOK_NOTION_URL = notion.url
        page_id = notion.add_page("<b>Depot</b>", OPENS)
        notion.add_page("Holidays", "We close in August.")
        assert "Connect Notion" in browser.get(tab).text
        assert "An admin can connect it" in acme.manager.browser().get(tab).text
        wrong = browser.post(url("notion"), {"token": "ntn_wrong"}, follow=True)
        assert wrong.context["notion_refusal"]
        browser.post(url("notion"), {"token": notion.token})
        assert notion.token not in browser.get(url("notion")).text
        found = browser.get(f"{tab}&q=depot").text
        assert "&lt;b&gt;Depot" in found
        assert "Holidays" not in found
        assert "Choose a page, or paste" in browser.post(tab, {}).text
        browser.post(tab, {"chosen": page_id})
        assert OPENS in Source.objects.get(medium=Medium.NOTION).text
        browser.post(url("notion"), {"disconnect": "yes"})
        assert "Connect Notion" in browser.get(tab).text


def test_failed_distilling_says_why_and_can_be_run_again(acme, model):
    browser = acme.manager.browser()
    source = paste(browser)
    assert "data-under-way" in browser.get(url("source", source.id)).text
    model.fail(401)
    run_jobs()
    assert "Finding facts stopped" in browser.get(url("source", source.id)).text
    assert url("source", source.id) in browser.get(url("attention")).text

    model.reply({"facts": [{"quote": OPENS, "text": "It opens at 7."}]})
    browser.post(url("distil_source", source.id))
    run_jobs()
    page = browser.get(url("source", source.id)).text
    assert "It opens at 7." in page
    assert "data-under-way" not in page


def test_an_audit_shows_findings_proposes_one_and_raises_a_signal(acme, model):
    browser, note = acme.manager.browser(), company_note(acme, "The depot opens at nine.")
    model.reply({"facts": []})
    source = paste(browser, project="webshop")
    run_jobs()
    found = {"note": 1, "quote": OPENS, "text": OPENS, "why": "<b>Earlier</b>"}
    model.reply({"findings": [found | {"kind": kind} for kind in ("update", "contradicts")]})
    browser.post(url("start_audit", source.id))
    run_jobs()
    page = browser.get(audit := url("source_audit", source.id)).text
    assert page.index("Contradicts a note") < page.index("<ins>seven")
    assert "<b>" not in page
    assert "Contradicted by" in browser.get(url("note", note["id"])).text

    update = AuditFinding.objects.get(kind="update")
    assert "Waiting in" in browser.post(url("propose_finding", update.id), follow=True).text
    assert "Waiting in" not in acme.member.browser().get(audit).text
    assert 'id="readers">Every agent<' in browser.get("/admin/").text
    assert audit in browser.get(url("attention")).text
    for verdict, listed in (("needs_changes", [source]), ("holds", []), ("never", [])):
        assert browser.get(url("sources"), {"audit": verdict}).context["list"].result_list == listed


def test_a_signal_is_counted_lists_what_is_due_and_can_be_dismissed(acme):
    browser = acme.manager.browser()
    source = paste(browser, project="webshop")
    ok(acme.app.post("signals", kind="anomaly", project="webshop", description="<b>Down</b>"))
    page = browser.get(url("attention")).text
    assert 'Needs attention<span class="count">1<' in on_one_line(page)
    assert "&lt;b&gt;Down" in page
    assert url("source_audit", source.id) in page
    assert "Down" not in acme.member.browser().get(url("attention")).text

    page = browser.post(url("dismiss_signal", Signal.objects.get().id), follow=True)
    assert "Nothing needs attention" in page.text
    assert browser.get(url("sources"), {"audit": "due"}).context["list"].result_list == [source]


def test_sources_are_searched_only_on_request_and_show_in_receipts(acme):
    browser = acme.admin.browser()
    source = paste(browser, title="Opening hours")
    assert "Opening hours" not in browser.get(url("search"), {"q": "depot"}).text
    assert "Opening hours" in browser.get(url("search"), {"q": "depot", "type": "source"}).text
    working = acme.support.start(work="Plan a visit")
    ok(working.get(f"sources/{source.id}"))
    assert "Opening hours" in browser.get(url("session_given", working.session)).text
    for name in ("source_readers", "withdraw_source"):
        assert "Plan a visit" in browser.get(url(name, source.id)).text


def test_deleting_a_source_drops_its_waiting_facts(acme):
    source = paste(browser := acme.manager.browser())
    pick(browser, source, OPENS)
    assert "1 waiting fact will leave" in browser.get(url("delete_source", source.id)).text
    browser.post(url("delete_source", source.id))
    assert not Proposal.objects.exists()
    assert "This source is deleted" in browser.get(url("source", source.id)).text


def test_erasing_takes_the_notes_beyond_those_listed(acme, monkeypatch):
    monkeypatch.setattr(items, "MOST_LISTED", 1)
    source = paste(browser := acme.admin.browser())
    pick(browser, source, OPENS, CLOSES)
    approve_all(browser)
    page = browser.get(url("erase_source", source.id))
    assert "Also erase the 1 more" in page.text
    [(listed, _)] = page.context["related"]
    browser.post(
        page.request["PATH_INFO"], {"also": listed.item.id, "the_rest": 1, "understood": 1}
    )
    assert not Note.objects.exists()
    assert not Source.objects.exists()


def test_a_drafted_profile_says_what_it_is_and_goes_with_its_source(acme, model, settings):
    def serve(to):
        to.send(404 if "gone" in to.path else 200, OPENS.encode(), {"Content-Type": "text/plain"})

    browser, profile = acme.admin.browser(), url("project_profile", "webshop")
    kinds = {f"kind{number}": "website" for number in range(1, 9)}
    assert "Give from 1 to 8" in browser.post(url("draft_profile", "webshop"), kinds).text
    with LoopbackServer(serve) as web:
        settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = [web.host]
        links = {"url1": web.url, "url3": f"{web.url}/gone"}
        started = browser.post(url("draft_profile", "webshop"), kinds | links, follow=True)
        assert "data-under-way" in started.text
        model.reply({"claims": [{"field": "hard_rules", "quote": OPENS, "text": "<b>Open</b>."}]})
        run_jobs()
    page, source = browser.get(profile).text, Source.objects.get()
    for said in ("low-confidence draft", "rules are off", "Not read", url("source", source.id)):
        assert said in page
    assert "<b>" not in page

    preview = browser.get(withdraw := url("withdraw_source", source.id))
    assert "1 profile will lose" in preview.text
    batch = browser.post(withdraw, {"digest": preview.context["plan"].digest}, follow=True)
    assert profile in batch.text
    assert "This profile is empty" in browser.get(profile).text
