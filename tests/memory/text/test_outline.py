from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.text import outline
from memory.text.chunking import PASSAGE_LENGTH
from tests.memory.text.random_documents import RandomDocument
from tests.memory.text.strategies import seeded


@pytest.mark.parametrize("seed", range(40))
def test_every_part_of_a_random_document_is_cut_with_its_leads(seed):
    document = RandomDocument(Random(seed), sections=3, longest=25)
    passages = outline.cut(document.text)
    document.assert_leads_come_first(passages)
    assert len(passages) > 1 and max(map(len, passages)) < 2 * PASSAGE_LENGTH


@pytest.mark.parametrize(
    ("text", "leads"),
    [
        ("Never\n=====\n\n- HERE", "Never\n====="),
        ("## Rules\n\n**Never**\n\nHERE.", "## Rules\n**Never**"),
        ("Never do these\n• a\n• HERE", "Never do these"),
        ("3. Never\n- a\n- HERE", "3. Never"),
        ("Never say:\n\nHERE.", "Never say:"),
        ("Never say:\nthis\nHERE.", "Never say:"),
        ("Never return:\n\nOpened drums\n\nCut rope\n\nHERE too", "Never return:"),
        ("Never return:\n\nopened drums;\n\nHERE.", "Never return:"),
        ("Never return:\n\nOpened drums\n\nHERE is another matter.", ""),
        ("Never return:\n\n- jars\n\n| a |\n|---|\n| HERE |", "| a |\n|---|"),
        ("Never return:\n\n| a |\n|---|\n| HERE |", "Never return:\n| a |\n|---|"),
        ("Never run:\n\n```sh\n# no heading\n```\n\n> HERE", "Never run:"),
        ("a | b\n-|-\n1 | 2\nHERE | 3", "a | b\n-|-"),
        ("| a |\n|---|\n| 1 |\n\n| HERE |", "| a |\n|---|"),
        ("## Never\n\n- a\n\n## Always\n\n- HERE", "## Always"),
        ("Never:\n\n- a\n\nHERE is another matter.", ""),
        ("Never:\n\n**Shipping**\n\n- a\n\n**Returns**\n\n- HERE", "Never:\n**Returns**"),
        ("**Never**\n\n**Shipping**\n\n- HERE", "**Never**\n**Shipping**"),
        ("**Never**\n**A**\n- a\n\n**Always**\n**B**\n- HERE", "**Always**\n**B**"),
        ("Never:\n\n**A**\n\n- a\n\n## Always\n\n- HERE", "## Always"),
        ("Never:\n\n- a\n\n![chart](c.png)\n\n- HERE", "Never:"),
        ("- Never:\n- a\n- HERE", "- Never:"),
        ("- Never:\n  - a\n- HERE", ""),
        ("- Never\n - a\n - HERE", "- Never"),
        ("  Never:\n\n- a\n- HERE", "  Never:"),
        ("- a\n\n  Such as:\n\n  - b\n- HERE", ""),
        ("Never:\n\n(a) this\n\n(b) HERE", "Never:"),
        ("Never\n– a\n– HERE", "Never"),
        ("> **Never**\n>\n> - a\n> - HERE", "> **Never**\n>"),
        ("3. Never\n\nThis.\n\nHERE.", "3. Never"),
        ("1. Pack\n2. Ship\n\nHERE.", ""),
        ("NEVER DO\n\nThis.\n\nHERE.", "NEVER DO"),
        ("<h2>Never</h2>\n\nThis.\n\nHERE.", "<h2>Never</h2>"),
        ("Never\n~~~~~\n\nThis.\n\nHERE.", "Never\n~~~~~"),
    ],
)
def test_leads_are_found_as_people_write_them(text, leads):
    assert outline.leads_at(text, text.index("HERE")) == leads


def test_a_long_lead_in_keeps_how_it_begins_and_ends():
    text = f"These are forbidden. {'They cost us dearly. ' * 80}So never:\n\n- HERE"
    leads = outline.leads_at(text, text.index("HERE"))
    assert leads.startswith("These are forbidden.") and leads.endswith("So never:")
    assert len(leads) < outline.LEAD_LENGTH + 10


def test_only_the_ends_of_a_long_lead_are_read_for_each_item(monkeypatch):
    lengths = []
    monkeypatch.setattr(outline, "sentences", lambda text: lengths.append(len(text)) or [text])
    outline.cut("A long preamble. " * 3000 + "\n\n" + "- An item.\n" * 300)
    assert lengths and max(lengths) <= outline.LEAD_LENGTH


def test_no_passage_ends_with_a_heading_that_belongs_to_the_next():
    first, second = outline.cut(f"{'word ' * 195}\n\n## Never\n\n- {'Swear. ' * 20}")
    assert "Never" not in first and second.startswith("## Never\n\n- Swear.")


PIECES = [
    "# ",
    "- ",
    "  ",
    "\t",
    "|",
    "|-|",
    "```",
    "===",
    ">",
    ":",
    "**",
    "\n",
    "\n\n",
    "a",
    "\x0c",
]


@settings(seeded, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_cutting_any_text_loses_nothing(text):
    assert "".join(text.split()) == "".join("".join(outline.cut(text)).split())
    outline.leads_at(text, len(text) // 2)
