from io import BytesIO

import pytest
from docx import Document

from ingestion.readers.sources import grids
from ingestion.sources.reader import file
from tests.sample_files import docx, drawn_pdf, text_at


def written(*rows):
    tables = grids.Writer()
    return tables.markdown([row.split(",") for row in rows]), tables.remark


def header_of(*rows):
    return written(*rows)[0].split("\n")[0]


@pytest.mark.parametrize(
    "rows",
    [
        ("Monday,Closed", "Tuesday,Open"),
        ("Mon-Fri,Open", "Sat,Mornings"),
        ("Name:,Acme", "Town:,Leeds"),
        ("France,By road", "Norway,By sea", "Spain,By road"),
        ("Tea,€3", "Rum,€9"),
        ("Standard delivery,Free", "Express,€9.90"),
    ],
)
def test_a_first_row_that_is_like_the_rest_is_no_header(rows):
    assert header_of(*rows) == "|  |  |"


@pytest.mark.parametrize(
    "rows", [("Month,Rule", "Monday,Closed"), ("Month,Rule", "May,Open", "Month,Rule")]
)
def test_a_first_row_of_names_is_a_header(rows):
    assert header_of(*rows) == "| Month | Rule |"


@pytest.mark.parametrize(
    ("rows", "is_a_guess"),
    [
        (("France,By road", "Norway,By sea"), True),
        (("Carrier,Acme", "Fee,€5", "Zone,North"), True),
        (("Plan,Gold", "Fee,€40", "Term,12 months"), True),
        (("Zone,North,South", "Tea,5,6"), False),
        (("Item,Fee", "Tea,€5", "Jam,3 a jar"), False),
        (("Item,2027", "Tea,5"), False),
        ((",Tea", "Kept,Dry"), False),
    ],
)
def test_a_header_that_nothing_sets_apart_is_named(rows, is_a_guess):
    assert (rows[0].replace(",", ", ") in written(*rows)[1]) is is_a_guess


@pytest.mark.parametrize(
    "rows",
    [
        ("Mon,Closed,Closed", "Tue,Ask,Late", "Wed,9,17"),
        ("Tea,Free,Free", "Jam,Yes,No", "Oil,Ask,Never"),
    ],
)
def test_two_rows_of_data_arent_joined_as_a_header(rows):
    assert all(f"| {row.replace(',', ' | ')} |" in written(*rows)[0] for row in rows)


WORDS = [["France", "By road"], ["Norway", "By sea"]]
GUESS = "Guessed to be a table's header: “France, By road”."


def page(*rows):
    cells = [(x, y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]
    return [text_at(50 + 100 * x, 700 - 20 * y, cell) for x, y, cell in cells]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", b"<table><tr><td>France<td>By road<tr><td>Norway<td>By sea</table>"),
        ("a.docx", docx(WORDS)),
        ("a.pdf", drawn_pdf(page(*WORDS))),
    ],
    ids=["html", "word", "pdf"],
)
def test_each_format_names_a_guessed_header(in_process, name, content):
    assert file(name, content).remark == GUESS


@pytest.mark.parametrize(
    ("bold", "header"),
    [([(0, 0), (0, 1)], "| France | By road |"), ([(0, 0), (1, 0)], "|  |  |")],
    ids=["row", "column"],
)
def test_bold_says_where_the_headers_are(in_process, bold, header):
    document = Document(BytesIO(docx(WORDS)))
    for place in bold:
        document.tables[0].cell(*place).paragraphs[0].runs[0].bold = True
    document.save(content := BytesIO())
    found = file("a.docx", content.getvalue())
    assert (found.text.split("\n")[0], found.remark) == (header, "")


def test_a_row_of_data_isnt_carried_to_the_next_page_as_a_header(in_process):
    pages = page(["Mon", "Closed"], ["Tue", "8"]), page(["Wed", "9"], ["Thu", "7"])
    assert file("a.pdf", drawn_pdf(*pages)).text.count("Closed") == 1
