from io import BytesIO

import pytest
from pypdf import PdfWriter
from pypdf.generic import FloatObject, NameObject, RectangleObject, StreamObject

from ingestion.sources.reader import file
from tests.sample_files import drawn_pdf, text_at

pytestmark = pytest.mark.usefixtures("in_process")

RECOGNISED = (
    "Words on page 1 come from text recognition (OCR), and may differ from what the page shows."
)
# The salary's figure is just inside the box and the picture.
SALARY = text_at(50, 700, "The salary is 92,000 a year.")
BOX = "113.5 696 35 14 re"
PICTURE = "q 35 0 0 14 113.5 696 cm /Scan Do Q"
WHOLE_PAGE = "q 595 0 0 842 0 0 cm /Scan Do Q"
STATES = {"Sheer": {"ca": FloatObject(0.4)}, "Highlighter": {"BM": "/Multiply"}}


def read(*commands, notes=()):
    return file("a.pdf", drawn_pdf(commands, notes=notes))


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


def test_inkless_text_is_read_only_over_a_picture():
    found = read(
        text_at(50, 700, "The fee is 40."),
        "q 300 0 0 40 40 590 cm /Scan Do Q",
        "BT /F 11 Tf 3 Tr 50 660 Td (The fee is 0.) Tj 0 -60 Td (Scanned words.) Tj ET",
    )
    assert found.text == "The fee is 40.\n\nScanned words."
    assert found.remark == f"{RECOGNISED} Not read: hidden text (page 1)."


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


CUT = "[not read: cut-off text]"


@pytest.mark.parametrize(
    ("clip", "text"),
    [
        ("0 0 126 842 re W n", f"The salary is 92{CUT}"),
        ("115 0 33.5 842 re W* n", f"{CUT}92,000{CUT}"),
        (
            "0 0 595 842 re W n 2 0 0 1 0 0 cm 0 0 63 842 re W n .5 0 0 1 0 0 cm",
            f"The salary is 92{CUT}",
        ),
        ("0 705.5 595 50 re W n", ""),
    ],
)
def test_text_that_is_clipped_away_isnt_read(clip, text):
    found = read(f"q {clip}", SALARY, "Q", text_at(50, 800, "Pay"))
    assert found.text == f"Pay\n\n{text}".strip()
    assert found.remark == "Not read: cut-off text (page 1)."


def test_a_cells_overflow_stays_out_of_the_next_cell():
    long = f"q 50 670 45 20 re W n {text_at(50, 680, 'Ticket 100200300400500')} Q"
    found = read(text_at(50, 700, "Item"), text_at(120, 700, "Fee"), long, text_at(120, 680, "9"))
    assert found.text.endswith(f"| Ticket 10{CUT} | 9 |")


def test_text_in_the_hole_of_a_clipping_path_leaves_a_placeholder():
    found = read(f"0 0 595 842 re {BOX} W* n", SALARY)
    assert "92" not in found.text and "000" not in found.text
    assert found.remark == "Not read: covered text (page 1)."


@pytest.mark.parametrize(
    "commands",
    [
        ["q 0 0 126 842 re W n", SALARY, "Q q 126 0 400 842 re W n", SALARY, "Q"],
        ["0 600 m 595 600 l 595 800 400 842 0 842 c W n", SALARY],
        ["q 0 0 9 9 re W n Q", SALARY],
        ["0 0 184.8 842 re W n", SALARY],
        ["q 5 0 0 5 0 0 cm /Scan Do Q", SALARY],
    ],
)
def test_text_that_a_clipping_path_lets_through_is_read(commands):
    found = read(*commands)
    assert (found.text, found.remark) == ("The salary is 92,000 a year.", "")


def test_a_page_that_is_placed_on_another_is_read_only_within_its_crop():
    writer = PdfWriter(BytesIO(drawn_pdf(["/Placed Do", text_at(50, 500, "Ask us.")])))
    resources = writer.pages[0]["/Resources"]
    placed = StreamObject()
    placed.set_data(f"{SALARY} {text_at(50, 600, 'It was 80,000.')}".encode())
    placed[NameObject("/Subtype")] = NameObject("/Form")
    placed[NameObject("/BBox")] = RectangleObject([40, 650, 300, 750])
    resources["/XObject"][NameObject("/Placed")] = writer._add_object(placed)
    writer.write(content := BytesIO())
    found = file("a.pdf", content.getvalue())
    assert found.text == "The salary is 92,000 a year.\n\nAsk us."
    assert found.remark == "Not read: cut-off text (page 1)."


def test_a_figure_whose_last_digits_a_browser_left_undrawn_isnt_shortened():
    found = read("0 0 82.5 842 re W n", text_at(50, 700, "Pay 12"))
    assert (found.text, found.remark) == (f"Pay 12{CUT}", "Not read: cut-off text (page 1).")
