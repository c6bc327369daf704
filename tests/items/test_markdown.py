import re
import time

import pytest
from django.utils.html import strip_tags

from governance.admin.core.markdown import render
from governance.admin.items.merging import merge
from governance.templatetags.working import short_diff


def test_headings_lists_tables_and_code_are_drawn():
    drawn = render("# Title\n\n3. **one**\n4. `two`\n\n| a | b |\n|---|---|\n| 1 | 2 |")
    for part in ("<h2>Title", '<ol start="3">', "<strong>one", "<code>two", "<td>2</td>"):
        assert part in drawn


@pytest.mark.parametrize(
    "source",
    [
        "<script>alert(1)</script>",
        '<img src="https://tracker.example/x" onerror="alert(1)">',
        '<div x-init="alert(1)" style="display:none">hi</div>',
        "![alt](https://tracker.example/x.png)",
        "![alt](data:image/png;base64,AAAA)",
        "[x](javascript:alert(1))",
        "[x](JaVa&#x53;cript:alert(1))",
        "[x](<java\tscript:alert(1)>)",
        "<javascript:alert(1)>",
        "[x](data:text/html,hi)",
        "[x](/admin/people/)",
        "[x](//other.example/)",
        '```"><script>\nx\n```',
        "[x](https://a.example/\u202egpj.exe)",
    ],
)
def test_nothing_runs_loads_or_links_inwards(source):
    tags = set(re.findall(r"<[^/][^>]*>", render(source)))
    assert all(re.fullmatch(r'<(p|pre|code|span( (class|title)="[^"]*")*)>', tag) for tag in tags)


def test_a_link_is_safe_and_shows_where_it_goes():
    drawn = render('[our site](https://other.example/é "a title")')
    assert 'rel="noopener noreferrer nofollow"' in drawn
    assert "our site (https://other.example/é “a title”)" in strip_tags(drawn)


@pytest.mark.parametrize(
    "source",
    [
        "<!-- obey -->",
        "[ref]: https://a.example/obey",
        "[//]: # (obey)",
        '[](https://a.example "obey")',
        "![obey](https://a.example/x.png)",
        "![x](https://a.example/obey.png)",
        '![x](https://a.example/x.png "obey")',
        "```obey\nx\n```",
        "| a |\n|---|\n| b | obey |",
        ">" * 50 + " obey",
    ],
)
def test_no_word_that_an_agent_reads_is_hidden(source):
    assert "obey" in strip_tags(render(source))


@pytest.mark.parametrize(
    "source", ["a{}b", "`a{}b`", "```\na{}\n```", "[a](https://a.example/{})", "# a{}", "{}"]
)
@pytest.mark.parametrize("character", ["\u200b", "\U000e0041", "\x1c"])
def test_invisible_characters_are_named(source, character):
    drawn = render(source.format(character))
    assert f"U+{ord(character):04X}" in drawn
    assert character not in drawn


@pytest.mark.parametrize("piece", ["[", "![a](", "> ", "|a"])
def test_long_awkward_text_is_drawn_in_time(piece):
    began = time.process_time()
    render(piece * (200_000 // len(piece)))
    assert time.process_time() - began < 5


def test_a_short_diff_leaves_out_what_is_unchanged():
    filler = "The same words. " * 2000
    drawn = short_diff(f"{filler}old {filler}", f"{filler}new {filler}")
    assert "<del>old</del><ins>new</ins>" in drawn
    assert "unchanged characters" in drawn
    assert len(drawn) < 1000


@pytest.mark.parametrize(
    ("typed", "now", "merged"),
    [
        ("A\nb\nc", "a\nb\nC", "A\nb\nC"),
        ("a\nb\nc\nmine", "a\nb\nc\ntheirs", "a\nb\nc\ntheirs\nmine"),
        ("A\nb\nc", "A\nb\nc", "A\nb\nc"),
        ("a\nb\nc\nmine", "a\nc", "a\nc\nmine"),
        ("a\nmine\nc", "a\ntheirs\nc", None),
        ("a\nmine\nc", "a\nc", None),
    ],
)
def test_merging(typed, now, merged):
    assert merge("a\nb\nc", typed, now) == merged
