import pytest

from ingestion.sources.reader import file

pytestmark = pytest.mark.usefixtures("in_process")

FEE = '<p>Fee: <span class="fee" data-unit="kg">80</span>.'


def read(css, markup=FEE):
    return file("a.html", f"<style>{css}</style>{markup}".encode())


@pytest.mark.parametrize(
    ("css", "shown"),
    [
        ('.fee::before{content:"-$"}', "-$80"),
        (r".fee:AFTER{content:'\20AC' ' Net'}", "80€ Net"),
        ('.fee::after{content:",000"}', "80,000"),
        ('.fee::after{content:"/" attr(data-unit)}', "80/kg"),
        ('.fee::after{content:"2";vertical-align:super}', "80²"),
        ('.fee::after{content:"99";font-size:50%}', "80 99"),
        ('.fee::before{content:"90";text-decoration:line-through}', "~~90~~80"),
        ('.fee::before{content:"$"} .fee{text-decoration:line-through}', "~~$80~~"),
        ('.fee::before{content:"£"} span::before{content:"$"}', "£80"),
        ('.fee::before{content:"From";margin-right:4px}', "From 80"),
        ('.fee::before{content:"★" / "Best"}', "★80"),
        ('@media (min-width:40em){.fee::after{content:" a day"}}', "80 a day"),
        ('.fee::before{content:"$"} p .fee::before{content:none}', "80"),
        ('.fee::after{content:".";visibility:hidden}', "80"),
        ('.fee::after{content:"Ask us";opacity:0}', "80"),
        ('.fee:hover::after{content:"Ask us"}', "80"),
        ('.fee::after{content:"5";visibility:hidden} .fee:hover::after{visibility:visible}', "80"),
        ('*::before{content:""}', "80"),
        (r'.fee::before{content:"\f155"}', "80"),
        ('@media (max-width:40em){.fee::before{content:"Fee"}}', "80"),
        ('@media print{.fee::after{content:" (printed)"}}', "80"),
    ],
)
def test_what_a_style_adds_is_read(css, shown):
    found = read(css)
    assert (found.text, found.remark) == (f"Fee: {shown}.", "")


@pytest.mark.parametrize(
    "style", ["content:var(--sign)", "content:url(a.png)", 'content:"3";font-family:Icons']
)
def test_an_addition_that_cant_be_told_is_named(style):
    found = read(f".fee::before{{{style}}}")
    assert (found.text, found.remark) == ("Fee: 80.", "Not read: some of what styles add.")


@pytest.mark.parametrize(
    ("markup", "text"),
    [("<p class=n>Ask", "[not read: number] Ask"), ("<ol><li class=n>Ask</ol>", "1. Ask")],
)
def test_a_counted_number_leaves_a_placeholder_unless_its_list_has_one(markup, text):
    found = read('.n::before{content:counters(clause, ".") ". "}', markup)
    assert (found.text, found.remark) == (text, "Not read: numbers that a style counts.")


@pytest.mark.parametrize(
    ("style", "shown"),
    [
        ('content:"•"', "5 days"),
        ('content:"-";margin-right:1em', "5 days"),
        ('content:"✗ "', "✗ 5 days"),
        ('content:"-";display:inline-block;width:1em', "5 days"),
    ],
)
@pytest.mark.parametrize("side", ["before", "marker"])
def test_a_bullet_is_no_minus_but_a_cross_is_kept(side, style, shown):
    assert read(f"li::{side}{{{style}}}", "<ul><li>5 days</ul>").text == f"- {shown}"


def test_an_addition_goes_with_what_is_left_out():
    css = '.fee::before{content:"$"} a::after{content:var(--arrow)}'
    found = read(css, '<nav><a>Home</a></nav><p>Free<b class="fee" hidden></b>.')
    assert (found.text, found.remark) == ("Free.", "")


def test_a_rule_that_adds_text_and_cant_be_matched_is_named():
    found = read('.fee:first-of-type::before{content:"$"}')
    assert found.remark == "Not read: style rules that may hide, add or strike out text."


@pytest.mark.parametrize(
    ("css", "markup"),
    [
        ('summary::after{content:"+"}', "<details><summary>Over $500</summary></details>"),
        ('p::after{content:"−";float:right}', "<p>Over $500"),
        ('p::before{content:"-";position:absolute}', "<p>Over $500"),
    ],
)
def test_an_ornament_doesnt_join_a_figure(css, markup):
    assert read(css, markup).text == "Over $500"


ICONS = r'.yes::before{content:"\f00c"} .no::before, .eur::before{content:"\f00d"}'


@pytest.mark.parametrize(
    ("css", "markup", "ending"),
    [
        (ICONS, "<table><tr><th>Plan<th>SSO<tr><td>Pro<td class=yes></table>", "“yes”] |"),
        (
            '.yes::before{content:"";border:solid}',
            "<table><tr><th>Plan<th>SSO<tr><td>Pro<td><b class=yes></b></table>",
            "“yes”] |",
        ),
        (ICONS, "<ul><li class=yes>Email<li class=no>Phone</ul>", "“no”]Phone"),
        ("", '<ul><li><i class="fa-check"></i>Email<li><i class="fa-x"></i>Phone', "“fa-x”]Phone"),
        (
            "",
            "<div>" + "".join(f'<p>SSO<svg><path d="{d}"/></svg></p>' for d in ("M1", "M2")),
            "",
        ),
        (ICONS, "<p><i class=eur></i>40", "“eur”]40"),
    ],
)
def test_an_icon_that_says_something_leaves_a_placeholder(css, markup, ending):
    found = read(css, markup)
    assert "[not read: picture" in found.text and found.text.endswith(ending or "]")
    assert found.remark == "Not read: pictures."


@pytest.mark.parametrize(
    "items",
    ["<li class=yes>Email<li class=yes>", "<li><i class=fa-at></i>Email<li><i class=fa-tel></i>"],
)
def test_icons_that_are_only_bullets_leave_nothing(items):
    found = read(ICONS, f"<ul>{items}Phone</ul>")
    assert (found.text, found.remark) == ("- Email\n- Phone", "")
