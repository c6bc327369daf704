from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.text.times import period

WEDNESDAY = date(2025, 6, 18)
SPANS = {
    "what broke today?": "2025-06-18",
    "Last  Night": "2025-06-17",
    "yesterday's order": "2025-06-17",
    "the day before yesterday": "2025-06-16",
    "on Monday": "2025-06-16",
    "last Wednesday": "2025-06-11",
    "since Monday": "2025-06-16 2025-06-18",
    "this week": "2025-06-16 2025-06-22",
    "last week": "2025-06-09 2025-06-15",
    "since last week": "2025-06-09 2025-06-18",
    "last weekend": "2025-06-14 2025-06-15",
    "last month": "2025-05-01 2025-05-31",
    "last quarter": "2025-01-01 2025-03-31",
    "last year": "2024-01-01 2024-12-31",
    "in the last week": "2025-06-11 2025-06-18",
    "the past 3 days": "2025-06-15 2025-06-18",
    "a couple of days ago": "2025-06-16",
    "two weeks ago": "2025-06-01 2025-06-07",
    "in March": "2025-03-01 2025-03-31",
    "in May we moved": "2025-05-01 2025-05-31",
    "what sold this May?": "2025-05-01 2025-05-31",
    "in Sept.": "2024-09-01 2024-09-30",
    "last June": "2024-06-01 2024-06-30",
    "last March": "2025-03-01 2025-03-31",
    "since March": "2025-03-01 2025-06-18",
    "February 2024": "2024-02-01 2024-02-29",
    "on 5 May": "2025-05-05",
    "May 5th, 2023": "2023-05-05",
    "the 3rd of March 2021": "2021-03-03",
    "29 Feb": "2024-02-29",
    "2024-11-05": "2024-11-05",
    "2024-11-05T10:00": "2024-11-05",
    "2024-11": "2024-11-01 2024-11-30",
    "Q3": "2024-07-01 2024-09-30",
    "Q1 of 2023": "2023-01-01 2023-03-31",
    "in 2022": "2022-01-01 2022-12-31",
    "the end of 2022": "2022-01-01 2022-12-31",
    "last year, on 3 March 2024": "2024-03-03",
}
NOT_TIMES = [
    "may I refund this?",
    "this may be the cause",
    "these 3 may fail",
    "carton 5 may be damaged",
    "march the stock out",
    "in marketing",
    "order 2024",
    "order #2024-11",
    "INV-2024-11-05",
    "order 2024-11-0532",
    "order 2024-11-05-77",
    "order 2024-11-00",
    "order 2024-13",
    "a batch of 2000 units",
    "the last 2000 orders",
    "logs/2024-11-05.md",
    "31 June",
    "FAQ3",
    "1,000 days ago",
    "the last weekly report",
]


def test_each_expression_points_at_its_days():
    def days(text):
        found = period(text, WEDNESDAY)
        return found and " ".join(dict.fromkeys(map(str, found.spans[0])))

    assert {text: days(text) for text in SPANS} == SPANS


def test_verbs_amounts_and_order_numbers_are_not_times():
    assert [text for text in NOT_TIMES if period(text, WEDNESDAY)] == []


@pytest.mark.parametrize("text", ["in March", "14 March"])
def test_with_no_year_earlier_years_follow_the_latest(text):
    years = [span.first.year for span in period(text, WEDNESDAY).spans]

    assert years[:3] == [2025, 2024, 2023]


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from([*SPANS, "999 years ago", "the past 999 years", "this year"]),
    st.dates() | st.sampled_from([date.min, date(1000, 1, 1), date(9999, 12, 28), date.max]),
)
def test_on_any_day_a_span_runs_forwards_and_leaves_room_to_widen_it(text, today):
    found = period(text, today)

    for first, last in found.spans if found else ():
        assert date(1, 2, 1) < first <= last < date(9999, 12, 1)
