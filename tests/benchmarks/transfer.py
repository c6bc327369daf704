"""Importing and exporting through the real commands, at one size and at a tenth of it."""

import csv
import os
import subprocess
import tempfile
import time
from pathlib import Path

from tests.benchmarks.measuring import report
from tests.benchmarks.sample import Sample
from tests.running import running, temporary_home

_COUNT = "from memory.models import Note; print(Note.objects.count())"


def run(given):
    notes = given.notes or 100_000
    small, large = _steps(notes // 10), _steps(notes)
    sizes = f"{notes:,} / {notes // 10:,}"
    for step in small:
        report(f"{step}, time: {sizes}", large[step][0], small[step][0], 12, "s")
        report(f"{step}, peak memory: {sizes}", large[step][1], small[step][1], 2, "MB")


def _steps(count):
    """Seconds and megabytes for each. `up` runs, so that no command pays to start the database."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        temporary_home() as home,
        running(home=home),
    ):
        table, folder, zipped, archive = (
            str(Path(scratch, name)) for name in ("notes.csv", "out", "out.zip", "out.json")
        )
        write_table(table, count)
        for company in ("from-csv", "from-markdown", "from-archive"):
            home.manage("add_company", company)
        # An agent's, because a company's own memory has a limit.
        home.manage("add_agent", "bench", "--company=from-csv")
        export = ("export_memory", "--company=from-csv")
        commands = {
            "Import CSV": ("import_memory", table, "--company=from-csv", "--agent=bench"),
            "Export Markdown": (*export, folder),
            "Export zipped Markdown": (*export, zipped),
            "Export archive": (*export, archive, "--format=archive"),
            "Import Markdown": ("import_memory", folder, "--company=from-markdown"),
            "Import archive": ("import_memory", archive, "--company=from-archive"),
        }
        taken = {step: _measured(home, command) for step, command in commands.items()}
        stored = home.manage("shell", "--verbosity=0", "-c", _COUNT).stdout
        assert int(stored) == 3 * count, stored
        return taken


def write_table(path, count):
    sample = Sample(7)
    with Path(path).open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["text", "kind", "tags"])
        table.writerows([f"{sample.text()} ({n})", sample.kind(), "bench"] for n in range(count))


def _measured(home, command):
    with tempfile.TemporaryFile("w+") as log:
        began = time.perf_counter()
        child = home.start(*command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - began
        child.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        assert child.returncode == 0, log.read()[-2000:]
    # In kilobytes, on Linux.
    return seconds, usage.ru_maxrss / 1024
