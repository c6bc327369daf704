import pytest

from ingestion.readers.sources.pdf_phrases import _in_reading_order
from ingestion.sources.reader import file
from tests.sample_files import drawn_pdf, text_at

pytestmark = pytest.mark.usefixtures("in_process")

ROWS = [["Country", "Letter", "Parcel"], ["Norway", "", "€14.20"], ["Malta", "€3.10", ""]]
TABLE = """| Country | Letter | Parcel |
| --- | --- | --- |
| Norway |  | €14.20 |
| Malta | €3.10 |  |"""
LEFT = ["A parcel that is returned to", "the depot is weighed again and", "put back on its shelf."]
RIGHT = [
    "A letter that nobody collects",
    "is kept for thirty days and is",
    "then sent back unopened.",
]


def read(*commands, notes=()):
    return file("a.pdf", drawn_pdf(commands, notes=notes))


def cells(rows, by_column=False):
    placed = [(x, y, text) for y, row in enumerate(rows) for x, text in enumerate(row) if text]
    placed = sorted(placed) if by_column else placed
    return [text_at(55 + 100 * x, 686 - 20 * y, text) for x, y, text in placed]


def rules(xs=(50, 150, 250, 350), ys=(700, 680, 660, 640)):
    return [f"{x} {ys[0]} m {x} {ys[-1]} l S" for x in xs] + [f"50 {y} m 350 {y} l S" for y in ys]


@pytest.mark.parametrize(
    ("drawing", "text"),
    [
        ("(Pay $70) Tj /F 7 Tf 4 Ts (2) Tj /F 11 Tf 0 Ts ( now.) Tj", "Pay $70² now."),
        ("(CO) Tj /F 7 Tf -2 Ts (2) Tj /F 11 Tf 0 Ts ( is taxed.) Tj", "CO₂ is taxed."),
        ("(10) Tj /F 7 Tf 12.3 4 Td (-3) Tj", "10⁻³"),
        ("/F 7 Tf 4 Ts (2) Tj /F 11 Tf 0 Ts (30 days.) Tj", "²30 days."),
        ("($19) Tj /F 7 Tf (99) Tj", "$19 99"),
        ("(100) Tj 0.3 0 Td (100) Tj", "100"),
        ("[(Pay) -300 (70) -300 (n) 20 (ow.)] TJ", "Pay 70 now."),
        ("(Pay 80 60) Tj ET 72 703.5 m 84 703.5 l S 87 698 m 99 698 l S BT", "Pay ~~80~~ 60"),
    ],
)
def test_a_figure_is_read_as_printed(drawing, text):
    assert read(f"BT /F 11 Tf 50 700 Td {drawing} ET").text == text


@pytest.mark.parametrize("by_column", [False, True])
@pytest.mark.parametrize("lines", [[], rules(), rules(xs=()), rules(xs=(150, 250))])
def test_an_empty_cell_moves_no_figure(lines, by_column):
    around = text_at(50, 715, "Our rates"), text_at(50, 620, "Ask us.")
    found = read(around[0], *lines, *cells(ROWS, by_column), around[1])
    assert found.text == f"Our rates\n\n{TABLE}\n\nAsk us."


def test_a_merged_cell_stands_in_each_of_its_rows():
    lines = [*rules(ys=(700, 680, 640)), "150 660 m 350 660 l S"]
    found = read(*lines, *cells([ROWS[0], ["Norway", "1", "2"], ["", "3", "4"]]))
    assert found.text.endswith("| Norway | 1 | 2 |\n| Norway | 3 | 4 |")


def test_a_table_that_runs_on_keeps_its_header():
    found = file("a.pdf", drawn_pdf(cells(ROWS[:2]), cells([["Chad", "1", "2"], ROWS[2]])))
    assert found.text.split("\n\n")[1].startswith("| Country | Letter | Parcel |")


@pytest.mark.parametrize("line_by_line", [False, True])
def test_two_columns_are_read_one_after_the_other(line_by_line):
    placed = [(y, x, text) for x, side in [(50, LEFT), (300, RIGHT)] for y, text in enumerate(side)]
    placed = sorted(placed) if line_by_line else placed
    found = read(*(text_at(x, 700 - 14 * y, text) for y, x, text in placed))
    assert found.text == f"{' '.join(LEFT)}\n\n{' '.join(RIGHT)}"


def test_a_wrapped_cell_stays_in_its_row_and_a_second_table_has_its_own_header():
    wrapped = [(55, 660, "Tea"), (155, 666, "Sold by the"), (155, 654, "kilo"), (255, 660, "18")]
    second = [
        (55, 625, "Staff"),
        (55, 605, "Name"),
        (255, 605, "Days"),
        (55, 590, "Ann"),
        (255, 590, "25"),
    ]
    found = read(*cells([["Item", "Terms", "Fee"]]), *(text_at(*one) for one in wrapped + second))
    assert found.text.split("\n\n") == [
        "| Item | Terms | Fee |\n| --- | --- | --- |\n| Tea | Sold by the kilo | 18 |",
        "Staff",
        "| Name | Days |\n| --- | --- |\n| Ann | 25 |",
    ]


def test_a_numbered_list_is_no_table():
    items = [(50, 700, "7."), (70, 700, "Weigh it"), (50, 686, "8."), (70, 686, "Pack it")]
    assert read(*(text_at(*one) for one in items)).text == "7. Weigh it\n8. Pack it"


def test_a_forms_values_stand_beside_their_labels():
    labels = ["Carrier: ______________", "Insured:", "Zone:"]
    fields = [
        {"Parent": {"FT": "/Tx", "V": "Øst Fragt"}},
        {"FT": "/Btn", "AS": "/Yes"},
        {"FT": "/Ch", "V": "2", "Opt": [["1", "North"], ["2", "South"]]},
    ]
    found = read(
        *(text_at(50, 700 - 25 * at, label) for at, label in enumerate(labels)),
        notes=[
            {"Subtype": "/Widget", "Rect": [92, 695 - 25 * at, 250, 713 - 25 * at], **field}
            for at, field in enumerate(fields)
        ],
    )
    assert found.text == "Carrier: Øst Fragt\n\nInsured: [x]\n\nZone: South"


@pytest.mark.parametrize("lines", [[], rules()])
@pytest.mark.parametrize("is_on_top", [False, True])
def test_a_level_watermark_stays_out_of_the_table_that_it_crosses(lines, is_on_top):
    layers = [f"q .8 g {text_at(60, 650, 'PAID 2027', 60)} Q", " ".join(lines + cells(ROWS))]
    found = read(*(layers[::-1] if is_on_top else layers))
    assert found.text == f"{TABLE}\n\nPAID 2027"
    assert found.remark == "Not read: the layout of overlapping text (page 1)."


def test_hebrew_is_turned_round_but_not_its_figures():
    assert _in_reading_order("םילקש 12.50 ריחמה") == "המחיר 12.50 שקלים"


@pytest.mark.parametrize(
    ("label_at", "number_at", "is_kept"),
    [(700, 686, True), (700, 660, True), (74, 60, True), (700, 40, False)],
)
def test_only_a_number_alone_at_the_foot_is_the_pages(label_at, number_at, is_kept):
    found = read(text_at(50, label_at, "Licences bought:"), text_at(50, number_at, "1"))
    assert found.text.endswith("1") is is_kept


def test_a_table_that_runs_on_with_an_empty_column_keeps_its_header():
    first = [["Item", "Debit", "Credit"], ["Rent", "900", ""], ["Sale", "", "300"]]
    later = cells([["Fee", "", "10"], ["Refund", "", "20"]])
    tables = file("a.pdf", drawn_pdf(cells(first), later, later)).text.split("\n\n")
    assert tables[1:] == 2 * [
        "| Item | Debit | Credit |\n| --- | --- | --- |\n| Fee |  | 10 |\n| Refund |  | 20 |"
    ]


@pytest.mark.parametrize("is_ruled", [False, True])
@pytest.mark.parametrize("row", [["Chad", "1", "2"], ["Chad", "", "7"], ["Chad", "Ask", "None"]])
def test_a_table_that_runs_on_with_one_row_keeps_its_header(row, is_ruled):
    first, second = (rules(), rules(ys=(700, 680))) if is_ruled else ([], [])
    pages = [
        [
            *lines,
            *cells(rows),
            text_at(55, 800, "Acme"),
            text_at(255, 800, "Rates 2027"),
            text_at(55, 40, "Acme"),
            text_at(255, 40, f"Page {number}"),
        ]
        for number, lines, rows in [(1, first, ROWS), (2, second, [row])]
    ]
    assert file("a.pdf", drawn_pdf(*pages)).text.split("\n\n")[-3:] == [
        "Acme Rates 2027",
        f"| Country | Letter | Parcel |\n| --- | --- | --- |\n| {' | '.join(row)} |",
        "Acme Page 2",
    ]


@pytest.mark.parametrize("rows", [ROWS[1:2], ROWS[1:]])
def test_a_header_alone_at_the_foot_heads_the_next_pages_rows(rows):
    found = file("a.pdf", drawn_pdf(cells(ROWS[:1]), cells(rows)))
    assert found.text.split("\n\n")[1].splitlines() == TABLE.splitlines()[: 2 + len(rows)]


def test_a_running_foot_is_no_tables_header():
    foot = [text_at(55, 40, "Acme"), text_at(155, 40, "Private")]
    first, later = [["Item", "Fee"], ["Tea", "3"]], [["Jam", "4"], ["Oil", "5"]]
    found = file("a.pdf", drawn_pdf([*cells(first), *foot], [*cells(later), *foot]))
    assert "| Item | Fee |\n| --- | --- |\n| Jam | 4 |" in found.text


def test_a_lone_row_keeps_its_wrapped_cell_and_leaves_the_next_sentence():
    later = [*cells([["Chad", "Sold by", "2"]]), text_at(155, 673, "the kilo")]
    found = file("a.pdf", drawn_pdf(cells(ROWS), [*later, text_at(55, 660, "Ask us.")]))
    assert found.text.endswith("| Chad | Sold by the kilo | 2 |\n\nAsk us.")


def test_a_line_that_misses_the_columns_is_no_row_of_the_table_before():
    later = [text_at(20, 700, "Signed in Oslo"), text_at(275, 700, "12.50 on the dot")]
    found = file("a.pdf", drawn_pdf(cells(ROWS), later))
    assert found.text == f"{TABLE}\n\nSigned in Oslo 12.50 on the dot"


def test_a_table_doesnt_take_in_the_text_below_it():
    below = [(55, 625, "Sign here."), (55, 605, "Name: Ann"), (170, 605, "Day: Monday")]
    found = read(*cells(ROWS), *(text_at(*one) for one in below))
    assert found.text == f"{TABLE}\n\nSign here.\n\nName: Ann Day: Monday"


def test_spaced_out_letters_stay_words_and_figures():
    assert read("3 Tc", text_at(50, 700, "TOTAL 1200 EUR")).text == "TOTAL 1200 EUR"


def test_a_drawn_tick_box_leaves_a_placeholder():
    found = read("50 699 10 10 re S", text_at(65, 700, "Insured"))
    assert found.text == "[not read: mark] Insured"
    assert found.remark == "Not read: drawn marks, such as tick boxes (page 1)."


@pytest.mark.parametrize("size", [11, 16])
@pytest.mark.parametrize("title", ["Fees in all of the shops", "Fees: all"])
def test_a_figure_set_close_to_the_next_cell_stays_in_its_column(size, title):
    left = 200 - 2 - 0.556 * size
    rows = [
        [(50, "Item"), (150, "Fee"), (200, "Note")],
        [(50, "Tea"), (left, "9"), (200, "Loose")],
        [(50, "Jam"), (left, "3"), (200, "Jarred")],
    ]
    drawn = [text_at(x, 700 - 20 * y, cell, size) for y, row in enumerate(rows) for x, cell in row]
    found = read(text_at(50, 780, title), *drawn)
    assert found.text.endswith("| Tea | 9 | Loose |\n| Jam | 3 | Jarred |")


def test_wide_gaps_in_justified_prose_make_no_table():
    prose = [
        (50, 700, "A parcel that comes back to the depot is weighed again."),
        (335, 700, "It is then"),
        (50, 687, "put on its shelf, where it is kept for a month or more."),
        (318, 687, "Ask the desk."),
    ]
    assert read(*(text_at(*one) for one in prose)).text == " ".join(one[2] for one in prose)


def in_rows(*rows):
    return [text_at(x, 700 - 20 * y, cell) for y, row in enumerate(rows) for x, cell in row]


@pytest.mark.parametrize("signs_last", [False, True])
@pytest.mark.parametrize(("sign", "shown"), [("$", "$"), ("-£", "-£"), ("CHF", "CHF ")])
def test_in_an_accounting_format_each_sign_goes_with_the_figure_after_it(signs_last, sign, shown):
    row = [(50, "Post"), (105, "12"), (120, f" {sign}"), (173, "450.00 "), (212, f" {sign}")]
    row = sorted([*row, (263, "470.00 ")], key=lambda cell: signs_last and sign in cell[1])
    found = read(*in_rows([(50, "Team"), (100, "Qty"), (122, "May"), (214, "June")], row))
    assert found.text.endswith(
        f"June |\n{'| --- ' * 4}|\n| Post | 12 | {shown}450.00 | {shown}470.00 |"
    )


def test_a_column_of_currencies_stays_apart_from_the_next():
    found = read(*cells([["Fee", "Currency", "Days"], ["400", "£", "30"], ["450", "€", "45"]]))
    assert found.text.endswith("| 400 | £ | 30 |\n| 450 | € | 45 |")


def test_a_title_isnt_part_of_the_header_under_it():
    title = text_at(55, 706, "Acme"), text_at(255, 706, "Prices from March 2027 on")
    found = read(*title, *cells([["Item", "Qty", "Fee", "Unit"], ["Tea", "2", "3", "box"]]))
    assert "| Item | Qty | Fee | Unit |" in found.text


def test_a_line_above_a_table_doesnt_displace_its_header():
    above = text_at(55, 706, "Summary"), text_at(255, 706, "Draft")
    found = read(*above, *rules(xs=(50, 150, 350)), *cells([["Item", "2027"], ["Tea", "3"]]))
    assert "| Item | 2027 |\n| --- |" in found.text


def test_a_sign_after_its_figure_stays_with_it():
    row = [(50, "Post"), (120, "4,50 €"), (200, "4,70 €")]
    found = read(*in_rows([(50, "Team"), (120, "May"), (200, "June")], row))
    assert found.text.endswith("| Post | 4,50 € | 4,70 € |")


@pytest.mark.parametrize(("lines", "shift"), [(rules(ys=(680, 660, 640)), 0), ([], 60)])
def test_a_header_that_stands_apart_from_its_figures_heads_them(lines, shift):
    body = [
        text_at(55 + shift + 100 * x, 666 - 20 * y, f"{y + 1}{x}")
        for y in range(2)
        for x in range(3)
    ]
    found = read(*cells([["North", "South", "East"]]), *lines, *body)
    assert found.text.startswith("| North | South | East |\n| --- | --- | --- |\n| 10 | 11 | 12 |")


def test_prices_after_rows_of_dots_stay_with_their_items():
    found = read(*in_rows([(50, f"Soup{'.' * 70}6.50")], [(50, f"Fish pie{' .' * 30} .25")]))
    assert found.text == "Soup … 6.50\n\nFish pie … .25"
