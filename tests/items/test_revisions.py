"""What a patch makes of paragraphs, over seeded documents that never reach the database."""

from random import Random

import pytest

from governance.rules import revisions
from governance.rules.revisions import Fresh, Patch
from governance.rules.vetting import Verdict
from memory.models import Document, Paragraph
from memory.text.paragraphs import join
from memory.trust import Trust, is_marked, rank

ROUNDS = 300


@pytest.fixture(autouse=True)
def rows_in_hand(monkeypatch):
    monkeypatch.setattr(revisions, "paragraphs_to_revise", lambda document: document.rows)


def sample(random):
    """No two paragraphs share a word, so each word has one trust."""
    rows = [
        Paragraph(
            text=random.choice(["", "- ", "# "])
            + " ".join(f"p{at}w{n}" for n in range(random.randint(3, 8))),
            trust=random.choice(Trust.values),
        )
        for at in range(random.randint(2, 7))
    ]
    document = Document(path="notes.md", text=join(row.text for row in rows))
    document.rows = rows
    return document, rows


def at_best(paragraph):
    """Its trust if a person had made the edit."""
    is_new = isinstance(paragraph, Fresh)
    return (paragraph.no_higher_than(Verdict(Trust.TRUSTED)) if is_new else paragraph).trust


def test_untouched_paragraphs_keep_their_rows():
    for seed in range(ROUNDS):
        random = Random(seed)
        document, rows = sample(random)
        kept, said = [], []
        for at, row in enumerate(rows):
            said += [f"New line {at}."] * (random.random() < 0.3)
            fate = random.choice(["keep", "keep", "edit", "drop"])
            kept += [row] * (fate == "keep")
            said += {"keep": [row.text], "edit": [f"{row.text} too"], "drop": []}[fate]

        revision = revisions.revise(document, Patch(join(said)))

        assert [one.text for one in revision.paragraphs] == said, seed
        assert [one for one in revision.paragraphs if not isinstance(one, Fresh)] == kept, seed
        assert revision.removed == [row for row in rows if row not in kept], seed
        appended = revisions.revise(document, Patch("```\nmore\n\n- more", appends=True))
        assert appended.paragraphs[: len(rows)] == rows and not appended.removed, seed


def test_no_words_rise_by_being_moved_merged_split_fenced_or_copied():
    for seed in range(ROUNDS):
        random = Random(seed)
        document, rows = sample(random)
        said = [row.text for row in rows]
        at, to = random.randrange(len(said)), random.randrange(len(said))
        match random.choice(["move", "merge", "split", "fence", "copy"]):
            case "move":
                random.shuffle(said)
            case "merge":
                taken = said.pop(at)
                said[to - 1] += f" {taken}"
            case "split":
                said[at : at + 1] = said[at].rsplit(" ", 1)
            case "fence":
                said.insert(at, "```")
                said.insert(to, "```")
            case "copy" if is_marked(rows[at].trust):
                said.insert(to, f"Mind that {said[at]}")

        for paragraph in revisions.revise(document, Patch(join(said))).paragraphs:
            for row in rows:
                if {*row.text.split()} & {*paragraph.text.split()} - {"-", "#"}:
                    assert rank(at_best(paragraph)) >= rank(row.trust), seed
