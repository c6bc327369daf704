"""Storing messages in batches, and what a transcript costs as it grows."""

import time
from pathlib import Path

from tests.benchmarks.install import installed, peak_mb, settle
from tests.benchmarks.measuring import Api, medians, report
from tests.benchmarks.sample import Sample
from tests.scripted_model import ScriptedModel

NOTHING = {"people": [], "topics": [], "decisions": [], "lessons": []}


def run():
    with ScriptedModel() as model:
        model.answer = lambda body: NOTHING
        # With no embedder, so that its work doesn't fall on whichever call comes next.
        settings = {"MINUTEBOOK_MODEL": "scripted", "OPENAI_BASE_URL": model.url}
        with installed(settings | {"MINUTEBOOK_EMBEDDINGS": "off"}) as install:
            _batches(install, install.agent("batches"))
            _growth(install)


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


def _growth(install):
    _whole_life(install, "warm-up", 100)
    small, large = (_whole_life(install, f"of-{count}", count) for count in (1000, 10_000))
    for step in small:
        unit = "MB" if "memory" in step else "s"
        report(f"{step}: 10,000 messages / 1,000", large[step], small[step], 10, unit)


def _whole_life(install, slug, count):
    api, taken = install.agent(slug), {}
    session, messages = api.post("sessions")["id"], _messages(Sample(count), count)
    path = f"sessions/{session}/messages"
    processes = [*install.processes("web"), *install.processes("qcluster")]
    for process in processes:
        Path(f"/proc/{process.pid}/clear_refs").write_text("5")  # Starts its peak afresh.
    before = sum(map(peak_mb, processes))

    def store():
        for start in range(0, count, 500):
            api.post(path, messages=messages[start : start + 500])

    def read():
        pages = (api.get(f"{path}?limit=500&cursor={start}") for start in range(0, count, 500))
        assert sum(len(page["results"]) for page in pages) == count

    def passes():
        api.post(f"sessions/{session}/end")
        settle(api)
        assert {one["state"] for one in api.get(f"sessions/{session}/passes")["results"]} == {
            "done"
        }

    for step, act in (("Storing", store), ("Reading", read), ("Both passes", passes)):
        began = time.perf_counter()
        act()
        taken[step] = time.perf_counter() - began
    # At least 1, as less than that is the allocator's noise.
    return taken | {"Added peak memory": max(1, sum(map(peak_mb, processes)) - before)}
