"""The graph and the decision log, with 50,000 notes and as many actions, against 500 of each."""

from contextlib import ExitStack

from tests.benchmarks.measuring import medians, report
from tests.benchmarks.pages import filled

PAGES = {
    "The graph's first view": "/admin/graph/",
    "The graph, of one project": "/admin/graph/?project=project-1",
    "The decision log": "/admin/decisions/",
    "The decision log, filtered": "/admin/decisions/?agent=agent&project=project-1&measured=yes",
}


def run():
    with ExitStack() as stack:
        small, large = (filled(stack, "bulk_outcomes", items=items) for items in (500, 50_000))
        for name, path in PAGES.items():
            taken = medians(
                40,
                small=lambda path=path: small.send("GET", path),
                large=lambda path=path: large.send("GET", path),
            )
            report(f"{name}: 50,000 items / 500", taken["large"], taken["small"], 2)
