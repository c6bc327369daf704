"""Fills a home for `against`. It runs in either commit's tree, on that commit's own `filling`."""

import sys
from pathlib import Path

import django

SIZES = (600, 20_000)

if __name__ == "__main__":
    django.setup()
    from memory.models import Agent
    from tests.benchmarks import filling, locomo

    halves = filling.Halves([turn for one in locomo.read(Path(sys.argv[1])) for turn in one.turns])
    for size in SIZES:
        filling.with_messages(Agent.objects.get(slug=f"messages-{size}"), *halves.take(size))
        filling.with_notes(Agent.objects.get(slug=f"notes-{size}"), *halves.take(size))
    filling.tidy()
