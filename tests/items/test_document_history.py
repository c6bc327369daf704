"""A document's history keeps every version, in room that grows with what changed."""

import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from governance.actions.importing import spliced_texts
from memory import document_history, sql
from memory.models import Document
from memory.text import splices
from memory.text.redaction import REDACTED
from tests.benchmarks.sample import Sample
from tests.cast import ok
from tests.importing.exports import archive_of
from tests.importing.imports import archive, imported, report
from tests.items.steps import edit, write
from tests.oversight.scanning import WORD, tables_holding
from tests.oversight.working import erase
from tests.steps import listed

PATH = "topics/log.md"
TEXTS = st.text(st.sampled_from("ab \n\r\u2028😀"), max_size=30)
LISTS = st.lists(st.sampled_from("abcde"), max_size=12)


def changed_at_random(acme, seed, changes):
    """Return a document, and the text of each of its versions."""
    dice, sample, agent = Random(seed), Sample(seed), acme.support.start()
    document = write(agent, PATH, "\n\n".join(sample.text() for _ in range(12)))
    texts = [document["text"]]
    while len(texts) <= changes:
        pieces = texts[-1].split("\n\n")
        at, new = dice.randrange(len(pieces)), sample.text()
        pieces[at : at + 1] = dice.choice(
            [[], [new], [f"{pieces[at]} Ünder 経理 😀."], [new, "", pieces[at]], [f"{new}  "]]
        )
        patch = dice.choice([{"append": f"- {new}\n"}, {"text": "\n\n".join(pieces)}])
        if (text := ok(edit(agent, document, **patch))["text"]) != texts[-1]:
            texts.append(text)
    return document, texts


def versions_of(acme, document):
    return listed(acme.admin.api, f"documents/{document['id']}/history", limit=500)[::-1]


def stored_bytes(document):
    query = "SELECT sum(length(h::text)) FROM memory_historicaldocument h WHERE id = %s"
    return sql.rows(query, [document["id"]])[0][0]


def appended(acme, times, path=PATH):
    agent, sample = acme.support.start(), Sample(times)
    for _ in range(times):
        document = ok(agent.post("documents", path=path, append=f"- {sample.text()}"))
    return document


@given(TEXTS, TEXTS, LISTS, LISTS)
def test_splices_turn_one_into_the_other(old, new, old_list, new_list):
    assert splices.on_text(old, splices.between_texts(old, new)) == new
    assert splices.on_list(old_list, splices.between_lists(old_list, new_list)) == new_list


def test_a_changed_word_in_a_long_line_is_all_that_is_kept():
    line = "and so on " * 1000
    assert splices.between_texts(f"{line}red {line}", f"{line}tan {line}") == [
        [len(line), len(line) + 3, "tan"]
    ]


@pytest.mark.parametrize("seed", range(3))
def test_every_version_reads_back_exactly(acme, seed):
    document, texts = changed_at_random(acme, seed, changes=25)

    versions = versions_of(acme, document)

    assert [version["text"] for version in versions] == texts
    for version in versions:
        said = " ".join(paragraph["text"] for paragraph in version["paragraphs"])
        assert said.split() == version["text"].split()
    page = listed(acme.admin.api, f"documents/{document['id']}/history", limit=2, cursor=7)
    assert [version["text"] for version in page] == [texts[6], texts[5]]
    restored = ok(acme.admin.api.post(f"documents/{document['id']}/restore", to_version=4))
    assert restored["text"] == texts[3]


def test_history_grows_in_step_with_appends_in_the_database_and_the_archive(acme):
    short, long = appended(acme, 25, "topics/short.md"), appended(acme, 100)

    exported = archive_of(acme)

    sizes = {one["id"]: len(json.dumps(one)) for one in exported["documents"]}
    assert stored_bytes(long) < 4.4 * stored_bytes(short)
    assert sizes[long["id"]] < 4.4 * sizes[short["id"]]
    assert exported["minutebook"] == 2


def test_an_archive_with_no_much_changed_document_has_its_versions_whole(acme):
    _, texts = changed_at_random(acme, seed=1, changes=19)

    exported = archive_of(acme)

    assert exported["minutebook"] == 1
    assert [version["text"] for version in exported["documents"][0]["history"]] == texts[:-1]


def test_spliced_versions_import_whole(acme, globex):
    _, texts = changed_at_random(acme, seed=2, changes=30)

    imported(globex, json.dumps(archive_of(acme)), "memory.json", agent=None)

    brought = {"id": Document.objects.get(company=globex.company).id}
    assert [version["text"] for version in versions_of(globex, brought)] == texts


@pytest.mark.parametrize(
    "steps", [None, "x", [[0, 99, ""]], [[3, 2, ""]], [[-1, 2, ""]], [[0, 1]], [[0, 1, 2]]]
)
def test_splices_that_dont_fit_are_refused_by_name(acme, steps):
    record = {"agent": "support", "path": PATH, "text": "Hi.", "history": [{"text_splices": steps}]}

    run = imported(acme, archive(documents=[record], notes=[{"text": "Ok."}]), "a.json", None)

    assert any("text_splices" in (line["remark"] or "") for line in report(acme, run))
    assert not Document.objects.exists()


def test_a_history_of_over_a_hundred_million_characters_imports_whole(acme):
    body = "Counted. " * 22_000
    history = [{"text_splices": [[0, 3, f"{n:03}"]]} for n in range(520)]
    record = {"agent": "support", "path": PATH, "text": f"520\n\n{body}", "history": history}

    imported(acme, archive(documents=[record]), "memory.json", None)

    texts = document_history.texts({Document.objects.get().id: 1})
    assert [(text[:3], len(text)) for _, text in texts] == [
        (f"{n:03}", len(record["text"])) for n in reversed(range(521))
    ]


def test_a_credential_that_only_an_earlier_version_had_is_redacted(acme):
    start, rest = "ghp_", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    history = [{"text_splices": [[0, 3, "Old"]]}, {"text_splices": [[8, 8, rest]]}]
    record = {"agent": "support", "path": PATH, "text": f"Key {start}.", "history": history}

    imported(acme, archive(documents=[record]), "memory.json", None)

    texts = [one.text for one in Document.objects.get().history.order_by("version")]
    assert texts == [f"Old {REDACTED}.", f"Key {REDACTED}.", record["text"]]


def test_splices_count_in_the_text_as_the_file_has_it(acme):
    history = [{"text_splices": [[10, 11, "2"]]}]
    record = {
        "agent": "support",
        "path": PATH,
        "text": "Aa\r\n\r\nBay 4 is open.",
        "history": history,
    }

    imported(acme, archive(documents=[record]), "memory.json", None)

    assert Document.objects.get().history.get(version=1).text == "Aa\n\nBay 2 is open."


def test_a_line_that_a_log_repeats_is_stored_once_for_each_time(acme):
    line = "All fine.\n\n"
    history = [{"text_splices": [[0, len(line), ""]]}] * 29
    record = {"agent": "support", "path": PATH, "text": line * 30, "history": history}

    imported(acme, archive(documents=[record]), "memory.json", None)

    assert Document.objects.get().every_paragraph.count() == 30


def test_a_document_with_too_many_versions_is_refused_by_name(acme):
    history = [{"text_splices": []}] * (spliced_texts.MOST_VERSIONS + 1)
    record = {"agent": "support", "path": PATH, "text": "Hi.", "history": history}

    run = imported(acme, archive(documents=[record], notes=[{"text": "Ok."}]), "a.json", None)

    assert any("over 20,000 earlier" in (line["remark"] or "") for line in report(acme, run))
    assert not Document.objects.exists()


def test_erasing_takes_words_out_of_the_splices_and_keeps_the_rest(acme):
    agent, theirs = acme.support.start(), acme.support.start()
    document = write(agent, PATH, "Bay 1 is open.")
    ok(edit(theirs, document, append=f"Ask about {WORD}."))
    ok(edit(agent, document, append="Bay 2 is shut."))
    ok(edit(agent, document, text="Bay 2 is shut."))
    assert "memory_historicaldocument" in tables_holding()

    erase(acme, theirs)

    assert not tables_holding()
    assert [version["text"] for version in versions_of(acme, document)] == [
        *("Bay 1 is open.", "Bay 1 is open."),
        *("Bay 1 is open.\n\nBay 2 is shut.", "Bay 2 is shut."),
    ]
