import pytest
from hypothesis import given
from hypothesis import strategies as st

from governance.errors import Invalid
from governance.lib.spreadsheets import csv_lines
from tests.readers.memory.reading import read, seeded, texts, types, words


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
@pytest.mark.parametrize("above", ["", "Notes\r\n\r\n", "sep=;\r\n", "Our notes, March;\r\n"])
def test_a_file_reads_the_same_however_it_was_saved(encoding, above):
    (note,) = read("A.CSV", f"{above} TEXT ;Price\r\n;\r\ncafé;3,50\r\n".encode(encoding))
    assert note.fields == {"text": "café", "metadata": {"Price": "3,50"}}


def test_columns_are_a_notes_fields():
    (note,) = read(
        "notes.txt",
        "Text,Kind,Tags,Importance,Project,Subject,Agent,Created At,Trust\n"
        "Be brief,Rule,a;b,70%,Big Launch,ana,support,1 March 2026,outside",
    )
    assert note.fields == {
        "text": "Be brief",
        "kind": "constraint",
        "tags": ["a", "b"],
        "importance": 0.7,
    }
    assert (note.project, note.subject, note.agent) == ("big-launch", "ana", "support")
    assert (note.created_at, note.outside) == ("2026-03-01T00:00:00", True)


def test_a_later_date_settles_the_order_of_day_and_month():
    rows = "text,created_at\na,03/04/2026\n"
    assert read("a.csv", rows + "b,25/04/2026")[0].created_at == "2026-04-03T00:00:00"
    assert read("a.csv", rows + "b,04/25/2026")[0].created_at == "2026-03-04T00:00:00"
    assert "03/04/2026" in read("a.csv", rows)[0].remark


def test_bad_rows_are_reported_by_line_and_the_rest_load():
    entries = read("a.csv", 'text,kind\n"open,fact\na,soup\n,fact\nb,fact,more\n"good",fact')
    assert types(entries) == ["bad"] * 4 + ["note"]
    assert [entry.place for entry in entries] == [f"a.csv, line {n}" for n in range(2, 7)]


def test_a_single_column_keeps_its_commas_and_apostrophes():
    assert texts(read("a.csv", "text\nOne, two; three\n'Tis so\n'=1+1")) == [
        "One, two; three",
        "'Tis so",
        "=1+1",
    ]


def test_a_file_with_no_text_column_says_so():
    with pytest.raises(Invalid, match="no column named “text”"):
        read("a.csv", "name,price\ntea,3")


@seeded
@given(st.lists(st.tuples(words, words).map("\n".join), min_size=1, max_size=5))
def test_what_minutebook_writes_as_csv_comes_back(said):
    said = [text.replace("'", "-") for text in said]
    written = "".join(csv_lines(["text", "kind"], [[text, "fact"] for text in said]))
    assert texts(read("a.csv", written)) == said
