import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingestion.readers.tables import SEPARATORS, read


def rows(text):
    return ((row.line, row.cells) for row in read(io.StringIO(text, newline=None)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("café;3,50", [(1, ["café", "3,50"])]),
        ("sep=|\na,b|c\n", [(2, ["a,b", "c"])]),
        ('a,b\n\n,\n"x\ny",2\nz,3', [(1, ["a", "b"]), (4, ["x\ny", "2"]), (6, ["z", "3"])]),
        ("a,b\nx; y,2\n", [(1, ["a", "b"]), (2, ["x; y", "2"])]),
        ('a,b\n"open,1\nc,2\n', [(1, ["a", "b"]), (2, ['"open', "1"]), (3, ["c", "2"])]),
        ("a, b;c\nd, e;f", [(1, ["a, b", "c"]), (2, ["d, e", "f"])]),
        ("a;b\n1,5;x\0", [(1, ["a", "b"]), (2, ["1,5", "x\0"])]),
        ("", []),
    ],
)
def test_rows_have_their_cells_and_first_line(text, expected):
    assert list(rows(text)) == expected


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.lists(st.text('aé,;|\t"\n').map("x{}".format), min_size=3, max_size=3), max_size=5),
    st.sampled_from(SEPARATORS),
)
def test_a_written_table_comes_back(body, separator):
    table = [["one", "two", "three"], *body]
    written = io.StringIO()
    csv.writer(written, delimiter=separator).writerows(table)
    assert [cells for _, cells in rows(written.getvalue())] == table
