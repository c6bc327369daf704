"""Storing messages in batches, and what a transcript costs as it grows."""

import statistics
import time
from pathlib import Path

from tests.benchmarks.install import installed, peak_mb, settle
from tests.benchmarks.measuring import Api, medians, report
from tests.benchmarks.sample import Sample
from tests.scripted_model import ScriptedModel

NOTHING = {"people": [], "topics": [], "decisions": [], "lessons": []}
SMALL, LARGE = 1000, 10_000
SIZES = f"{LARGE:,} messages / {SMALL:,}"
ROUNDS = 15


def run():
    with ScriptedModel() as model:
        model.answer = lambda body: NOTHING
        # With no embedder, so that its work doesn't fall on whichever call comes next.
        settings = {"MINUTEBOOK_MODEL": "scripted", "OPENAI_BASE_URL": model.url}
        with installed(settings | {"MINUTEBOOK_EMBEDDINGS": "off"}) as install:
            _batches(install, install.agent("batches"))
            _passes_and_memory(install)
            _storing_and_reading(install)


def _messages(sample, count):
    return [
        {"role": ("user", "assistant")[number % 2], "content": f"{sample.text()} {sample.text()}"}
        for number in range(count)
    ]


def _batches(install, api):
    sample, session = Sample(5), api.post("sessions", extract=False)["id"]
    working, path = Api(install.server.url, api.key, session), f"sessions/{session}/messages"
    batches = iter([_messages(sample, 500) for _ in range(45)])
    taken = medians(
        40,
        batch=lambda: api.post(path, messages=next(batches)),
        # The first call after a batch pays for its garbage.
        between=lambda: api.get("me"),
        message=lambda: api.post(path, messages=_messages(sample, 1)),
        note=lambda: working.post("notes", text=_messages(sample, 1)[0]["content"]),
    )
    for single in ("message", "note"):
        what = f"One {single} saved alone / a message in a batch of 500"
        report(what, taken[single], taken["batch"] / 500, 10, at_least=True)


def _storing_and_reading(install):
    """The sizes take turns, the smaller first, so that the larger never has the emptier tables."""
    rounds = {SMALL: [], LARGE: []}
    for turn in range(ROUNDS):
        for count, taken in rounds.items():
            api, messages = install.agent(f"turn-{turn}-{count}"), _messages(Sample(turn), count)
            # With no passes, so that their work doesn't fall on a later round.
            session = api.post("sessions", extract=False)["id"]
            taken.append(_store_and_read(api, session, messages))
    for step in ("Storing", "Reading"):
        small, large = ([one[step] for one in taken] for taken in rounds.values())
        report(f"{step}: {SIZES}", statistics.median(large), statistics.median(small), 10.5, "s")
        ratios = sorted(slow / quick for quick, slow in zip(small, large, strict=True))
        print(f"    Medians of {ROUNDS} rounds, which gave {ratios[0]:.1f} to {ratios[-1]:.1f}")


def _store_and_read(api, session, messages):
    path, starts = f"sessions/{session}/messages", range(0, len(messages), 500)
    began = time.perf_counter()
    for start in starts:
        api.post(path, messages=messages[start : start + 500])
    stored = time.perf_counter()
    pages = (api.get(f"{path}?limit=500&cursor={start}") for start in starts)
    assert sum(len(page["results"]) for page in pages) == len(messages)
    return {"Storing": stored - began, "Reading": time.perf_counter() - stored}


def _passes_and_memory(install):
    """Once each: the passes take a minute, and a repeat would reuse the memory already taken."""
    _whole_life(install, "warm-up", 100)
    small, large = (_whole_life(install, f"of-{count}", count) for count in (SMALL, LARGE))
    for step in small:
        unit = "MB" if "memory" in step else "s"
        report(f"{step}, once: {SIZES}", large[step], small[step], 10.5, unit)


def _whole_life(install, slug, count):
    api = install.agent(slug)
    session, messages = api.post("sessions")["id"], _messages(Sample(count), count)
    processes = [*install.processes("web"), *install.processes("qcluster")]
    for process in processes:
        Path(f"/proc/{process.pid}/clear_refs").write_text("5")  # Starts its peak afresh.
    before = sum(map(peak_mb, processes))
    _store_and_read(api, session, messages)
    began = time.perf_counter()
    api.post(f"sessions/{session}/end")
    settle(api)
    assert {one["state"] for one in api.get(f"sessions/{session}/passes")["results"]} == {"done"}
    return {
        "Both passes": time.perf_counter() - began,
        # At least 1, as less than that is the allocator's noise.
        "Added peak memory": max(1, sum(map(peak_mb, processes)) - before),
    }
