"""Odd files, addresses and figures. The readers' own tests try what a file can hold."""

import pytest

from governance.models import Job, JobState
from tests.access.bodies import File, has_file
from tests.access.matrix import API, ROWS
from tests.access.world import unrendered
from tests.bad_input.values import FEW_TEXTS, NUMBERS, ODD, TEXTS, UNSTORABLE, faults
from tests.cast import refused, run_jobs

pytestmark = pytest.mark.django_db

UPLOADS = [row for row in ROWS if has_file(row.body)]
NAMES = [UNSTORABLE + ".md", "ﬃİ" * 2000 + ".txt", "a/b\\c.md", ".", ""]
CONTENTS = ["", "\x00\u200b\n", ODD, b"\xff\xfe\x00"]
FILES = [File(name, "- Bay 4.") for name in NAMES] + [File("a.md", one) for one in CONTENTS]
# None of these is an address, so nothing is fetched.
NO_ADDRESSES = [*TEXTS, "http://", "http://[", "https://:80", "http://\x00"]


def row_for(call):
    return next(row for row in API if f"{row.method} {row.path}".endswith(call))


@pytest.mark.parametrize("row", UPLOADS, ids=str)
def test_no_file_or_field_beside_it_gives_a_500(world, row):
    valid = row.request(world)["body"]
    changes = [{"file": file} for file in FILES]
    changes += [{name: text} for name in ("agent", "title") for text in FEW_TEXTS]
    changes += [{"agent": valid["file"]}, {UNSTORABLE: valid["file"]}]
    variants = [(str(change), {"body": valid | change}) for change in changes]
    broken = {"body": "--x\r\n\r\n", "content_type": "multipart/form-data; boundary=x"}

    with unrendered():
        assert faults(world, row, [*variants, ("broken parts", broken)]) == []


def test_no_odd_file_breaks_the_worker_that_reads_it(world):
    row, failed = row_for("POST /api/v1/imports"), Job.objects.filter(state=JobState.FAILED)
    before = failed.count()
    statuses = [row.send(world, body={"file": file}).status_code for file in FILES]

    run_jobs()

    assert set(statuses) == {202, 400}
    assert failed.count() == before


@pytest.mark.parametrize("url", NO_ADDRESSES, ids=lambda url: ascii(url)[:20])
def test_what_is_no_address_is_refused(world, url):
    assert refused(world.agent.post("sources", url=url))[0] == 400


@pytest.mark.parametrize(
    "figure",
    ["1e308", "-1e308", "5e-324", "9" * 400, "0", '"7"', "true"],
    ids=lambda figure: figure[:9],
)
def test_whatever_figures_are_kept_can_be_shown_and_reflected_on(world, figure):
    episode = f"episodes/{world.names['episode']}"
    body = f'{{"metrics_before": {{"late": {figure}}}, "metrics_after": {{"late": 1e12}}}}'
    saved = world.cast.admin.api.call("POST", f"{episode}/outcome", body)
    if saved.status_code != 200:
        assert refused(saved)[0] == 400
        return

    run = world.cast.admin.api.post("reflections", agent=world.names["agent"]).json()
    world.set_model("")
    run_jobs()

    assert world.cast.admin.api.get(f"reflections/{run['id']}").json()["status"] == "done"
    for page in (episode, "decisions", "decisions/export"):
        assert world.callers["admin"].send("GET", f"/admin/{page}/").status_code == 200


def test_no_typed_figure_gives_a_500(world):
    row = next(row for row in ROWS if "metric" in row.body)
    valid = row.request(world)["body"]
    changes = [{"after": number} for number in [*NUMBERS, "1e-999", "1,5", ODD]]
    changes += [{"metric": text} for text in FEW_TEXTS]
    changes += [{"metric": [f"m{n}" for n in range(300)], "after": ["1"] * 299}]

    with unrendered():
        assert faults(world, row, [(str(one), {"body": valid | one}) for one in changes]) == []
