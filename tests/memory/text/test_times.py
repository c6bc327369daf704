from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.text.moments import BEGINNING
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
    "Q1 of the year": "2025-01-01 2025-03-31",
    "Q1 of 2023": "2023-01-01 2023-03-31",
    "in 2022": "2022-01-01 2022-12-31",
    "last year, on 3 March 2024": "2024-03-03",
    "in March last year": "2024-03-01 2024-03-31",
    "the second quarter of 2024": "2024-04-01 2024-06-30",
    "２０２４-１１-０５": "2024-11-05",
    # Parts
    "the first half of 2026": "2026-01-01 2026-06-30",
    "in the 2nd half of 2024": "2024-07-01 2024-12-31",
    "the latter half of last year": "2024-07-01 2024-12-31",
    "first half 2024": "2024-01-01 2024-06-30",
    "in the first half of the year": "2025-01-01 2025-06-30",
    "the second half of March": "2025-03-16 2025-03-31",
    "H1 2024": "2024-01-01 2024-06-30",
    "2H 2023": "2023-07-01 2023-12-31",
    "sales in H2": "2024-07-01 2024-12-31",
    "2023-H2": "2023-07-01 2023-12-31",
    "2023 Q3": "2023-07-01 2023-09-30",
    "Q3 '23": "2023-07-01 2023-09-30",
    "Q3/2023": "2023-07-01 2023-09-30",
    "Q2 last year": "2024-04-01 2024-06-30",
    "in the first quarter": "2025-01-01 2025-03-31",
    "the last quarter of 2023": "2023-10-01 2023-12-31",
    "the first two quarters of 2023": "2023-01-01 2023-06-30",
    "the second and third quarters of 2023": "2023-04-01 2023-09-30",
    "early 2022": "2022-01-01 2022-04-30",
    "mid-2022": "2022-05-01 2022-08-31",
    "the end of 2022": "2022-09-01 2022-12-31",
    "early to mid 2022": "2022-01-01 2022-08-31",
    "the start of March 2024": "2024-03-01 2024-03-10",
    "mid-March": "2025-03-11 2025-03-20",
    "late May": "2025-05-21 2025-05-31",
    "the end of last month": "2025-05-21 2025-05-31",
    "the end of Q1": "2025-03-01 2025-03-31",
    "from late last year": "2024-09-01 2024-12-31",
    "the first week of March": "2025-03-01 2025-03-07",
    "the last week of March": "2025-03-25 2025-03-31",
    "the last day of February 2024": "2024-02-29",
    "the first three months of 2024": "2024-01-01 2024-03-31",
    "the last 2 months of 2024": "2024-11-01 2024-12-31",
    "the end of yesterday": "2025-06-17",
    "who was late last week?": "2025-06-09 2025-06-15",
    "who paid early in March?": "2025-03-01 2025-03-31",
    "from mid-March to late March": "2025-03-11 2025-03-31",
    "from late 2022 to early 2023": "2022-09-01 2023-04-30",
    "Q1 and Q2 2024": "2024-01-01 2024-06-30",
    "the last day in March that it rained": "2025-03-01 2025-03-31",
    "H2 2023 to H1 2024": "2023-07-01 2024-06-30",
    "before the second half of 2024": "… 2024-06-30",
    "after the first half of 2024": "2024-07-01 2025-06-18",
    "after mid-March": "2025-03-11 2025-06-18",
    "before the end of June": "… 2025-06-30",
    "two days before the end of March": "2025-03-29",
    # Ranges
    "from 2025-02-03 to 2025-02-17": "2025-02-03 2025-02-17",
    "2025-02-03..2025-02-17": "2025-02-03 2025-02-17",
    "2025-02-03/2025-02-17": "2025-02-03 2025-02-17",
    "2025-02-03–2025-02-17": "2025-02-03 2025-02-17",
    "from 2025-02-03T09:00:00Z until 2025-02-17T17:00:00Z": "2025-02-03 2025-02-17",
    "moved from 2025-02-17 to 2025-02-03": "2025-02-03 2025-02-17",
    "between 3 February and 9 April": "2025-02-03 2025-04-09",
    "between the 3rd and the 17th of February": "2025-02-03 2025-02-17",
    "from Monday 3 February to Friday 7 February": "2025-02-03 2025-02-07",
    "3-17 February 2024": "2024-02-03 2024-02-17",
    "from 3 to 17 May": "2025-05-03 2025-05-17",
    "from 3 May to 9 June": "2025-05-03 2025-06-09",
    "February 3-17, 2024": "2024-02-03 2024-02-17",
    "Feb 3 through Mar 9, 2023": "2023-02-03 2023-03-09",
    "from March to May": "2025-03-01 2025-05-31",
    "from March to August": "2025-03-01 2025-08-31",
    "from Jan to May": "2025-01-01 2025-05-31",
    "between April and June 2023": "2023-04-01 2023-06-30",
    "Jan-Mar 2024": "2024-01-01 2024-03-31",
    "in March and April": "2025-03-01 2025-04-30",
    "from November to February": "2024-11-01 2025-02-28",
    "from November to February 2024": "2023-11-01 2024-02-29",
    "from November 2022 to February": "2022-11-01 2023-02-28",
    "from early March to the end of April": "2025-03-01 2025-04-30",
    "from March until now": "2025-03-01 2025-06-18",
    "from 2021 to 2023": "2021-01-01 2023-12-31",
    "in 2021-2023": "2021-01-01 2023-12-31",
    "Q1 to Q3 2024": "2024-01-01 2024-09-30",
    "from Monday to Tuesday": "2025-06-16 2025-06-17",
    "from last week to yesterday": "2025-06-09 2025-06-17",
    "after February but before May": "2025-03-01 2025-04-30",
    "between two and three weeks ago": "2025-05-28 2025-06-04",
    "2-3 days ago": "2025-06-15 2025-06-16",
    "on 3 March to 2 customers": "2025-03-03",
    # Bounds
    "before February 2024": "… 2024-01-31",
    "prior to 2023": "… 2022-12-31",
    "before last week": "… 2025-06-08",
    "before 5 May": "… 2025-05-04",
    "before May": "… 2025-04-30",
    "before the end of March": "… 2025-03-31",
    "until 3 March": "… 2025-03-03",
    "on or before 2025-03-03": "… 2025-03-03",
    "more than ten days ago": "… 2025-06-08",
    "after February 2024": "2024-03-01 2025-06-18",
    "after 2025-03-03": "2025-03-04 2025-06-18",
    "after Monday": "2025-06-17 2025-06-18",
    "not before 3 March": "2025-03-03 2025-06-18",
    "since the start of 2024": "2024-01-01 2025-06-18",
    "since 5 May": "2025-05-05 2025-06-18",
    "from April onwards": "2025-04-01 2025-06-18",
    "less than ten days ago": "2025-06-08 2025-06-18",
    "the week before 10 March 2024": "2024-03-03 2024-03-09",
    "two days after 10 March 2024": "2024-03-12",
    "the Friday before 10 March 2024": "2024-03-08",
    # Numbers in words
    "twenty three days ago": "2025-05-26",
    "Forty-five days ago": "2025-05-04",
    "seventeen days ago": "2025-06-01",
    "a hundred and ten days ago": "2025-02-28",
    "two weeks and three days ago": "2025-06-01",
    "a fortnight ago": "2025-06-01 2025-06-07",
    "a year and a half ago": "2023-09-18 2024-03-18",
    "1.5 years ago": "2023-09-18 2024-03-18",
    "the last thirty days": "2025-05-19 2025-06-18",
    "the twenty-first of March": "2025-03-21",
    "March twenty second, 2024": "2024-03-22",
    # Months that are also names
    "invoices from April": "2025-04-01 2025-04-30",
    "invoices from April are late": "2025-04-01 2025-04-30",
    "from April orders": "2025-04-01 2025-04-30",
    "In May Dana moved": "2025-05-01 2025-05-31",
    "Orders In May From Leeds": "2025-05-01 2025-05-31",
    "on 5 April Dana rang": "2025-04-05",
    "in Jan": "2025-01-01 2025-01-31",
    "from Jan 2024": "2024-01-01 2024-01-31",
    "the note from June Okafor in March": "2025-03-01 2025-03-31",
    "delivery 5 May": "2025-05-05",
    "on 2025/03/01": "2025-03-01",
    "from 1.3.2025 to 25.03.2025": "2025-03-01 2025-03-25",
    "25/03/2025": "2025-03-25",
    "from 3/1/2025 to 3/25/2025": "2025-03-01 2025-03-25",
    "from 01/03/2025 to 25/03/2025": "2025-03-01 2025-03-25",
    "tickets from June in support": "2025-06-01 2025-06-30",
    "in the last 24 hours": "2025-06-17 2025-06-18",
    "what May Lin said last week": "2025-06-09 2025-06-15",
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
    "03/04/2025",
    "logs/2024/11/05/a.md",
    "version 1.2.2024.7",
    "release 2025.2.1",
    "FAQ3",
    "Q1 of the survey",
    "1,000 days ago",
    "the last weekly report",
    "two thousand and one days ago",
    "between 1900 and 2000 units",
    "after 2000 requests",
    "from 3 to 5 pallets",
    "open Monday to Friday",
    "send it before Friday",
    "keep it up to date",
    "the H1 is too long",
    "the first half of the match",
    "the first quarter of the page",
    "the first half of 2000 orders",
]
NAMES = [
    "the quote from Jan Kowalski",
    "the quote from jan kowalski",
    "a call from Jan",
    "a call from Jan de Wit",
    "mail from April O'Neill",
    "mail from May Lin",
    "the address of June Okafor",
    "a complaint from August Šimek",
    "since April Reyes joined",
    "before June Okafor left",
    "anything in Jan's report",
    "word from May about the refund",
    "a parcel from June K.",
    "the shop in May Street",
    "handed from Jan Kowalski to May Lin",
    "order 12 April Reyes placed",
    "between April and Tom",
    "the late Jan Novak",
    "a call from June at accounts",
    "what we heard from April in the finance team",
]


def test_each_expression_points_at_its_days():
    def days(text):
        found = period(text, WEDNESDAY)
        first, last = found.spans[0] if found else (None, None)
        return " ".join(dict.fromkeys(["…" if first == BEGINNING else str(first), str(last)]))

    assert {text: days(text) for text in SPANS} == SPANS


def test_verbs_amounts_and_order_numbers_are_not_times():
    assert [text for text in NOT_TIMES if period(text, WEDNESDAY)] == []


def test_a_person_or_a_street_is_not_a_month():
    assert [text for text in NAMES if period(text, WEDNESDAY)] == []


@pytest.mark.parametrize("text", ["in March", "14 March", "from March to May"])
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


WORDS = """from between to and - before after since the week ago two 3 20 29 31 Feb May Jan q1 2024
    2024-02-30 Monday now last year until on İ late end of first half h2""".split()


@settings(derandomize=True, deadline=None, database=None, max_examples=500)
@given(st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join), st.dates())
def test_any_run_of_such_words_is_read_or_passed_over(text, today):
    found = period(text, today)

    assert found is None or (found.spans and found.words in text.lower())
