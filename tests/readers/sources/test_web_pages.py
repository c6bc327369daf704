import pytest

from ingestion.sources.reader import file

pytestmark = pytest.mark.usefixtures("in_process")

FILLER = "<p>Orders leave the depot on every working day of the year.</p>" * 12


def read(page):
    return file("a.html", page.encode())


@pytest.mark.parametrize("filler", ["", FILLER], ids=["short", "long"])
@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("10<sup>6</sup> m<sup>2</sup> of CO<sub>2</sub>", "10⁶ m² of CO₂"),
        ("<s>€80</s> <del>Old. Gone.</del> €60", "~~€80~~ ~~Old.~~ ~~Gone.~~ €60"),
        ('<b style="text-decoration: line-through">80</b>60', "~~80~~60"),
        ('<style>.c3{vertical-align:super}</style>$9<span class="c3">2</span>', "$9²"),
        ('$9<sup><span style="vertical-align:super">2</span></sup>', "$9²"),
        ('<h3 style="position:relative;top:-.5em">12</h3>', "### 12"),
        ('Fee: <input style="vertical-align:sub" value="12">', "Fee: 12"),
        (
            '<div style="text-decoration:line-through">Old<h3>Fees</h3><ul><li>Ask <b>5</b></ul>'
            "<table><tr><th>Item<th>Fee<tr><td>Tea<td>2</table>Net</div>",
            "~~Old~~\n\n### ~~Fees~~\n\n- ~~Ask 5~~\n\n"
            "| ~~Item~~ | ~~Fee~~ |\n| --- | --- |\n| ~~Tea~~ | ~~2~~ |\n\n~~Net~~",
        ),
        ('<ol style="list-style:inside lower-alpha"><li>Ask</ol>', "- a. Ask"),
        ('<ul style="list-style-type:decimal"><li>Ask</ul>', "1. Ask"),
        (
            "<table><tfoot><tr><td>All<td>3</tfoot><thead><tr><th>Item<th>Fee</thead>"
            "<tr><td>Tea<br>bags<td><p>1<p>250<br>300<tr><td>Jam<td><ul><li>5<li>7</ul></table>",
            "| Item | Fee |\n| --- | --- |\n| Tea bags | 1; 250; 300 |\n| Jam | • 5 • 7 |\n"
            "| All | 3 |",
        ),
        ("$19<small>99</small>", "$19 99"),
        ('<span class="price">$19<span class="cents">99</span></span>', "$19 99"),
        ('$19<b style="vertical-align:top">99</b>', "$19 99"),
        ('10<span style="position:relative;top:-.5em">5</span>', "10⁵"),
        ('<span style="display:block">Qty 2</span><span><b>50</b> EUR</span>', "Qty 2 50 EUR"),
        ('1<b>2</b><i>3</i><span lang="en">4</span><span style="color:red">5</span>', "12345"),
        (
            "<table><tr><td>Plan<td>Min<td>Max<tr><td>A<table><tr><td>x</table><td><td>30</table>",
            "| Plan | Min | Max |\n| --- | --- | --- |\n| A x |  | 30 |",
        ),
        ("<h3><button>Any fee?</button></h3><p>No.", "### Any fee?\n\nNo."),
        ("<details><summary>Any fee?</summary>No.</details>", "Any fee?\n\nNo."),
        ('<button aria-controls="a">Any fee?</button><p id="a" hidden>No.', "Any fee?\n\nNo."),
        ("<ul><li><ul><li>4.1 Ask<li>4.2 Wait</ul></ul>", "- 4.1 Ask\n- 4.2 Wait"),
        ("<dl><dt>Never<dd>Shout</dl>", "Never\n- Shout"),
        ('<ol start="9"><li>Ask<li>Wait<li value="20">Go</ol>', "9. Ask\n10. Wait\n20. Go"),
        ("<ol reversed><li>Ask<li>Wait</ol>", "2. Ask\n1. Wait"),
        ('<ol type="i" start="4"><li>Ask</ol>', "- iv. Ask"),
        ('Fee: <input value="12"> <input type="checkbox" checked>Paid', "Fee: 12 [x] Paid"),
        ("<table><tr><td><p>One.<p>Two.</table>", "One.\n\nTwo."),
        (
            "<table><tr><th>Form<th>Use"
            '<tr><td><a href="/a">A1</a><td><a href="/b">Returns</a></table>',
            "| Form | Use |\n| --- | --- |\n| A1 | Returns |",
        ),
        (
            "<table><tr><td>Deposit<td>€5<tr><td>Fee<td>€2</table>",
            "|  |  |\n| --- | --- |\n| Deposit | €5 |\n| Fee | €2 |",
        ),
        (
            '<table><tr><th rowspan="2">Zone<th colspan="2">Fee<tr><th>Net<th>Gross'
            '<tr><td rowspan="2">EU<td>5<td>6<tr><td colspan="2">7</table>',
            "| Zone | Fee Net | Fee Gross |\n| --- | --- | --- |\n| EU | 5 | 6 |\n| EU | 7 | 7 |",
        ),
    ],
)
def test_a_page_gives_what_it_shows(markup, text, filler):
    found = read(f"<main><div>{markup}</div>{filler}</main>")
    assert (found.text.partition("\n\nOrders")[0], found.remark) == (text, "")


@pytest.mark.parametrize(
    ("markup", "shown", "named"),
    [
        ("<span hidden>0</span>", "", "hidden text"),
        ('<span style="DISPLAY: none">0</span>', "", "hidden text"),
        ('<style>.x{display:none}</style><span class="x">0</span>', "", "hidden text"),
        ('<img src="a.png" alt="euros">', "[not read: picture, “euros”]", "pictures"),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "[not read: equation]", "equations"),
    ],
)
def test_what_isnt_read_is_named(markup, shown, named):
    found = read(f"<p>Pay 5{markup}.")
    assert (found.text, found.remark) == (f"Pay 5{shown}.", f"Not read: {named}.")


@pytest.mark.parametrize(
    "css", [".x{display:none} .open .x{display: block}", "@media print{.x{display:none}}"]
)
def test_text_that_is_only_sometimes_hidden_is_read(css):
    assert read(f'<style>{css}</style><p class="x">No fee.').text == "No fee."


def test_surroundings_go_but_never_their_words_without_a_remark():
    menu, footer = (
        '<div class="top-menu"><a href="/">Home</a></div>',
        "<footer>Net.</footer>",
    )
    marked, unmarked = (read(f"{menu}<{tag}>Pay 5.</{tag}>{footer}") for tag in ("main", "div"))
    assert marked.text == "Pay 5."
    assert marked.remark == "Not read: the text around the page's main content."
    assert (unmarked.text, unmarked.remark) == ("Pay 5.\n\nNet.", "")


@pytest.mark.parametrize(
    ("icon", "shown"),
    [
        ("<svg><path/></svg>", "[not read: picture]"),
        ('<i class="fa-check"></i>', "[not read: picture, “fa-check”]"),
        ('<span class="icon" title="Yes"></span>', "[not read: picture, “Yes”]"),
        ('<span class="c1"></span>', ""),
    ],
)
def test_an_icon_that_is_all_of_a_cell_leaves_a_placeholder(icon, shown):
    found = read(f"<table><tr><th>Plan<th>Support<tr><td>Pro<svg></svg><td>{icon}</table>")
    assert found.text.endswith(f"| Pro | {shown} |")
    assert found.remark == ("Not read: pictures." if shown else "")


@pytest.mark.parametrize(
    "markup",
    [f"<style>{'@a ' * 200_000}</style><sup>a</sup>", f"<sup>{'&nbsp;' * 20_000}a</sup>"],
    ids=["rules", "spaces"],
)
def test_a_long_run_of_one_thing_is_read(markup):
    assert read(markup).text == "^(a)"


@pytest.mark.parametrize(
    ("control", "shown"),
    [
        ('<input type="time" value="17:30">', "17:30"),
        ('<input type="DATETIME-LOCAL" value="2027-03-01T09:00">', "2027-03-01T09:00"),
        ('<input type="made-up" value="4&#1;kg">', "4 kg"),
        ('<input type="submit" value="Give €50">', "Give €50"),
        ('<input type="CHECKBOX" checked>', "[x]"),
        ('<input type="range" value="7" min="1" max="10">', "7 (on a scale of 1 to 10)"),
        ('<progress value="70" max="80">Busy</progress>', "70 (on a scale of 0 to 80)"),
        ('<meter value="0.6"></meter>', "0.6 (on a scale of 0 to 1)"),
        ('<span role="slider" aria-valuenow="3"></span>', "3 (on a scale of 0 to 100)"),
        ('<span role="meter" aria-valuenow="3" aria-valuetext="High"></span>', "High"),
        ("<select><option>14<option selected>30</select>", "30"),
        ('<select><option>14<option label="30"></select>', "14, 30"),
        ("<textarea>By noon</textarea>", "By noon"),
        ("<output>12</output>", "12"),
        ('<input type="hidden" value="9">1', "1"),
    ],
)
def test_a_control_gives_its_value(control, shown):
    found = read(f"<p>Set to {control} today.")
    assert (" ".join(found.text.split()), found.remark) == (f"Set to {shown} today.", "")


@pytest.mark.parametrize(
    ("markup", "shown", "named"),
    [
        ('<input type="password" value="x">', "form control", "form controls"),
        ('<input type="range">', "form control", "form controls"),
        ("<progress></progress>", "form control", "form controls"),
        ('<input type="image" alt="Pay">', "picture, “Pay”", "pictures"),
        ('<embed src="a.pdf">', "embedded item", "embedded items"),
    ],
)
def test_an_object_with_no_readable_value_leaves_a_placeholder(markup, shown, named):
    found = read(f"<p>See {markup} by <b>5</b> May.")
    assert found.text == f"See [not read: {shown}] by 5 May."
    assert found.remark == f"Not read: {named}."


STRIKE = "{text-decoration:line-through}"


@pytest.mark.parametrize(
    ("css", "inline", "shown"),
    [
        (f".a{STRIKE} .b{{text-decoration:none}}", "", "80"),
        (f".b{{text-decoration:none}} .a{STRIKE}", "", "~~80~~"),
        (f".a{STRIKE} .a{{text-decoration-line:underline}}", "", "80"),
        (f".a{STRIKE} .a{{text-decoration-color:red}}", "", "~~80~~"),
        (f".a{STRIKE}", "text-decoration:none", "80"),
        (".a{text-decoration:line-through!important}", "text-decoration:none", "~~80~~"),
        (f"#fee{STRIKE} .a.b{{text-decoration:none}}", "", "~~80~~"),
        (f"p:last-child > span{STRIKE}", "", "~~80~~"),
        (f"a:focus-visible, [id=fee]{STRIKE}", "", "~~80~~"),
        (f".a:not(.gone){STRIKE}", "", "~~80~~"),
        (rf".md\:old{STRIKE}", "", "~~80~~"),
        (f"div .a, .A, .a:hover, .a::before{STRIKE}", "", "80"),
        (f"p{{color:red; .a{{&.b{STRIKE}}}}}", "", "~~80~~"),
        (f"@layer base{{.a{STRIKE}}}", "", "~~80~~"),
        (f"span{{text-decoration:none}} @layer base{{.a{STRIKE}}}", "", "80"),
        (f"@media print{{.a{STRIKE}}}", "", "80"),
        (f"<!-- .a{STRIKE} -->", "", "~~80~~"),
        (".a{display:none} .b{display:inline}", "", "80"),
        (".a{display:inline} .a{display:none}", "", ""),
        (".a:not(.kept){display:none}", "", ""),
        (".a{display:inline} .a.b{display:none}", "", ""),
        (".a{display:none} .a .inner{display:block}", "", ""),
        (".a{visibility:hidden}", "visibility:visible", "80"),
        ("@media screen{.a{display:none}}", "", ""),
        ("@media (max-width:600px){.a{display:none}}", "", "80"),
        (".a{display:none} @media (min-width:600px){.a{display:inline}}", "", "80"),
        (".a{display:none} :checked ~ .a{display:inline}", "", "80"),
        ("", "display:none;display:inline", "80"),
        (".a{vertical-align:super} .b{vertical-align:baseline}", "", "80"),
    ],
)
def test_the_style_that_wins_the_cascade_counts(css, inline, shown):
    fee = f'<span id="fee" class="a b md:old" style="{inline}">80</span>'
    found = read(f"<style>{css}</style><p>Fee:{fee}</p>")
    assert found.text == f"Fee:{shown}"
    assert found.remark == ("" if shown else "Not read: hidden text.")


@pytest.mark.parametrize(
    ("css", "shown"),
    [
        ("p b{font-size:50%}", "$19 99"),
        ("*{margin:0;font:inherit;vertical-align:baseline}", "$1999"),
    ],
)
def test_a_style_sheet_that_sets_digits_apart_parts_them(css, shown):
    assert read(f"<style>{css}</style><p>$19<b>99</b>").text == shown


def test_a_rule_that_strikes_out_and_cant_be_matched_is_named():
    found = read(f'<style>.fee:first-of-type{STRIKE}</style><p class="fee">80')
    assert found.remark == "Not read: style rules that may hide, add or strike out text."


@pytest.mark.parametrize(
    ("css", "markup"),
    [
        (".collapse:not(.show){display:none}", '<div class="collapse">No fee.</div>'),
        ("details:not([open]) > p{display:none}", "<details><p>No fee.</p></details>"),
        (".tabs > .tab-pane{display:none}", '<div class="tabs"><p class="tab-pane">No fee.</div>'),
        ("[x-cloak]{display:none!important}", "<p x-cloak>No fee."),
        ("[hidden]:where(:not([hidden=until-found])){display:none!important}", "<p>No fee."),
    ],
)
def test_a_frameworks_own_rules_lose_no_text_and_make_no_remark(css, markup):
    found = read(f"<style>{css}</style>{markup}")
    assert (found.text, found.remark) == ("No fee.", "")


def test_an_invisible_cell_keeps_its_columns():
    head = "<tr><th>Item<th>Min<th>Max<th>Fee"
    found = read(f'<table>{head}<tr><td>Tea<td colspan=2 style="visibility:hidden">9<td>5</table>')
    assert found.text.endswith("| Tea |  |  | 5 |")


@pytest.mark.parametrize(
    ("markup", "text", "remark"),
    [
        ('No <i>1 <b class="on">Pay 5.</b> 2</i><img src="a.png">', "Pay 5.", True),
        ('<p class="on">Pay 5<b class="off">0</b>.', "Pay 5.", True),
        ('<p class="on">Pay 5.', "Pay 5.", False),
        pytest.param("<div>" * 1500 + "No", "", True, id="deep"),
        ('<p hidden><b class="on">Pay 5.</b>', "", True),
        (
            '<table><tr class="on"><th>A<th>B<th>C<tr><td>1<td class="on">2<td class=on>3</table>',
            "|  | 2 | 3 |",
            True,
        ),
    ],
)
def test_what_is_visible_inside_an_invisible_element_is_read(markup, text, remark):
    css = "<style>.off{visibility:hidden} .on{visibility:visible}</style>"
    found = read(f'{css}<p>Fees</p><div class="off">{markup}</div>')
    assert found.text.splitlines()[-1] == (text or "Fees")
    assert found.remark == "Not read: hidden text." * remark


def test_text_that_appears_when_it_is_scrolled_to_is_read():
    page = '<style>.wow{visibility:hidden}</style><p class="wow">Pay 5.<p class="wow" hidden>Or 6.'
    assert read(page).text == "Pay 5."


def test_a_page_that_is_hidden_until_a_script_runs_is_read():
    found = read("<style>html, #app{display:none}</style><div id=app><main>No fee.</main></div>")
    assert (found.text, found.remark) == ("No fee.", "")


def test_text_after_the_pages_end_tag_is_read():
    assert read("<html><body><p>Pay 5.</p></body></html><p>Or 6.").text == "Pay 5.\n\nOr 6."


def test_a_control_character_beside_hidden_text_is_a_space():
    assert read("<p>Pay&#2;5<b hidden>0</b>&#2;now.").text == "Pay 5 now."


LINKED = '<link rel="stylesheet" href="site.css">'
UNREAD_SHEETS = "The page's style files aren't read. They may hide, add or strike out text"


@pytest.mark.parametrize("sheet", [LINKED, '<style>@import "site.css";</style>'])
@pytest.mark.parametrize(
    "name",
    "hidden d-none is-hidden line-through a-text-strike old-price wasPrice price--compare".split(),
)
def test_text_that_a_linked_sheet_may_hide_or_strike_is_named(sheet, name):
    page = f'<p>Tea is <span class="big {name}">80 euros</span> a box.'
    assert read(sheet + page).text == "Tea is 80 euros a box."
    assert read(sheet + page).remark == f"{UNREAD_SHEETS}, such as “80 euros”."
    assert read(page).remark == ""


def test_a_regular_price_is_named_if_another_stands_with_it():
    found = read(f'{LINKED}<p><span class="regular-price">€80</span> now only €60')
    assert found.remark.endswith("as “€80”.")


def test_a_price_right_beside_another_is_named_whatever_its_class():
    assert read(f'{LINKED}<p>Tea: <span class="x1">€80</span> €60').remark.endswith("as “€80”.")


@pytest.mark.parametrize(
    "markup",
    [
        '<p class="overflow-hidden visually-hidden bold-price gold price-list">Tea is €80.',
        '<p class="hidden md:block">Tea</p><p class="d-none d-lg-flex">Jam</p>',
        '<p><span class="regular-price">€80</span><p><b class="price-item--regular">€9</b>',
        '<p>Tea<i class="hidden"></i><nav class="hidden">Home</nav>',
        '<p><del class="old-price">€80</del> <span class="price">€60</span>',
        f'<style>.old{STRIKE}</style><p><b class="old">€80</b> <b class="new">€60</b>',
        '<table><tr><td class="n">€80<td class="n">€60</table>',
    ],
)
def test_a_linked_sheet_is_named_but_ordinary_text_isnt_quoted(markup):
    assert read(LINKED + markup).remark == f"{UNREAD_SHEETS}."


@pytest.mark.parametrize(
    ("style", "inside", "remark"),
    [
        ("opacity:0", "Or 6.", "The page may not show “Or 6.”."),
        ("font-size:0px", "Or 6.", "The page may not show “Or 6.”."),
        ("opacity:0.5", "Or 6.", ""),
        ("font-size:0", '<b style="font-size:1rem">Or 6.</b>', ""),
    ],
)
def test_text_that_is_clear_or_has_no_size_is_quoted(style, inside, remark):
    found = read(f'<p>Pay 5.<p style="{style}">{inside}')
    assert (found.text, found.remark) == ("Pay 5.\n\nOr 6.", remark)
