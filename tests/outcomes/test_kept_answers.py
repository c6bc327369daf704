"""The Ask page's answer can be gone back to, for a while, by the person who asked."""

import threading
import time

import pytest
from django.utils import timezone

from governance.actions.items import kept_answers
from governance.actions.oversight import erasing, retention
from governance.llm import metered
from governance.models import KeptAnswer
from tests.cast import ok
from tests.outcomes.page_steps import url
from tests.oversight.pages import words_on
from tests.oversight.scanning import WORD, tables_holding
from tests.steps import at

QUESTION = "Where do returns go?"
ANSWER = "To the fourth bay"
GONE = "no longer here"


@pytest.fixture
def note(acme, model):
    model.answer = lambda _: {"answer": f"{ANSWER} [1].", "citations": [1]}
    return acme.support.save("Returns go to bay 4.")


def ask(person, question=QUESTION, **filters):
    return person.browser().post(url("ask"), {"question": question, **filters})["Location"]


def read(person, address):
    return words_on(person.browser().get(address))


def erase_a_customer(cast):
    cast.support.start(subject="cust-1").save("Prefers mornings.")
    erasing.erase_subject(actor=cast.admin.actor, subject="cust-1")


def test_going_back_to_an_answer_does_not_ask_the_model_again(acme, model, note):
    address = ask(acme.member, agent="support")

    for _ in range(2):
        page = acme.member.browser().get(address)
        assert ANSWER in words_on(page)
        assert page.context["form"]["question"].value() == QUESTION
        assert page.context["form"]["agent"].value() == "support"
    assert len(model.requests) == 1
    assert "returns" not in address


def test_only_the_asker_sees_an_answer(acme, globex, note):
    address = ask(acme.member).replace("&company=acme", "")

    for other in (acme.admin, globex.admin):
        shown = read(other, address)
        assert GONE in shown
        assert ANSWER not in shown
    assert GONE in read(acme.member, f"{url('ask')}?answer=odd")


def test_an_answer_goes_after_an_hour(acme, note):
    address = ask(acme.member)
    retention.clean_up()
    assert KeptAnswer.objects.update(created_at=timezone.now() - KeptAnswer.KEPT) == 1

    assert GONE in read(acme.member, address)
    retention.clean_up()
    assert not KeptAnswer.objects.exists()


def test_an_answer_says_when_what_it_rests_on_has_changed(acme, note):
    address = ask(acme.member)
    assert "has changed since" not in read(acme.member, address)

    ok(acme.admin.api.patch(at(note), text="Returns go to bay 5."))

    shown = read(acme.member, address)
    assert ANSWER in shown
    assert "has changed since you asked" in shown


def test_any_erasure_takes_the_companys_questions_and_answers(acme, globex, note):
    ask(acme.member, f"What did {WORD} return?")
    theirs = ask(globex.member)

    erase_a_customer(acme)

    assert tables_holding() == set()
    assert GONE not in read(globex.member, theirs)


def test_an_answer_written_during_an_erasure_is_not_kept(acme, note, monkeypatch):
    ask_for = metered.ask_for

    def ask_then_erase(*arguments):
        reply = ask_for(*arguments)
        erase_a_customer(acme)
        return reply

    monkeypatch.setattr(metered, "ask_for", ask_then_erase)

    page = acme.member.browser().post(url("ask"), {"question": QUESTION})

    assert "Ask again" in words_on(page)
    assert not KeptAnswer.objects.exists()


def test_a_hung_model_is_given_no_longer_than_the_page_says(acme, model, note, monkeypatch):
    assert kept_answers.SECONDS == 60
    monkeypatch.setattr(kept_answers, "SECONDS", 0.3)
    released, began = threading.Event(), time.monotonic()
    model.answer = lambda _: released.wait(60)

    shown = read(acme.member, ask(acme.member))
    released.set()

    assert time.monotonic() - began < 30
    assert "took too long" in shown
    assert note["text"] in shown


def test_the_overviews_rows_add_up_to_its_total_after_a_question(acme, note):
    ask(acme.member)

    chart = acme.admin.browser().get(url("overview")).context["budgets"]

    assert chart.total == 120
    assert (chart.bars[-1].label, chart.bars[-1].figure) == (
        "Ask and company sources",
        "120, no budget",
    )
