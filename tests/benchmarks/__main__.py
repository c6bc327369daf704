"""`make bench`. Every figure is a ratio within one run, so it says little about the machine."""

import argparse

from tests.benchmarks import core, pages

SUITES = {"core": core.run, "pages": pages.run}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("suites", nargs="*", help=f"Of {', '.join(SUITES)}. All by default.")
chosen = parser.parse_args().suites or SUITES
if unknown := set(chosen) - set(SUITES):
    parser.error(f"There is no suite {', '.join(unknown)}.")
for name in chosen:
    print(f"\n{name}")
    SUITES[name]()
