import re

import pytest

from governance.actions.company import chat_links, people
from governance.errors import Forbidden
from governance.models import AuditEvent, ChatLink, Reflection, SourceAudit
from ingestion.chat.answering import ANSWERED
from ingestion.chat.wording import MARKED
from memory.models import Note, Source
from tests.cast import ok
from tests.company.chat.steps import SITE, deliver, link, posts, reply, run_once, say
from tests.sources import steps as sources
from tests.sources.conftest import site  # noqa: F401
from tests.steps import CREDENTIAL, company_note


def measure_an_outcome(cast):
    working = cast.support.start()
    action = ok(working.post("actions", title="Change the courier", priority="high"))
    decision = {"version": 1, "decision": "applied", "metrics_before": {"Late parcels": 40}}
    episode = ok(cast.member.api.post(f"actions/{action['id']}/decide", **decision))["episode"]
    ok(working.post(f"episodes/{episode['id']}/outcome", metrics_after={"late_parcels": 25}))


def test_the_example_in_the_docs(acme, chat, model, settings):
    page = (settings.BASE_DIR / "docs/chat.md").read_text()
    example = re.search(r"```text\n(.*?)```", page, re.S)[1]
    company_note(acme, "Refunds are paid within ten days.")
    ChatLink.objects.all().delete()
    code = chat_links.issue_code(actor=acme.manager.actor)
    quote = "Refunds are paid within five days."

    def scripted(body):
        shown = sources.material(body)
        if "items" in shown:
            [number] = [one["number"] for one in shown["items"] if one["type"] == "note"]
            return {"answer": f"Within ten days [{number}].", "citations": [number]}
        return {"facts": [], "findings": [sources.finding("contradicts", quote, 1)]}

    model.answer = scripted
    exchanges = re.findall(r"^> (.*)\n((?:(?!> ).*\n)+)", example, re.M)

    assert len(exchanges) == 4
    for typed, shown in exchanges:
        said = "\n".join(post.text for post in say(chat, re.sub(r"\w{4}-\w{4}-\w{4}", code, typed)))
        said = re.sub("Search by meaning is off.*", "", said)
        assert said.split() == shown.replace("!", chat.prefix).split()


def test_ingest_adds_outside_content_as_the_person_and_only_once(acme, chat):
    [post] = say(chat, f"!INGEST Bay 4 is for returns.\nIts key is {CREDENTIAL}.")

    source = Source.objects.get()
    assert source.text == "Bay 4 is for returns.\nIts key is [redacted]."
    assert post.links == [("Open the source", f"{SITE}/admin/sources/{source.id}/?company=acme")]
    logged = AuditEvent.objects.get(action="source.added")
    assert (logged.actor_id, logged.channel) == (acme.manager.membership.user_id, "chat")
    assert "already has that" in reply(chat, f"!ingest {source.text}")
    assert not Note.objects.exists()


def test_slacks_links_and_entities_are_undone(slack, site):  # noqa: F811
    url = site.publish("/terms?a=1&b=2", sources.TERMS)
    say(slack, f"{slack.mention} !ingest <{url.replace('&', '&amp;')}|our terms>")
    assert Source.objects.get().url == url

    say(
        slack,
        "!ingest 1 &lt; 2 &amp;amp; <http://acme.example|acme.example>, <https://a.example|this>, "
        "<mailto:a@b.example|a@b.example>, <#C1|sales> <!here>",
    )
    assert Source.objects.latest("created_at").text == (
        "1 < 2 &amp; acme.example, this (https://a.example), a@b.example, #sales @here"
    )


def test_telegrams_labelled_links_and_bot_names_are_undone(telegram, site):  # noqa: F811
    url = site.publish("/terms", sources.TERMS)
    labelled = {"type": "text_link", "url": url, "length": 5}

    say(telegram, "/Ingest@minutebook_bot terms", entities=[labelled | {"offset": 23}])
    assert Source.objects.get().text == sources.TERMS

    say(telegram, "/ingest 🙂 terms apply", entities=[labelled | {"offset": 11}])
    assert Source.objects.latest("created_at").text == f"🙂 terms ({url}) apply"


def test_each_refusal_names_its_cause(acme, slack, site):  # noqa: F811
    for typed, said in [
        ("!ingest", "Put an address or some text"),
        (f"!ingest <{site.url}/missing>", "answered 404"),
        (f"!ingest <{site.url}/?key={CREDENTIAL}>", "seems to hold a credential"),
        ("!audit", "no source to audit"),
        ("!ingest Bay 4 is shut.", "added"),
        ("!audit the other one", "by itself"),
        ("!audit", "needs a model"),
        ("!reflect nobody", "sales, support"),
        ("!reflect", "no new outcomes"),
        ("why " * 600, "the limit is 2,000"),
    ]:
        assert said in reply(slack, typed)


def test_a_member_may_only_ask_and_nobody_can_tick_the_check(acme, slack):
    actor = chat_links.actor_of(link(slack, acme.member, slack.bob))

    for typed in ("!ingest Bay 4 is shut.", "!audit", "!reflect"):
        assert reply(slack, typed, slack.bob).startswith("Your role may not")
    assert "ingest" not in reply(slack, "!help", slack.bob)
    with pytest.raises(Forbidden):
        actor.require_able_to_check()


def test_an_audit_that_fails_says_why(acme, slack, model):
    sources.finds(model)
    sources.add(acme)
    model.fail(401, times=3)

    _, result = say(slack, "!audit")

    assert "no verdict" in result.text
    assert SourceAudit.objects.get().job.error in result.text


def test_a_result_isnt_given_to_someone_who_has_lost_the_right_meanwhile(acme, slack, model):
    sources.finds(model)
    sources.add(acme)
    deliver(slack, "!audit")
    assert run_once().state == "queued"
    slack.take()

    people.change_role(actor=acme.operator, membership_id=acme.manager.membership.id, role="portal")

    assert [post.text for post in posts(slack)] == ["Your role may not read memory."]


@pytest.mark.parametrize("typed", ["!reflect", "!Reflect Support"])
def test_reflect_reports_its_result(acme, slack, typed):
    measure_an_outcome(acme)

    _, result = say(slack, typed)

    assert "Notes added: 1." in result.text
    assert f"/admin/reflections/{Reflection.objects.get().id}/" in result.links[0][1]
    assert Reflection.objects.get().author_id == acme.manager.membership.user_id


def test_an_answer_cites_with_links_and_labels_marked_words(acme, chat, model):
    note = acme.support.start(outside=True).save("Refunds take five days.")
    model.answer = lambda body: {"answer": "🙂 Five days [1].", "citations": [1]}

    [post] = say(chat, "How long do refunds take?")

    assert post.text.startswith(f"{MARKED}\n\n🙂 Five days [1].")
    assert "[1] Note (From outside content): Refunds take five days." in post.text
    assert post.links == [("Note", f"{SITE}/admin/notes/{note['id']}/?company=acme")]


def test_with_no_model_the_nearest_items_each_link_to_a_page(acme, globex, slack):
    measure_an_outcome(acme)
    sources.add(acme, "The courier comes at noon.")
    ok(acme.manager.api.post("company/documents", path="post.md", text="The courier needs a key."))
    company_note(globex, "The courier is Globex's secret.")

    [post] = say(slack, "courier")

    assert {label for label, _ in post.links} == {"Episode", "Source", "Document"}
    assert "Globex" not in post.text
    for _, url in post.links:
        assert acme.manager.browser().get(url.removeprefix(SITE)).status_code == 200


def test_a_channel_never_gets_memory(acme, chat):
    company_note(acme, "Refunds take five days.")

    private, public = say(chat, f"{chat.mention} How long do refunds take?", public=True)

    assert (private.to, public.to) == (chat.private_chat(chat.ada), chat.channel)
    assert "five days" in private.text
    assert public.text == ANSWERED


def test_an_answer_labels_an_agents_own_words_but_not_a_persons(acme, chat):
    acme.support.start().save("Refunds go out on Fridays.")
    company_note(acme, "Refunds are paid within ten days.")

    said = "\n".join(post.text for post in say(chat, "When are refunds paid?"))

    assert "(Agent's own): Refunds go out on Fridays." in said
    assert "Trusted" not in said
