"""How often a context holds the one lesson that matters, among 2,320 notes. Model-labelled."""

import random
import statistics

from tests.benchmarks.install import installed, settle
from tests.benchmarks.lesson_cases import CASES, other_notes, tellings
from tests.benchmarks.measuring import Api

OTHER_NOTES = 1920
BUDGETS = (4000, 1000)
DRAWS = 200


def run():
    with installed() as install:
        measure(install.server, install.agent("agent"))


def measure(server, api):
    """Fill the agent's memory, and return the share of cases that are served at each budget."""
    told = tellings(seed=1)
    notes = [(text, "lesson") for texts in told.values() for text in texts]
    notes += other_notes(OTHER_NOTES, seed=1)
    random.Random(1).shuffle(notes)
    working = Api(server.url, api.key, api.post("sessions")["id"])
    for text, kind in notes:
        working.post("notes", text=text, kind=kind)
    settle(api)
    lessons = [text for text, kind in notes if kind == "lesson"]
    print(f"  {len(CASES)} cases among {len(notes):,} notes, of which {len(lessons):,} are lessons")
    return [_at_budget(api, told, lessons, budget) for budget in BUDGETS]


def _at_budget(api, told, lessons, budget):
    def served(work):
        items = api.post("context", work=work, max_tokens=budget)["items"]
        return {item["text"] for item in items if item["kind"] == "lesson"}

    def share(given, wording=None):
        cases = [case for case in CASES if wording in (None, case.wording)]
        return statistics.mean(not given(case).isdisjoint(told[case]) for case in cases)

    own = {case: served(case.work) for case in CASES}
    # That of a case from another area, which keeps all else about a context as it is.
    anothers = dict(zip(CASES, [*own.values()][40:] + [*own.values()][:40], strict=True))
    unnamed, chance = served(""), random.Random(2)
    by_chance = statistics.mean(
        share(lambda case: {*chance.sample(lessons, len(own[case]))}) for _ in range(DRAWS)
    )
    print(
        f"  At {budget:,} tokens: {share(own.get):.0%} "
        f"(shared {share(own.get, 'shared'):.0%}, paraphrase {share(own.get, 'paraphrase'):.0%}). "
        f"For other work {share(anothers.get):.0%}, with none {share(lambda _: unnamed):.0%}, "
        f"and by chance {by_chance:.0%}.",
        flush=True,
    )
    return share(own.get)
