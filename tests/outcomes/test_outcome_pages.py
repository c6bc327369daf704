"""The decision log, reflections, the graph and Ask."""

import json
import re

from governance.admin.outcomes import before_after
from memory.models import Episode, Note
from tests.cast import ok
from tests.outcomes.page_steps import HOSTILE, applied, decide, recommend, reflect, url
from tests.oversight.pages import digest_on, words_on


def drawn_on(page):
    return json.loads(re.search(r'<script id="drawn"[^>]*>(.*?)</script>', page.text)[1])


def test_each_metric_has_its_own_scale_and_no_made_up_percentage():
    episode = Episode(
        metrics_before={"big": 1000, "from zero": 0, "loss": 30, "none": 0, "unmeasured": 1},
        metrics_after={"big": 500, "from zero": 2, "loss": -10, "none": 0},
    )

    drawn = {
        metric.name: (pair.change, metric.zero, [(bar.start, bar.length) for bar in pair.bars])
        for metric in before_after.chart([episode], whole_only=True)
        for pair in metric.pairs
    }

    assert drawn == {
        "big": ("-50%", 0, [(0, 100), (0, 50)]),
        "from zero": ("Up by 2", 0, [(0, 0), (0, 100)]),
        "loss": ("Down by 40", 25, [(25, 75), (0, 25)]),
        "none": ("No change", 0, [(0, 0), (0, 0)]),
    }


def test_the_log_and_its_export_follow_the_same_filters(acme):
    browser = acme.manager.browser()
    applied(acme, "Measured", metrics_after={"Late": 30})
    applied(acme, "Unmeasured")
    decide(browser, recommend(acme.sales.start(), "Refused", priority="low"), "rejected")

    for query, title in (
        ({"measured": "yes"}, "Measured"),
        ({"measured": "no", "agent": "support"}, "Unmeasured"),
        ({"decision": "rejected", "priority": "low", "since": "2020-01-01"}, "Refused"),
    ):
        page = browser.get(url("decision_log"), query)
        assert [action.title for action in page.context["actions"]] == [title]
        assert ("Late fell from 40 to 30 (-25%)" in page.text) == (title == "Measured")
        _, row = browser.get(url("export_decisions"), query).getvalue().decode().splitlines()
        assert f'"{title}"' in row
    assert "Enter a valid date" in words_on(browser.get(url("decision_log"), {"since": "soon"}))
    assert "valid date" in browser.get(url("export_decisions"), {"since": "soon"}).text


def test_reflect_now_says_when_there_is_nothing_new(acme):
    page = acme.manager.browser().post(url("reflect"), {"project": "webshop"}, follow=True)

    assert "No agent has new outcomes in" in words_on(page)


def test_a_manager_rolls_a_reflection_back_and_puts_it_back(acme):
    applied(acme, metrics_after={"Late": 30})
    reflect(acme)
    applied(acme, metrics_after={"Late": 20})
    run, browser = reflect(acme), acme.manager.browser()

    assert re.search("<ins>2( episodes)?", browser.get(url("reflection", run.id)).text)
    preview = browser.get(url("roll_back", run.id))
    assert "1 older note will go back" in words_on(preview)
    rolled_back = browser.post(url("roll_back", run.id), digest_on(preview), follow=True)
    assert "was rolled back by manager" in words_on(rolled_back)
    assert "Based on 1 episode." in Note.objects.get().text
    assert "The reflection of" in words_on(acme.admin.browser().get(url("batches")))
    browser.post(url("put_reflection_back", run.id))
    assert "Based on 2 episodes." in Note.objects.get().text


def test_a_notes_lineage_is_drawn_and_listed_with_what_the_reader_may_do(acme):
    episode = applied(acme, metrics_after={"Late": 30})
    run, note = reflect(acme), Note.objects.get()

    page = acme.member.browser().get(url("graph"), {"focus": note.id})

    steps = {step.node.id: step.depth for step in page.context["ancestry"]}
    assert steps == {episode.id: 0, episode.action_id: 1, run.id: 0}
    assert set(drawn_on(page)["lineage"]) == {str(id_) for id_ in (note.id, *steps)}
    supersede = url("supersede_note", note.id)
    assert supersede not in page.text
    assert supersede in acme.admin.browser().get(url("graph"), {"focus": note.id}).text


def test_the_first_view_leaves_out_a_note_that_was_rolled_back(acme):
    applied(acme, metrics_after={"Late": 30})
    ok(acme.manager.api.post(f"reflections/{reflect(acme).id}/roll-back"))

    nodes = drawn_on(acme.member.browser().get(url("graph")))["nodes"]

    assert [node["type"] for node in nodes] == ["episode"]


def test_the_graph_is_narrowed_by_its_filters_and_by_rights(acme, globex):
    working, browser = acme.support.start(), acme.member.browser()
    working.save("Returns go to bay 4.")
    acme.sales.start(outside=True).save("Prices rise in May.")
    proposal = ok(working.post("proposals", text="We close at five."))

    def drawn(**query):
        return {node["words"] for node in drawn_on(browser.get(url("graph"), query))["nodes"]}

    assert drawn() == {"Returns go to bay 4.", "Prices rise in May."}
    assert drawn(trust="outside") == drawn(agent="sales") == {"Prices rise in May."}
    assert drawn(q="returns") == {"Returns go to bay 4."}
    assert drawn(type="episode") == drawn(type="odd") == set()
    for focus in (proposal["id"], globex.support.save("Theirs.")["id"], "odd"):
        assert browser.get(url("graph"), {"focus": focus}).status_code == 404


def test_hostile_words_stay_text_on_every_page(acme):
    episode = applied(acme, HOSTILE, {HOSTILE: 4}, outcome=HOSTILE, metrics_after={HOSTILE: 2})
    run, browser = reflect(acme), acme.admin.browser()
    recommend(acme.support.start(), f"\u202e{HOSTILE}", metrics_before={HOSTILE: 1})
    focused = browser.get(url("graph"), {"focus": episode.id})
    addresses = [url(name) for name in ("index", "decision_log", "graph")]
    addresses += [
        url(name, episode.id) for name in ("episode", "record_outcome", "episode_history")
    ]
    addresses += [url("reflection", run.id), url("agent_actions", "support")]

    asked = browser.post(url("ask"), {"question": HOSTILE}, follow=True)
    for page in (focused, asked, *map(browser.get, addresses)):
        assert HOSTILE in words_on(page)
        assert "<img src=x" not in page.text
    assert HOSTILE in {node["words"] for node in drawn_on(focused)["nodes"]}


def test_an_answer_links_its_citations_and_labels_marked_ones(acme, model):
    note = acme.support.start(outside=True).save("Returns go to bay 4.")
    model.reply({"answer": f"Bay 4 [1]. {HOSTILE} [7]", "citations": [1]})

    page = acme.member.browser().post(url("ask"), {"question": "Where do returns go?"}, follow=True)

    assert f'<a class="citation" href="{url("note", note["id"])}">[1]</a>' in page.text
    assert "<img src=x" not in page.text
    assert "nobody has checked" in words_on(page)
    assert "From outside content" in words_on(page)


def test_ask_says_why_it_has_no_answer(acme):
    def ask():
        return words_on(
            acme.member.browser().post(
                url("ask"), {"question": "Where do returns go?"}, follow=True
            )
        )

    assert "Memory doesn't hold the answer" in ask()
    acme.support.save("Returns go to bay 4.")
    assert re.search("No model is set.*Returns go to bay 4", ask())
