import csv
import io

from tests.cast import ok
from tests.outcomes.steps import COURIER, apply, decide, measured, recommend, report
from tests.steps import later, listed, now


def sheet(api, **filters):
    text = b"".join(api.get("decisions/export", **filters).streaming_content).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def test_each_filter_narrows_the_log_and_its_csv_alike(acme, globex, working):
    measured(acme, acme.support.start(project="webshop"))
    apply(acme, recommend(working, "Hire", priority="high"))
    recommend(working, "Wait")
    apply(globex, recommend(globex.support, "Not Acme's"))
    between = now()
    with later(days=1):
        ok(decide(acme.manager.api, recommend(acme.sales, "Call"), "rejected"))

    for filters, titles in (
        ({}, ["Call", "Hire", COURIER]),
        ({"agent": "sales"}, ["Call"]),
        ({"project": "webshop"}, [COURIER]),
        ({"decision": ["pending", "rejected"]}, ["Call", "Wait"]),
        ({"priority": "high"}, ["Hire"]),
        ({"measured": True}, [COURIER]),
        ({"measured": False}, ["Call", "Hire"]),
        ({"since": between}, ["Call"]),
        ({"until": between}, ["Hire", COURIER]),
    ):
        log = listed(acme.auditor.api, "decisions", **filters)
        assert [row["action"]["title"] for row in log] == titles, filters
        assert [row["title"] for row in sheet(acme.auditor.api, **filters)] == titles, filters
    assert [row["decision"] for row in listed(acme.sales, "decisions")] == ["rejected"]
    assert acme.sales.get("decisions/export").status_code == 403
    assert acme.auditor.api.get("decisions", agent="nobody").status_code in (400, 404)


def test_in_the_csv_formulas_stay_text_and_numbers_stay_numbers(acme, working):
    action = recommend(working, "=SUM(A1)", metrics_before={"@late": 0.3, "margin": -2})
    episode = apply(acme, action, reason="+1")
    ok(report(working, episode, '-5, "or so"\nSee', metrics_after={"@late": 0.1, "margin": 3}))

    late, margin = sheet(acme.member.api)

    assert [late[name] for name in ("title", "reason", "outcome", "metric")] == [
        "'=SUM(A1)",
        "'+1",
        '\'-5, "or so"\nSee',
        "'@late",
    ]
    assert (late["difference"], round(float(late["percent"]))) == ("-0.2", -67)
    assert [margin[name] for name in ("before", "after", "percent")] == ["-2", "3", ""]
