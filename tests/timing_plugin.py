"""Marks tests `slow` by the time that they were measured to take. `make timings` measures again."""

from collections import Counter
from pathlib import Path

import pytest

LISTED = Path(__file__).with_name("slow.txt")
# For all of a test's cases together. Shared fixtures are left out, as any test may meet them first.
SLOW_SECONDS = 1.5
# These guard the promises to users, so `make test` runs them however long they take.
ALWAYS_QUICK = (
    "tests/compatibility/",
    "tests/config/test_backups.py",
    "tests/trust/test_poisoning.py",
    "tests/browser/test_journey.py",
)


def pytest_addoption(parser):
    parser.addoption("--list-slow", action="store_true", help=f"Rewrite {LISTED.name}.")


def pytest_itemcollected(item):
    if _function(item.nodeid) in item.config.slow_tests:
        item.add_marker(pytest.mark.slow)


def pytest_configure(config):
    config.slow_tests = set(LISTED.read_text().split())


def pytest_terminal_summary(terminalreporter, config):
    if not config.getoption("--list-slow"):
        return
    seconds = Counter()
    for report in terminalreporter.getreports("passed") + terminalreporter.getreports("failed"):
        seconds[_function(report.nodeid)] += report.duration
    slow = (name for name, taken in seconds.items() if taken > SLOW_SECONDS)
    LISTED.write_text("".join(f"{n}\n" for n in sorted(slow) if not n.startswith(ALWAYS_QUICK)))


def _function(node_id):
    return node_id.partition("[")[0]
