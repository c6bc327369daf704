"""How often a context holds the one lesson that matters, among 2,000 notes. Model-labelled."""

import random
import statistics

from tests.benchmarks.install import installed, settle
from tests.benchmarks.lesson_cases import CASES, other_notes
from tests.benchmarks.measuring import Api

NOTES = 2000


def run():
    notes = [(case.lesson, "lesson") for case in CASES] + other_notes(NOTES - len(CASES), seed=1)
    random.Random(1).shuffle(notes)
    with installed() as install:
        api = install.agent("agent")
        session = api.post("sessions")["id"]
        working = Api(install.server.url, api.key, session)
        for text, kind in notes:
            working.post("notes", text=text, kind=kind)
        settle(api)
        lessons = sum(kind == "lesson" for _, kind in notes)
        print(f"  {len(CASES)} cases among {len(notes):,} notes, of which {lessons} are lessons")
        for budget in (4000, 1000):
            _served(api, f"{budget:,} tokens", lambda case: case.work, budget)
        _served(api, "4,000 tokens, no work named", lambda case: "", 4000)


def _served(api, what, work, budget):
    served = {}
    for case in CASES:
        items = api.post("context", work=work(case), max_tokens=budget)["items"]
        found = any(item["text"] == case.lesson for item in items)
        for group in ("all", case.wording):
            served.setdefault(group, []).append(found)
    shares = ", ".join(f"{name} {statistics.mean(found):.0%}" for name, found in served.items())
    print(f"  Served at {what}: {shares}", flush=True)
