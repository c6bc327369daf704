from io import BytesIO

import pytest
from pypdf import PdfWriter
from pypdf.generic import FloatObject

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
RECOGNISED = (
    "Words on page 1 come from text recognition (OCR), and may differ from what the page shows."
)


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


def test_hidden_text_and_pictures_are_named():
    found = read(
        text_at(50, 700, "Refunds take five days."),
        "q 80 0 0 40 50 640 cm /Scan Do Q 45 595 100 20 re f 1 g",
        text_at(50, 600, "On black."),
        text_at(50, 500, "On white."),
        "0 g",
        text_at(900, 500, "Off the page."),
    )
    assert found.text == "Refunds take five days.\n\n[not read: picture]\n\nOn black."
    assert found.remark == "Not read: hidden text (page 1) and pictures (page 1)."


def test_a_watermark_stays_out_of_the_figures_that_it_crosses():
    found = read(text_at(50, 700, "Pay 1200."), "BT /F 11 Tf .7 .7 -.7 .7 75 695 Tm (2027) Tj ET")
    assert found.text == "Pay 1200.\n\n2027"


@pytest.mark.parametrize("lines", [[], rules()])
@pytest.mark.parametrize("is_on_top", [False, True])
def test_a_level_watermark_stays_out_of_the_table_that_it_crosses(lines, is_on_top):
    layers = [f"q .8 g {text_at(60, 650, 'PAID 2027', 60)} Q", " ".join(lines + cells(ROWS))]
    found = read(*(layers[::-1] if is_on_top else layers))
    assert found.text == f"{TABLE}\n\nPAID 2027"
    assert found.remark == "Not read: the layout of overlapping text (page 1)."


def test_a_large_figure_with_a_label_close_under_it_is_no_watermark():
    found = read(text_at(50, 700, "1200", 80), text_at(50, 688, "parcels a day"))
    assert (found.text.split(), found.remark) == (["1200", "parcels", "a", "day"], "")


@pytest.mark.parametrize("grey", [0, 0.6, 1])
@pytest.mark.parametrize(("across", "down"), [(0.75, 0.75), (-1, -1), (2.5, 0), (0, 1), (3, 3)])
def test_text_with_a_shadow_is_read_once(across, down, grey):
    words = "All 1100 bills take 365 days."
    found = read(
        f"{grey} g", text_at(50 + across, 700 - down, words), "0 g", text_at(50, 700, words)
    )
    assert (found.text, found.remark) == (words, "")


@pytest.mark.parametrize(
    ("drawing", "text"),
    [
        ("40 Tz (1) Tj (1) Tj (1) Tj (0) Tj (0) Tj", "11100"),
        ("[(1) 540 (1) (0) 540 (0) (0) 540 (0)] TJ", "100"),
        ("(100 days) Tj 0.3 0 Td (100) Tj", "100 days"),
    ],
)
def test_a_repeated_digit_is_told_from_faked_bold(drawing, text):
    assert read(f"BT /F 11 Tf 50 700 Td {drawing} ET").text == text


def test_a_blurred_shadows_clear_copies_dont_cover_the_words():
    copies = [text_at(50 + shift, 700 - shift, "Due: 1.5", 12) for shift in (1, 2, 3)]
    commands = [
        ".9 g 40 680 200 40 re f 0 g q /Clear gs",
        *copies,
        "Q",
        text_at(50, 700, "Due: 1.5", 12),
    ]
    found = file("a.pdf", drawn_pdf(commands, states={"Clear": {"ca": 0}}))
    assert (found.text, found.remark) == ("Due: 1.5", "")


def test_an_invisible_copy_on_top_doesnt_take_the_words_with_it():
    found = read(SALARY, "3 Tr", SALARY)
    assert (found.text, found.remark) == ("The salary is 92,000 a year.", "")


def test_a_figure_that_is_printed_over_another_loses_no_digit():
    assert read(text_at(50, 700, "1200"), text_at(50, 700, "1300")).text.split() == ["1200", "1300"]


@pytest.mark.parametrize(("masked", "text"), [("42 stores", "42 stores"), ("", None)])
def test_clear_text_is_read_where_colour_is_painted_in_its_shape(masked, text):
    mask = f"7 Tr {text_at(50, 700, masked, 30)}" if masked else ""
    commands = [
        f"q {mask} 1 0 .4 rg 40 690 200 40 re f Q /Clear gs",
        text_at(50, 700, "42 stores", 30),
    ]
    found = file("a.pdf", drawn_pdf(commands, [SALARY], states={"Clear": {"ca": 0}}))
    assert found.text.startswith(text or "[not read: covered text]")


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


def test_inkless_text_is_read_only_over_a_picture():
    found = read(
        text_at(50, 700, "The fee is 40."),
        "q 300 0 0 40 40 590 cm /Scan Do Q",
        "BT /F 11 Tf 3 Tr 50 660 Td (The fee is 0.) Tj 0 -60 Td (Scanned words.) Tj ET",
    )
    assert found.text == "The fee is 40.\n\nScanned words."
    assert found.remark == f"{RECOGNISED} Not read: hidden text (page 1)."


# The salary's figure is just inside the box and the picture.
SALARY = text_at(50, 700, "The salary is 92,000 a year.")
BOX = "113.5 696 35 14 re"
PICTURE = "q 35 0 0 14 113.5 696 cm /Scan Do Q"
WHOLE_PAGE = "q 595 0 0 842 0 0 cm /Scan Do Q"
STATES = {"Sheer": {"ca": FloatObject(0.4)}, "Highlighter": {"BM": "/Multiply"}}


@pytest.mark.parametrize(
    "commands",
    [
        [SALARY, f"{BOX} f"],
        [SALARY, f"1 g {BOX} f"],
        [f"{BOX} f", SALARY],
        [SALARY, "14 w 113.5 703 m 148.5 703 l S"],
        [SALARY, "113.5 696 m 148.5 696 l 148.5 710 l 130 716 120 716 113.5 710 c f"],
        [SALARY, f"{BOX} f /Sheer gs 1 1 0 rg 0 0 595 842 re f"],
        [WHOLE_PAGE, SALARY, f"{BOX} f"],
        [SALARY, f"{BOX} f /Sheer gs", WHOLE_PAGE],
        [f"{BOX} f", SALARY, "/Sheer gs", WHOLE_PAGE],
    ],
)
def test_covered_text_leaves_a_placeholder(commands):
    found = file("a.pdf", drawn_pdf(commands, states=STATES))
    assert found.text == "The salary is [not read: covered text] a year."
    assert found.remark == "Not read: covered text (page 1)."


def test_text_in_clear_ink_is_hidden():
    commands = [SALARY, "/Clear gs", text_at(50, 600, "The salary is 0.")]
    found = file("a.pdf", drawn_pdf(commands, states={"Clear": {"ca": 0}}))
    assert found.text == "The salary is 92,000 a year."
    assert found.remark == "Not read: hidden text (page 1)."


def test_text_under_a_picture_or_a_filled_annotation_is_covered():
    square = {"Subtype": "/Square", "Rect": [113, 695, 149, 711], "IC": [0, 0, 0], "C": [0, 0, 0]}
    for found in read(SALARY, PICTURE), read(SALARY, notes=[square]):
        assert "[not read: covered text] a year." in found.text
        assert "92" not in found.text
        assert "covered text (page 1)" in found.remark


@pytest.mark.parametrize(
    "commands",
    [
        [SALARY, f"/Sheer gs {BOX} f"],
        [SALARY, f"/Sheer gs {PICTURE}"],
        [SALARY, f"/Sheer gs {WHOLE_PAGE}"],
        [SALARY, f"/Highlighter gs 1 1 0 rg {BOX} f"],
        [SALARY, f"{BOX} 110 692 42 22 re f*"],
        [SALARY, f"0 0 10 10 re W n {BOX} f"],
        [f"q .8 g {BOX} f Q", SALARY],
        [f"q /Sheer gs {BOX} f Q", SALARY],
        [WHOLE_PAGE, SALARY],
    ],
)
def test_text_that_shows_through_or_stands_on_a_shape_is_read(commands):
    found = file("a.pdf", drawn_pdf(commands, states=STATES))
    assert (found.text, found.remark) == ("The salary is 92,000 a year.", "")


@pytest.mark.parametrize("overlay", ["", "/Sheer gs 1 1 0 rg 0 0 595 842 re f"])
@pytest.mark.parametrize(("x", "y", "new"), [(114.2, 700, "95,000"), (116, 702, "800")])
def test_a_figure_that_is_pasted_over_gives_the_new_one(x, y, new, overlay):
    commands = [SALARY, f"1 g {BOX} f 0 g", text_at(x, y, new), overlay]
    found = file("a.pdf", drawn_pdf(commands, states=STATES))
    assert found.text == f"The salary is {new} a year."
    assert found.remark == "Not read: covered text (page 1)."


def test_a_figure_that_is_typed_over_in_an_annotation_gives_the_new_one():
    typed = {"Subtype": "/FreeText", "Rect": [114, 696, 148, 710], "Contents": "95,000"}
    found = read(SALARY, f"1 g {BOX} f", notes=[typed])
    assert found.text == "The salary is 95,000 a year."


def test_a_figure_that_is_partly_covered_isnt_shortened():
    found = read(text_at(50, 700, "Pay 1200 now."), "84.3 696 12.5 14 re f")
    assert found.text == "Pay 12[not read: covered text] now."


def test_covered_text_is_found_on_a_turned_and_cropped_page():
    writer = PdfWriter(BytesIO(drawn_pdf(["0 1 -1 0 900 100 cm", SALARY, f"{BOX} f"])))
    writer.pages[0].rotate(90)
    writer.pages[0].mediabox.lower_left = 20, 30
    writer.pages[0].cropbox.lower_left = 40, 60
    writer.write(content := BytesIO())
    assert (
        file("a.pdf", content.getvalue()).text == "The salary is [not read: covered text] a year."
    )


@pytest.mark.parametrize("layers", [[WHOLE_PAGE, "3 Tr", SALARY], [SALARY, WHOLE_PAGE]])
def test_a_scans_recognised_words_are_read_with_a_remark_unless_they_are_covered(layers):
    found = read(*layers)
    assert (found.text, found.remark) == ("The salary is 92,000 a year.", RECOGNISED)
    found = read(*layers, f"{BOX} f")
    assert found.text == "The salary is [not read: covered text] a year."
    assert found.remark == f"{RECOGNISED} Not read: covered text (page 1)."
    assert read(*layers, PICTURE).text.startswith(found.text)
    highlight = f"/Highlighter gs 1 1 0 rg {BOX} f"
    assert "92,000" in file("a.pdf", drawn_pdf([*layers, highlight], states=STATES)).text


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
