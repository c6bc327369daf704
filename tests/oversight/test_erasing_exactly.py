"""Erasing removes all of a customer's words, and nothing of anybody else's."""

import json
from random import Random

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext

from governance.actions.oversight import erasing
from governance.models import Feedback, Proposal
from governance.rules.erasure.places import PLACES
from memory.models import Document, Message, Note
from tests.cast import ok, refused
from tests.items.steps import say, shelve, turn, write
from tests.oversight.pages import address, erase_at, offered_on, words_on
from tests.oversight.scanning import tables_holding
from tests.steps import approve, at, company_note, current, give, propose

HOME = "14 Quince Lane"
SAID = f"My parcel never reached {HOME} last week."


def page_of(subject):
    return f"/admin/subjects/erase/?subject={subject}"


def offered(cast, subject):
    return offered_on(cast.admin.browser().get(page_of(subject)))


def erase(cast, subject, query=""):
    response = cast.admin.api.delete(f"subjects/{subject}{query}")
    assert response.status_code == 204, response.text
    return [int(response[f"Minutebook-{name}"]) for name in ("Erased", "Edited", "Left")]


def content(message):
    return Message.objects.get(id=message["id"]).content


def test_a_rule_that_an_agent_proposed_while_serving_them_stays(acme):
    rule, session = "Gift cards never expire at our shops.", acme.support.start(subject="cust-x9")
    say(session, "Do they run out?", turn(rule, "assistant"))
    note = approve(acme, propose(acme, session, rule))
    assert offered(acme, "cust-x9") == {note["id"]: False}

    erase(acme, "cust-x9")

    assert rule in acme.sales.context()["text"]


@pytest.mark.parametrize(
    ("subject", "text", "ticked"),
    [
        ("12", "Refunds over 120 pounds need approval.", None),
        ("al", "Always confirm the total.", None),
        ("cust-1", "Send cust-10 a card.", None),
        ("12", "We open for 12 hours a day.", False),
        ("cust-1", "Send cust-1-b a card.", False),
        ("ann@example.com", "Write to jo.ann@example.com first.", False),
        ("cust-1", "Send CUST-1 a card.", True),
        ("cust-1", "See /customers/cust-1/orders.", True),
        ("cust-1", "客户cust-1的地址", True),
    ],
)
def test_an_id_counts_as_a_whole_word_and_is_ticked_only_if_it_means_something(
    acme, subject, text, ticked
):
    note = company_note(acme, text)
    acme.support.start(subject=subject)
    assert offered(acme, subject).get(note["id"]) is ticked

    erase(acme, subject, "?derived=all")

    assert Note.objects.filter(id=note["id"]).exists() is not bool(ticked)


def test_another_customers_rows_change_only_if_they_are_ticked(acme):
    note = acme.support.start(subject="ann").save("Wants a full refund")
    bob = acme.support.start(subject="bob")
    [message] = say(bob, turn("Bob no longer wants a full refund", "assistant"))
    waiting = propose(acme, bob, "Bob wants a full refund by Friday.")
    preview = acme.admin.browser().get(address(note, "erase"))
    assert offered_on(preview) == {message["id"]: False, waiting["id"]: False}
    assert "Concerns another customer: bob" in words_on(preview)

    erase_at(acme, address(note, "erase"))

    assert content(message) == "Bob no longer wants a full refund"
    assert Proposal.objects.filter(id=waiting["id"]).exists()


def test_what_staff_wrote_of_them_elsewhere_is_exported_listed_and_ticked(acme):
    say(acme.support.start(subject="cust-1001"), f"Hello. {SAID} What now?")
    note = company_note(acme, f"VIP cust-1001: lives at {HOME}")
    feedback = give(acme.manager.api, f"She wrote “{SAID}” and got no answer.")

    export = ok(acme.admin.api.get("subjects/cust-1001/export"))
    assert [row["id"] for row in export["derived_notes"]] == [note["id"]]
    assert [row["id"] for row in export["feedback"]] == [feedback["id"]]
    assert offered(acme, "cust-1001") == {note["id"]: True, feedback["id"]: True}

    erase(acme, "cust-1001")

    assert tables_holding("Quince") == set()


def test_feedback_can_be_erased_by_itself(acme):
    feedback = give(acme.manager.api, SAID)
    page = f"/admin/feedback/{feedback['id']}/erase/"
    assert page in acme.admin.browser().get("/admin/agents/support/feedback/").text

    erase_at(acme, page)

    assert not Feedback.objects.exists() and tables_holding("Quince") == set()


@pytest.mark.parametrize(
    "stored",
    [
        json.dumps({"results": [{"text": f"Zoë Marsh\nlives at {HOME}"}]}),
        f"Found 2.\ncust-7. Name: Zoë Marsh. Address: {HOME}.\nThe shop opens at nine.",
    ],
)
def test_a_search_hit_that_another_session_stored_loses_them(acme, stored):
    acme.support.start(subject="cust-7").save(f"Zoë Marsh\nlives at {HOME}")
    [message] = say(acme.support.start(), turn(stored, "tool", tool="search", outside=False))

    assert erase(acme, "cust-7")[1] == 1

    assert tables_holding("Quince") == tables_holding("Marsh") == set()
    assert content(message)[:8] == stored[:8] and content(message)[-4:] == stored[-4:]


@pytest.mark.parametrize("indent", [None, 2])
def test_other_customers_records_in_the_same_json_stay_and_arent_exported(acme, indent):
    zoe = {"name": "Zoë", "home": {"street": HOME}, "id": "cust-7", "phone": {"work": "0770"}}
    al, bob = {"id": "cust-6", "name": "Al"}, {"id": "cust-8", "name": "Bob"}
    stored = json.dumps([al, zoe, bob], indent=indent)
    [message] = say(acme.support.start(), turn(stored, "tool", tool="crm", outside=False))
    export = acme.admin.api.get("subjects/cust-7/export").text
    assert HOME in export and "Bob" not in export

    erase(acme, "cust-7")

    assert json.loads(content(message).replace("[erased]", "")) == [al, {}, bob]


def test_words_that_the_company_had_first_arent_the_customers(acme):
    rule = "Refunds reach your card within five working days of the return."
    first = company_note(acme, rule)
    say(acme.support.start(subject="cust-7"), f"You say: {rule} Mine hasn't.", "Thanks very much")
    later = acme.sales.start().save(rule)
    polite = company_note(acme, "Close with thanks very much.")
    assert offered(acme, "cust-7") == dict.fromkeys([first["id"], later["id"], polite["id"]], False)


def test_an_opening_that_many_customers_use_doesnt_hide_a_quote(acme):
    opening = "I would like to know what happened to my"
    for other in ("cust-1", "cust-2", "cust-3"):
        say(acme.support.start(subject=other), f"{opening} refund.")
    say(acme.support.start(subject="cust-7"), said := f"{opening} parcel for {HOME}.")
    feedback = give(acme.manager.api, f"She wrote: {said}")
    assert offered(acme, "cust-7")[feedback["id"]]


def test_a_later_rule_that_shares_a_brand_or_a_question_with_them_isnt_ticked(acme):
    session = acme.support.start(subject="cust-7")
    say(session, "How long does it take to get a refund?")
    session.save("Prefers Royal Mail")
    company_note(acme, "When a customer prefers Royal Mail, waive the courier fee.")
    company_note(acme, "If asked how long does it take to get a refund, say five days.")
    assert list(offered(acme, "cust-7").values()) == [False, False]


def test_what_names_another_customer_too_is_neither_ticked_nor_exported(acme):
    acme.support.start(subject="cust-8")
    shelve(acme, "vips.md", "| Id | Home |\n|---|---|\n| cust-7 | York |\n| cust-8 | Elm Road |")
    note = company_note(acme, "VIP of the month: cust-8, of Elm Road")
    ok(acme.manager.api.patch(at(note), text="VIP of the month: cust-7"))

    assert list(offered(acme, "cust-7").values()) == [False, False]
    assert "Elm" not in acme.admin.api.get("subjects/cust-7/export").text


@pytest.mark.parametrize(
    ("subject", "query", "fields"),
    [
        ("8812345", "", {"metadata": {"customer": 8812345}}),
        ("cust-7", "?term=Ann+O'Brien", {"summary": "Ann O\u2019Brien"}),
        ("cust-7", "?term=Zo\u00eb", {"summary": "Zoe\u0308"}),
    ],
)
def test_an_id_or_a_term_is_found_however_it_is_stored(acme, subject, query, fields):
    acme.support.save("Pays late.", **fields)
    assert erase(acme, subject, query) == [1, 0, 0]


def test_the_same_form_of_words_about_somebody_else_isnt_listed(acme):
    form = "The customer asked for the parcel to be sent to {}."
    acme.support.start(subject="cust-7").save(form.format(HOME))
    acme.support.start(subject="cust-8").save(form.format("9 Elm Road"))
    assert offered(acme, "cust-7") == {}


def test_a_rule_that_only_once_named_them_stays_and_its_history_loses_them(acme):
    acme.support.start(subject="cust-7")
    note = company_note(acme, f"Ship cust-7's orders to {HOME}.")
    ok(acme.manager.api.patch(at(note), text="Ship by courier."))

    erase(acme, "cust-7")

    assert current(acme, note)["text"] == "Ship by courier." and tables_holding("Quince") == set()


def test_words_under_an_erased_heading_dont_slide_to_the_one_above(acme):
    shelve(acme, "AGENTS.md", "## Always\n\n- Smile.\n\n## Never, for cust-7\n\n- Waive the fee.")

    erase(acme, "cust-7")

    said = acme.support.context()["instructions"]
    assert "Under a heading" in said.partition("Smile.")[2].partition("Waive")[0]


def test_an_admin_adds_a_name_and_ticks_what_another_customer_said_of_them(acme):
    acme.support.start(subject="cust-7").save("Likes tea.")
    note = company_note(acme, "Zoë  Marsh pays late.")
    [message] = say(acme.support.start(subject="cust-8"), "zoë marsh sent me. Where is order 55?")
    browser, page, terms = acme.admin.browser(), page_of("cust-7"), {"terms": "Zoë Marsh"}

    # The list that was ticked isn't the one that these terms give.
    unseen = browser.post(page, terms | {"understood": "on"})
    assert offered_on(unseen) == {note["id"]: True, message["id"]: False}
    export = browser.post("/admin/subjects/export/", terms | {"subject": "cust-7"}).text
    assert note["id"] in export and "order 55" not in export

    chosen = {"looked_for": "Zoë Marsh", "also": [note["id"], message["id"]], "understood": "on"}
    assert "taken out of 1 other record" in browser.post(page, terms | chosen, follow=True).text
    assert content(message) == "[erased] sent me. Where is order 55?"
    assert tables_holding("Marsh") == set()


def test_terms_by_api_never_reach_another_customer(acme):
    company_note(acme, f"Zoë Marsh lives at {HOME}.")
    [message] = say(acme.support.start(subject="cust-8"), "Zoë Marsh sent me.")
    assert refused(acme.admin.api.delete("subjects/cust-7?term=a")) == (400, "invalid")

    assert erase(acme, "cust-7", "?term=Marsh&term=Quince+Lane&derived=all") == [1, 0, 1]

    assert content(message) == "Zoë Marsh sent me."


def test_every_subject_that_holds_anything_is_listed(acme):
    ok(acme.support.post("sources", text="A letter about a parcel.", subject="only-source"))
    ok(acme.support.post("actions", title="Send a card", subject="only-action"))
    listed = words_on(acme.admin.browser().get("/admin/subjects/"))
    assert "only-source 1 source" in listed and "only-action 1 action" in listed


def test_a_mistyped_id_is_said_to_hold_nothing(acme):
    acme.support.start(subject="cust-7").save("Likes tea.")
    browser = acme.admin.browser()
    assert "Nothing is held under this id" in words_on(browser.get(page_of("csut-7")))
    done = browser.post(page_of("csut-7"), {"understood": "on"}, follow=True)
    assert "Nothing was held" in done.text and "was erased" not in done.text
    assert erase(acme, "csut-7") == [0, 0, 0]
    assert erase(acme, "cust-7") == [2, 0, 0]


def test_each_table_is_read_once_however_many_lines_are_sought(acme):
    def queries(lines):
        text = "\n".join(f"- Line {n} of the list of {lines} things." for n in range(lines))
        root = Document.objects.get(id=write(acme.support, f"topics/{lines}.md", text)["id"])
        with CaptureQueriesContext(connection) as captured:
            erasing.preview(actor=acme.admin.actor, root=root)
        assert not any("things" in query["sql"] for query in captured)
        return len(captured)

    assert queries(200) == queries(2)


def every_row():
    """The words of every row that can hold any, and of the search index."""
    rows = {
        (name, *row[:2]): row[2:]
        for name, place in PLACES.items()
        for row in place.every_wording().values_list(
            "id", "version" if place.has_history else "pk", *place.columns
        )
    }
    passages = apps.get_model("memory", "Passage").objects.values_list("item_id", "text")
    return rows | {("passage", *row): row[1:] for row in passages}


def plant(cast, dice, subject, word):
    """Serve a customer in random ways. All that is theirs or about them holds `word`."""
    stock = ["Wants a full refund", "Thanks very much for your help", "Please send it by courier"]
    session = cast.support.start(subject=subject, work=f"Help {word}")
    said = f"My parcel never reached {word.title()} Lane last week."
    say(session, said, turn(f"I am sorry, {word}.", "assistant"), dice.choice(stock))
    general = cast.sales.start()
    ways = [
        lambda n: session.save(f"{dice.choice(stock)}, says {word} ({n})."),
        lambda n: write(session, f"topics/{n}.md", f"## {word}\n\n- {dice.choice(stock)}"),
        lambda n: ok(session.post("tasks", title=f"Ring {word} ({n})")),
        lambda n: propose(cast, session, f"Remember {word} ({n})."),
        lambda n: company_note(cast, f"{subject} lives at {word} Lane ({n})."),
        lambda n: give(cast.manager.api, f"They wrote: {said}"),
        lambda n: say(
            general,
            turn(f"Found:\n{subject}, {word} Lane\nDone.", "tool", tool="crm", outside=False),
        ),
        lambda n: general.save(f"Somebody said “{said}” ({n})"),
        lambda n: write(general, "topics/calls.md", append=f"- {subject} is {word} ({n})."),
        lambda n: ok(general.post("tasks", title=f"Write to {subject}", description=word)),
    ]
    for number, way in enumerate(dice.sample(ways, 7)):
        way(number)
    general.save(f"{dice.choice(stock)} is often heard, {dice.random()}.")


@pytest.mark.parametrize("seed", range(6))
def test_erasing_one_of_several_customers_leaves_none_of_theirs_and_all_the_rest(acme, seed):
    dice = Random(seed)
    customers = {"cust-1": "quillfeather", "cust-10": "brambleworth", "cust-11": "oxenholme"}
    for subject in dice.sample(list(customers), 3):
        plant(acme, dice, subject, customers[subject])
    subject = dice.choice(list(customers))
    word, before = customers[subject], every_row()
    plan = erasing.preview_subject(actor=acme.admin.actor, subject=subject)
    tagged = set().union(*plan.certain.values())
    # Its passages are cut afresh around the line that goes.
    shared = set(Document.objects.filter(path="topics/calls.md").values_list("id", flat=True))

    erase(acme, subject)

    assert tables_holding(word) == set()
    after = every_row()
    for key, words in before.items():
        if key[1] not in tagged | shared and word not in str(words).lower():
            assert after.get(key) == words, key
    for other in set(customers.values()) - {word}:
        held = [key for key in before if key[0] != "passage" and other in str(before[key]).lower()]
        assert held and all(after.get(key) == before[key] for key in held)
