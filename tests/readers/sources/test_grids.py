import pytest

from ingestion.readers.sources import grids


def header_of(*rows):
    return grids.as_markdown([row.split(",") for row in rows]).split("\n")[0]


@pytest.mark.parametrize(
    "rows",
    [
        ("Monday,Closed", "Tuesday,Open"),
        ("Mon-Fri,Open", "Sat,Mornings"),
        ("Name:,Acme", "Town:,Leeds"),
        ("France,By road", "Norway,By sea", "Spain,By road"),
        ("Tea,€3", "Rum,€9"),
    ],
)
def test_a_first_row_that_is_like_the_rest_is_no_header(rows):
    assert header_of(*rows) == "|  |  |"


@pytest.mark.parametrize(
    "rows", [("Month,Rule", "Monday,Closed"), ("Month,Rule", "May,Open", "Month,Rule")]
)
def test_a_first_row_of_names_is_a_header(rows):
    assert header_of(*rows) == "| Month | Rule |"
