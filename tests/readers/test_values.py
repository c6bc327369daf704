from contextlib import suppress
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingestion.readers import values


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-14",
        "14/03/2026",
        "3/14/26",
        "14.03.2026",
        "14 March 2026",
        "2026年3月14日",
        "46095",
        "20260314000000",
    ],
)
def test_a_date_reads_the_same_however_it_is_spelt(spelling):
    assert values.time(spelling) == "2026-03-14T00:00:00"


@pytest.mark.parametrize(
    "spelling",
    [
        1773489600,
        "1773489600000",
        "2026-03-14T12:00Z",
        "14 Mar 2026 14:00 GMT+2",
        "3/14/2026 7:00 AM EST",
    ],
)
def test_an_offset_is_kept(spelling):
    assert datetime.fromisoformat(values.time(spelling)).timestamp() == 1773489600


def test_an_ambiguous_date_names_itself_and_the_fix_unless_its_column_settles_it():
    with pytest.raises(ValueError, match=r"03/04/2026.*year-month-day"):
        values.time("03/04/2026")
    order = values.day_comes_first(["03/04/2026", "", "25/04/2026"])
    assert values.time("03/04/2026", day_first=order) == "2026-04-03T00:00:00"
    assert values.day_comes_first(["25/04/2026", "04/25/2026"]) is None


@pytest.mark.parametrize(
    ("read", "value", "expected"),
    [
        *[(values.share, value, 0.7) for value in (0.7, "0,7", "70 %", "０．７")],
        (values.kind, "Anti-Patterns", "anti_pattern"),
        (values.kind, "Session summary", "episodic"),
        (values.kind, "RULE", "constraint"),
        (values.labels, "a, b;a", ["a", "b"]),
        (values.labels, '["a, b", 1.10]', ["a, b", "1.10"]),
    ],
)
def test_common_spellings_are_read(read, value, expected):
    assert read(value) == expected


@pytest.mark.parametrize(
    ("read", "value"),
    [
        (values.time, "March"),
        (values.time, "2026"),
        (values.time, "yesterday"),
        (values.time, "2026-13-03"),
        (values.time, "14 March 2026 12:00 IST"),
        (values.share, "7"),
        (values.share, "nan"),
        (values.kind, "soup"),
    ],
)
def test_a_refusal_names_the_value(read, value):
    with pytest.raises(ValueError, match=value):
        read(value)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("0123456789/-.:+ TZMar") | st.floats() | st.integers())
def test_any_time_is_read_or_refused(value):
    found = None
    with suppress(ValueError):
        found = values.time(value)
    assert found is None or datetime.fromisoformat(found).isoformat() == found
