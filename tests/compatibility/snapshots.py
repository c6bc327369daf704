"""The committed record of what callers have been promised."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer

from tests.compatibility import names, openapi
from tests.running import ROOT


@dataclass(frozen=True)
class Snapshot:
    path: Path
    current: Callable
    breaks: Callable
    # How many levels get a line for each key, so that a diff shows which entry changed.
    levels: int

    def compare(self):
        """What would break, and the text that the file should have."""
        now = self.current()
        broken = list(self.breaks(json.loads(self.path.read_text()), now))
        return broken, _written(now, self.levels) + "\n"


def _schema():
    return json.loads(OpenApiJsonRenderer().render(SchemaGenerator().get_schema(public=True)))


def _written(value, levels):
    if not (levels and isinstance(value, dict)):
        return json.dumps(value, sort_keys=True, separators=(",", ":"))
    entries = [f"{json.dumps(name)}:{_written(value[name], levels - 1)}" for name in sorted(value)]
    return "{\n" + ",\n".join(entries) + "}"


API = Snapshot(ROOT / "docs/openapi.json", _schema, openapi.breaks, levels=3)
NAMES = Snapshot(Path(__file__).with_name("names.json"), names.current, names.breaks, levels=1)


def rewrite(snapshots=(API, NAMES)):
    """Returns what would break, in which case nothing is written."""
    compared = [snapshot.compare() for snapshot in snapshots]
    if not (broken := [change for changes, _ in compared for change in changes]):
        for snapshot, (_, text) in zip(snapshots, compared, strict=True):
            snapshot.path.write_text(text)
    return broken
