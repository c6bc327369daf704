from governance.models import ModelUsage
from memory.models import Company
from tests.cast import ok
from tests.outcomes.steps import measured, shown_to
from tests.steps import company_note, fields_of, texts

NOON = "The courier comes at noon."


def ask(api, question="When does the courier come?", **filters):
    return ok(api.post("ask", question=question, **filters))


def test_a_citation_that_the_model_was_not_given_is_dropped(acme, working, model):
    company_note(acme, NOON)
    measured(acme, working)
    model.reply({"answer": "It changed [2, 9]. At noon [1][0]. Daily [7].", "citations": [8, 1]})

    reply = ask(acme.member.api)

    assert reply["answer"] == "It changed [1]. At noon [2]. Daily."
    assert texts(reply["citations"]) == texts(shown_to(model)["items"])[::-1]
    assert {one["type"] for one in reply["citations"]} == {"note", "episode"}
    assert not reply["marked"]
    usage = ModelUsage.objects.get()
    assert (usage.purpose, usage.agent, usage.prompt_tokens) == ("ask", None, 100)


def test_it_says_when_memory_does_not_hold_the_answer(acme, model):
    assert "doesn't hold" in ask(acme.member.api)["notice"]
    assert model.requests == []
    company_note(acme, NOON)

    for answer, citations in ((None, []), ("At nine.", []), ("At nine [4].", [4]), (" ", [1])):
        model.reply({"answer": answer, "citations": citations})
        reply = ask(acme.member.api)
        assert fields_of(reply, "answered", "answer", "citations") == (False, None, [])
        assert "doesn't hold" in reply["notice"] and texts(reply["hits"]) == [NOON]


def test_with_no_answer_from_a_model_it_gives_the_hits_and_says_why(acme, model, settings):
    company_note(acme, NOON)

    def notice():
        reply = ask(acme.member.api)
        assert (reply["answered"], texts(reply["hits"])) == (False, [NOON])
        return reply["notice"]

    model.fail(401)
    assert "no written answer" in notice()
    model.answer = lambda body: {"answer": 4}
    assert "no written answer" in notice()
    Company.objects.update(monthly_token_budget=1)
    assert "budget" in notice()
    settings.MINUTEBOOK_MODEL = ""
    assert "No model is set" in notice()


def test_a_marked_source_is_shown_as_marked(acme, model):
    ok(acme.manager.api.post("sources", text=NOON, title="Leaflet"))
    model.reply({"answer": "At noon [1].", "citations": [1]})

    reply = ask(acme.auditor.api)

    assert shown_to(model)["items"][0]["trust"] == "From outside content"
    assert reply["marked"]
    assert fields_of(reply["citations"][0], "type", "marked") == ("source", True)


def test_only_people_ask_and_only_of_what_they_may_read(acme, globex, working):
    working.save(NOON)
    acme.sales.start().save("The courier skips Sundays.")
    company_note(globex, "The courier comes at dawn.")
    ok(working.post("proposals", text="The courier comes twice."))
    said = [{"role": "user", "content": "The courier never comes."}]
    ok(working.post(f"sessions/{working.session}/messages", messages=said))

    assert len(ask(acme.member.key("read"))["hits"]) == 2
    assert texts(ask(acme.member.api, agent="support")["hits"]) == [NOON]
    for api in (working, acme.app, acme.portal.api):
        assert api.post("ask", question="When?").status_code == 403
    for question in (" ", "x" * 2001):
        assert acme.member.api.post("ask", question=question).status_code == 400
