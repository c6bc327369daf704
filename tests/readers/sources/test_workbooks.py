from datetime import date, datetime, time, timedelta

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font

from ingestion.readers import workbooks
from ingestion.readers.tables import Row
from ingestion.sources.reader import file
from tests.readers.sources.refusals import refusal
from tests.sample_files import docx, unzipped, xlsx, zipped

pytestmark = pytest.mark.usefixtures("in_process")

ACCOUNTING = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'


def read(*rows, change=None):
    return file("a.xlsx", xlsx(*rows, change=change))


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (4006381333931, "General", "4006381333931"),
        (-1200, "@", "-1200"),
        (0.075, "0.0%", "7.5%"),
        (2.675, "0.00", "2.68"),
        (-0.004, "0.00", "0.00"),
        (0.5, "#.##", ".5"),
        (-1234.5, '"$"#,##0.00', "-$1,234.50"),
        (1234.5, r"#,##0.00\ [$€-407]", "1,234.50 €"),
        (-12, ACCOUNTING, "$(12.00)"),
        (0, ACCOUNTING, "$-"),
        (-12, "0;[Red]0", "-12"),
        (1.5, "0 0/0", "1.5"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (900, '[>=1000]0,"k";0', "900"),
        (2_500_000, '#,##0,,.0"M"', "2.5M"),
        (1_234_567, '#,##0,.00"k"', "1,234.57k"),
        (-5, '[<0]"-"0', "-5"),
        (-5000, '[<=-1000]"-"0,"k";0', "-5k"),
        (-5, '0 "e-coins";0 "e-coins"', "-5 e-coins"),
        (timedelta(minutes=90), "[mm]", "90"),
        (timedelta(minutes=90, seconds=5), "[mm]:ss", "90:05"),
        (timedelta(seconds=1.5), "[ss].00", "1.50"),
        (timedelta(hours=25, seconds=1.26), "[h]:mm:ss.0", "25:00:01.3"),
        (time(0, 1, 23, 456_000), "mm:ss.00", "00:01:23.46"),
        (501, "00000", "00501"),
        (5551234, "000-0000", "555-1234"),
        (3, '0 "days"', "3 days"),
        (1.25, "# ?/4", "1.25"),
        (12500, "0.00E+00", "12500"),
        (True, "General", "TRUE"),
        (date(2027, 2, 1), "dd/mm/yy", "2027-02-01"),
        (date(2027, 2, 1), "mmm-yy", "2027-02"),
        (datetime.fromisoformat("2027-02-01 15:30"), "m/d/yy h:mm", "2027-02-01 15:30"),
        (time(15, 30), "h:mm AM/PM", "15:30"),
        (timedelta(hours=36), "[h]:mm", "36:00"),
        (CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "4")), "General", "10⁴"),
    ],
    ids=str,
)
def test_a_cell_is_read_as_it_is_shown(value, code, shown):
    found = read(["Fee"], [value], change=lambda sheet: setattr(sheet["A2"], "number_format", code))
    assert (found.text, found.remark) == (f"# Prices\n\nFee: {shown}", "")


def test_merged_empty_and_struck_cells_stay_under_their_headers():
    def change(sheet):
        for merged in ("A1:C1", "A2:A3", "B2:C2", "A4:A5"):
            sheet.merge_cells(merged)
        sheet["B5"].font = Font(strike=True)
        sheet["XFD1048576"].font = Font(bold=True)

    rows = ["In euros"], ["Zone", "Fee"], [None, "Net", "Gross"], ["EU", None, 6], [None, 7, 8]
    assert read(*rows, change=change).text == (
        "# Prices\n\nIn euros\n\nZone: EU; Fee Gross: 6\nZone: EU; Fee Net: ~~7~~; Fee Gross: 8"
    )


def test_a_second_table_has_its_own_header_and_a_gap_alone_starts_none():
    rows = ["Item", "Fee"], ["Tea", 2], [], ["Jam", 3], [], ["Staff"], ["Name", "Days"], ["Ann", 25]
    assert read(*rows).text.split("\n\n")[1:] == [
        "Item: Tea; Fee: 2\nItem: Jam; Fee: 3",
        "Staff",
        "Name: Ann; Days: 25",
    ]
    assert read(*rows).remark == "Read as a new table in “Prices”: row 6."


def test_a_table_under_a_title_is_no_second_table():
    found = read(["Rates"], [], ["Item", "Fee"], ["Tea", 2])
    assert (found.text, found.remark) == ("# Prices\n\nRates\n\nItem: Tea; Fee: 2", "")


def test_a_row_that_repeats_its_words_is_no_header():
    found = read(["Item", "Net", "Gross"], ["Tea", 1, 2], [], ["Jam", "ask", "ask"], ["Rye", 3, 4])
    assert found.text.endswith("Item: Jam; Net: ask; Gross: ask\nItem: Rye; Net: 3; Gross: 4")
    assert found.remark == ""


def test_what_is_hidden_is_left_out_and_named():
    def change(sheet):
        sheet.row_dimensions[3].hidden = True
        sheet.column_dimensions.group("B", "C", hidden=True)
        sheet["A2"].comment = Comment("Ask first.", "Ann")
        hidden = sheet.parent.create_sheet("Margins")
        hidden["A1"], hidden.sheet_state = "Secret", "veryHidden"

    found = read(["Item", "Cost", "Cut", "Fee"], ["Tea", 1, 2, 3], ["Jam", 4, 5, 6], change=change)
    assert found.text == "# Prices\n\nItem: Tea; Fee: 3"
    assert found.remark == (
        "Not read: comments and the hidden sheet “Margins”. "
        "Not read in “Prices”: hidden columns (B and C); hidden rows (3)."
    )


@pytest.mark.parametrize(
    ("stored", "shown"),
    [("", "[not read: formula with no stored value]"), ("0", "[not read: "), ("6", "6")],
)
def test_a_formula_gives_its_value_only_if_it_was_calculated(stored, shown):
    parts, name = unzipped(xlsx(["Item", "Fee"], ["Tea", "=2*3"])), "xl/worksheets/sheet1.xml"
    parts[name] = (
        parts[name].replace(b"<v/>", b"<v></v>").replace(b"<v></v>", f"<v>{stored}</v>".encode())
    )
    found = file("a.xlsx", zipped(parts))
    assert f"Fee: {shown}" in found.text
    assert ("formulas with no stored value (B2)" in found.remark) == (stored != "6")


def test_a_child_gives_each_sheets_rows_with_their_numbers():
    found = workbooks.read(
        xlsx(["Note", "Until"], [], ["Shut\non Monday", date(2027, 3, 4)], ["#N/A"])
    )
    rows = [
        Row(1, ["Note", "Until"]),
        Row(3, ["Shut\non Monday", "2027-03-04"]),
        Row(4, ["#N/A", ""]),
    ]
    assert found.sheets == [workbooks.Sheet("Prices", rows, [])]
    assert found.remarks == ["Not read in “Prices”: cells that show an error (A4)."]


def test_another_file_or_too_much_text_is_refused():
    assert refusal(workbooks.read, docx("Five days.")).startswith("broken_file")
    assert refusal(workbooks.read, xlsx(["Five days."]), 5).startswith("too_long")
