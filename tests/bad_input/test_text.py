"""Text that PostgreSQL can't store, and names that look alike."""

import json

import pytest

from governance.models import Proposal
from memory.models import Note
from tests.cast import ok, refused, run_jobs

SENT_AND_KEPT = pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("dock\x00 3", "dock 3"),
        ("done \ud83d", "done \ufffd"),
        ("shipped 👩🏽‍🔧 🇯🇵", "shipped 👩🏽‍🔧 🇯🇵"),
    ],
    ids=["NUL", "half an emoji", "whole emoji"],
)


@SENT_AND_KEPT
def test_every_part_of_a_note_is_cleaned_and_can_be_found(acme, sent, kept):
    def fields(text):
        lists = {"tags": [text], "entities": [text], "metadata": {text: [{text: text}]}}
        return dict.fromkeys(("text", "key", "summary"), text) | lists

    saved = acme.support.save(**fields(sent))

    note = ok(acme.support.get(f"notes/{saved['id']}"))
    assert {name: note[name] for name in fields(kept)} == fields(kept)
    hits = ok(acme.support.post("search", query=sent, tag=[sent]))["results"]
    assert [hit["id"] for hit in hits] == [saved["id"]]
    assert kept in acme.support.context(work=sent)["text"]


@SENT_AND_KEPT
def test_proposals_feedback_and_a_models_reply_are_cleaned(acme, model, sent, kept):
    # As ASCII JSON, the only way that half an emoji can travel.
    model.reply(json.dumps({"lesson": f"Say {sent}", "same_as": None}))
    ok(acme.support.post("proposals", text=sent))

    given = ok(acme.app.post("feedback", agent="support", event="negative", text=sent))
    run_jobs()

    assert given["text"] == kept
    assert set(Proposal.objects.values_list("text", flat=True)) == {kept, f"Say {kept}"}


def test_a_form_and_a_query_string_are_cleaned_the_same_way(acme):
    browser = acme.admin.browser()
    form = {"text": "dock\x00 3 🙂", "kind": "fact", "metadata": '{"a\\u0000": "\\ud83d"}'}

    browser.post("/admin/company-memory/add/", form | {"tags": "b\x00ay"})

    note = Note.objects.get()
    assert (note.text, note.tags, note.metadata) == ("dock 3 🙂", ["bay"], {"a": "\ufffd"})
    assert str(note.id) in browser.get("/admin/search/", {"q": "do\x00ck"}).text
    assert len(ok(acme.support.get("company/notes", tag="ba\x00y"))["results"]) == 1


def test_agents_with_similar_slugs_each_see_only_their_own(acme):
    agents = {slug: acme.add_agent(slug) for slug in ("ops-1", "ops_1", "ops-10")}
    own = {slug: agent.save("Bay 4 is for returns.")["id"] for slug, agent in agents.items()}
    browser = acme.admin.browser()

    for slug, agent in agents.items():
        lists = [
            ok(agent.get("notes"))["results"],
            ok(agent.post("search", query="returns"))["results"],
            agent.context()["items"],
            ok(acme.admin.api.get("notes", agent=slug))["results"],
            ok(acme.admin.api.post("search", query="returns", agent=slug))["results"],
        ]
        assert [[item["id"] for item in found] for found in lists] == [[own[slug]]] * 5
        page = browser.get(f"/admin/agents/{slug}/").text
        assert [note for note in own.values() if note in page] == [own[slug]]


def test_a_misspelt_filter_is_refused_rather_than_ignored(acme):
    assert refused(acme.admin.api.get("notes", agent_id="support")) == (400, "invalid")
    assert refused(acme.admin.api.get("notes", kind="facts")) == (400, "invalid")
    assert refused(acme.admin.api.post("search", query="bay", agnet="sales")) == (400, "invalid")
