"""mem0, OpenMemory and MCP files, and the JSON beneath them."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from governance.errors import Invalid
from ingestion.readers.memory import records
from tests.readers.memory.reading import junk, lines, opened, read, seeded, texts, types, words

SHAPES = {
    "list": json.dumps,
    "wrapped": lambda rows: json.dumps({"count": 1, "results": rows}, indent=2),
    "lines": lambda rows: lines(*rows),
    "objects": lambda rows: "\n".join(json.dumps(row, indent=1) for row in rows),
}


def test_a_mem0_row_is_a_note_about_its_user():
    row = {"id": "1", "memory": "Likes tea", "user_id": 7, "agent_id": "bot", "metadata": None}
    row |= {"categories": ["food"], "created_at": "2026-03-01T10:00:00-07:00", "hash": "x"}
    found = opened({"export.txt": json.dumps({"results": [row]})})
    (note,) = found.entries
    assert found.format == "mem0 export"
    assert note.fields == {"text": "Likes tea", "tags": ["food"], "metadata": {"agent_id": "bot"}}
    assert (note.subject, note.agent, note.created_at) == ("7", None, row["created_at"])


@pytest.mark.parametrize("shape", SHAPES)
def test_bad_and_deleted_records_never_sink_the_rest(shape):
    deep = json.loads("[" * 40 + "]" * 40)
    rows = [{"memory": "half \ud83d"}, {"memory": "a", "metadata": deep}]
    rows += [
        {"memory": None},
        3,
        {"memory": "b", "state": "deleted"},
        {"memory": "NaN,]", "n": 10**30},
    ]
    entries = read("a.json", SHAPES[shape](rows))
    assert types(entries) == ["note", "bad", "bad", "bad", "skipped", "note"]
    assert texts(entries) == ["half \ufffd", "NaN,]"]
    assert entries[2].place.endswith(" 3")


def test_a_broken_line_is_reported_and_a_line_separator_is_text():
    entries = read("a.jsonl", '{"memory": "cut\n\n{"memory": "a\u2028b"}{"memory": "c"}')
    assert (entries[0].type, entries[0].place) == ("bad", "a.jsonl, line 1")
    assert texts(entries) == ["a\u2028b", "c"]


def test_a_list_that_is_cut_short_keeps_what_came_before():
    entries = read("a.json", '[{"memory": "a"}, {"memory": "b"}, {"memo')
    assert (texts(entries), entries[-1].place) == (["a", "b"], "a.json, record 3")


@pytest.mark.parametrize("record", ['{"memory": "b",}', '{"memory": "b", "score": NaN}'])
def test_what_json_forbids_is_named_and_not_repaired(record):
    good, broken = read("a.json", f'[{{"memory": "a"}}, {record}]')
    assert (good.type, broken.type, broken.place) == ("note", "bad", "a.json, record 2")
    assert "no NaN, and no comma" in broken.remark


@pytest.mark.parametrize(
    ("content", "cause"),
    [("[{", "broken"), ('{"a": 1}', "none of the fields"), ("[]", "no records"), ("", "empty")],
)
def test_a_file_with_nothing_to_read_names_the_cause(content, cause):
    with pytest.raises(Invalid, match=cause):
        read("a.json", content)


def test_an_open_memory_zip_is_read_once():
    rows = [{"content": "Kept", "state": "active"}, {"content": "Gone", "state": "deleted"}]
    whole = {
        "user": {"id": "u1", "user_id": "ana"},
        "categories": [{"id": "c1", "name": "food"}],
        "memories": [row | {"user_id": "u1", "category_ids": ["c1"]} for row in rows],
    }
    twin = gzip.compress(lines(*rows).encode())
    found = opened({"memories.json": json.dumps(whole), "memories.jsonl.gz": twin})
    note, *others = found.entries
    assert (found.format, types(others)) == ("OpenMemory export", ["skipped", "skipped"])
    assert (note.fields, note.subject) == ({"text": "Kept", "tags": ["food"]}, "ana")
    assert texts(read("memories.jsonl.gz", twin)) == ["Kept"]


@pytest.mark.parametrize("whole", [False, True])
def test_mcp_observations_name_their_entity(whole):
    entity = {
        "name": "Ana",
        "entityType": "person",
        "observations": ["Likes tea", {"text": "Runs"}],
    }
    relation = {"_type": "relation", "from": "Ana", "to": "Acme", "relationType": "works_at"}
    graph = json.dumps({"entities": [entity], "relations": [relation]})
    entries = read("memory.json", graph if whole else lines(entity, relation))
    assert texts(entries) == ["Ana (person): Likes tea", "Ana (person): Runs", "Ana works at Acme"]
    assert [entry.fields["entities"] for entry in entries] == [["Ana"], ["Ana"], ["Ana", "Acme"]]


@seeded
@given(
    st.lists(words.map('{}\\"😀 NaN, ]'.format), min_size=1, max_size=5),
    st.sampled_from(list(SHAPES)),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.integers(30, 90),
)
def test_text_is_intact_wherever_a_block_ends(said, shape, encoding, block):
    content = SHAPES[shape]([{"memory": text} for text in said])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "_BLOCK", block)
        assert texts(read("a.json", content.encode(encoding))) == said


@seeded
@given(
    st.data(),
    st.sampled_from(
        [
            {"memory": "ok"},
            {"content": "ok", "state": "active"},
            {"name": "A", "observations": ["ok"]},
        ]
    ),
)
def test_values_of_the_wrong_type_spoil_only_their_record(data, good):
    keys = [
        *good,
        "user_id",
        "categories",
        "category_ids",
        "metadata",
        "created_at",
        "relationType",
    ]
    odd = data.draw(st.fixed_dictionaries({}, optional=dict.fromkeys(keys, junk)))
    entries = read("a.jsonl", lines(good, good | odd, good))
    assert len(entries) >= 3
    assert entries[0].fields == entries[-1].fields != {}
