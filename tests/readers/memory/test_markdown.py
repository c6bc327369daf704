import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from governance.errors import Invalid
from governance.rules import document_paths
from memory.text import paragraphs
from tests.readers.memory.reading import opened, read, seeded, texts, types, words


def test_a_bullet_keeps_its_heading_lead_in_and_parent():
    entries = read(
        "CLAUDE.md",
        "#\xa0Git\n\nNever do these:\n<!-- x -->\n- Push to\n  main\n- On Fridays:\n  - Deploy\n\n"
        "Always sign tags.\n\n# Tea\nIt is in the kitchen.\n\n# Never use sudo",
    )
    assert [(e.fields["text"], e.fields["kind"]) for e in entries if e.fields] == [
        ("Git: Never do these: Push to main", "anti_pattern"),
        ("Git: Never do these: On Fridays: Deploy", "fact"),
        ("Git: Always sign tags.", "constraint"),
        ("Tea: It is in the kitchen.", "fact"),
        ("Never use sudo", "anti_pattern"),
    ]


def test_a_bold_lead_in_reaches_no_further_than_its_list():
    found = read("agents.MD", "---\nglobs: x\n---\n**Ask first**\n- Email\n\nRead freely.")
    assert texts(found) == ["**Ask first**: Email", "Read freely."]
    assert (found[0].place, found[0].fields["metadata"]) == ("agents.MD, line 5", {"globs": "x"})


def test_a_fence_stays_whole_and_a_long_one_is_a_document():
    short, long = "```sh\n# x\n\n[[x]]\n```", "```\n" + "echo hello\n" * 300 + "```"
    note, document = read("CLAUDE.md", f"## Build\nRun:\n{short}\n## All\n{long}")
    assert note.fields["text"] == f"Build: Run:\n{short}"
    assert document.fields == {"path": "topics/CLAUDE - All.md", "text": f"All:\n\n{long}"}


def test_a_table_gives_a_note_for_each_row():
    table = "| Tool | Use |\n|-|-|\n| ruff | a \\| b |\n| mypy | types | slow |"
    assert texts(read("CLAUDE.md", table)) == [
        "Tool: ruff; Use: a | b",
        "Tool: mypy; Use: types; slow",
    ]


def test_a_long_bullet_is_split_and_each_part_has_the_lead_in():
    bullet = " ".join(f"word{n}" for n in range(3200))
    found = texts(read("CLAUDE.md", f"Avoid:\n- {bullet}"))
    assert all(len(text) <= 2000 and text.startswith("Avoid: ") for text in found)
    assert " ".join(text.removeprefix("Avoid: ") for text in found) == bullet


@pytest.mark.parametrize("typed", ["type: feedback", "metadata:\n  type: feedback"])
def test_a_topic_file_is_a_note_that_gains_no_trust(typed):
    head = f"description: Rule: two reviewers\ntags: [no, 1.10]\ntrust: trusted\nodd: 1\n{typed}"
    (note,) = read("review.md", f"---\n{head}\n---\nAsk two people.\n")
    assert not note.outside
    assert note.fields == {
        "text": "Ask two people.",
        "kind": "correction",
        "summary": "Rule: two reviewers",
        "tags": ["no", "1.10"],
        "metadata": {"odd": "1", "type": "feedback"},
    }


@pytest.mark.parametrize("name", ["CLAUDE.md", "MEMORY.md", "2026-03-01.md", "topic.md"])
def test_any_file_may_call_itself_outside(name):
    assert [e.outside for e in read(name, "---\nTrust: Outside\n---\nSome words.")] == [True]


def test_a_memory_folder_sorts_itself():
    files = {
        "CLAUDE.md": "@AGENTS.md\n",
        "MEMORY.md": "# Index\n- [Long](long.md): all of it\n",
        "logo.png": bytes(99),
        "long.md": "---\nname: Long\n---\n" + "Words. " * 400,
        "memory/2026-03-01-standup.md": "Stood.",
        "memory/2026-03-01.md": "Logged.",
        "other/2026-03-01.md": "Elsewhere.",
        "people/ana.md": "Likes tea.",
    }
    entries = list(opened(files).entries)
    assert types(entries) == ["skipped"] * 3 + ["document"] * 4 + ["note"]
    assert [entry.fields["path"] for entry in entries[3:7]] == [
        "topics/long.md",
        "sessions/2026-03-01-standup.md",
        "2026-03-01.md",
        "sessions/other/2026-03-01.md",
    ]
    assert texts(entries)[0].startswith("- name: Long\n\nWords.")
    assert texts(entries)[-1] == "ana: Likes tea."


def test_files_of_one_name_are_told_apart_by_their_folders():
    names = ("Acme/terms.md", "Acme/yard.md", "Bolt/Terms.md")
    assert texts(list(opened(dict.fromkeys(names, "Pays late.")).entries)) == [
        "Acme › terms: Pays late.",
        "yard: Pays late.",
        "Bolt › Terms: Pays late.",
    ]


def test_a_pointer_alone_is_refused_with_the_cause():
    with pytest.raises(Invalid, match="points to another file"):
        read("CLAUDE.md", "@AGENTS.md")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("MEMORY.md", "A fact.\n\n" * 3000),
        ("MEMORY.md", "word " * 50_000),
        ("a.md", "- x\n" * 6000),
    ],
    ids=["memory", "one paragraph", "many paragraphs"],
)
def test_a_document_past_a_limit_is_split_and_never_cut(name, text):
    entries = read(name, text)
    assert " ".join(texts(entries)).split() == text.split()
    for entry in entries:
        path = document_paths.checked(entry.fields["path"], in_library=False)
        assert len(entry.fields["text"]) <= document_paths.longest(path, in_library=False)
        assert len(paragraphs.split(entry.fields["text"])) <= 5000


@seeded
@given(
    st.sets(
        st.text("aA ?./计\u200b'", min_size=1, max_size=4) | words.map(lambda w: w * 30), min_size=2
    )
)
def test_any_names_give_valid_and_distinct_paths(names):
    entries = opened({f"x{name}.md": "Words. " * 300 for name in names}).entries
    found = {document_paths.checked(entry.fields["path"], in_library=False) for entry in entries}
    assert len(found) == len(names)


_SHAPES = [
    "# {}",
    "## {}",
    "- {}",
    "  - {}:",
    "1. {}",
    "{}:",
    "{}.",
    "> {}",
    "**{}**",
    "```\n{}\n```",
]
_SHAPES += ["    {}", "{}\n---", "| {} |\n|-|", "[a]: {}", "-\n{}:", "{}:\n-", "<div>{}</div>"]


@seeded
@given(
    st.lists(
        st.tuples(st.sampled_from(_SHAPES), st.sampled_from(["\n", "\n\n"])),
        min_size=8,
        max_size=30,
    )
)
def test_no_word_of_a_rule_file_is_lost(shapes):
    text = "".join(shape.format(f"w{n}w") + gap for n, (shape, gap) in enumerate(shapes))
    kept = " ".join(texts(read("CLAUDE.md", text)))
    assert set(re.findall(r"w\d+w", kept)) == set(re.findall(r"w\d+w", text))
