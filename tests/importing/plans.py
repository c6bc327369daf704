"""A customer whose plan changes over time, for tests of dates in exports and imports."""

from memory import integrity
from tests.cast import ok
from tests.importing.exports import export
from tests.importing.imports import (
    report,
)

JANUARY, MARCH, JUNE = "2025-01-10", "2025-03-15", "2025-06-03"
TRIAL, BASIC, PRO = (f"Mei is on the {plan} plan." for plan in ("Trial", "Basic", "Pro"))


def held(cast, *times):
    """What the agent is given at each time, and then now."""
    assert not integrity.out_of_index()
    asked = [*({"as_of": when} for when in times), {}]
    found = [ok(cast.support.get("notes", **one))["results"] for one in asked]
    return [" ".join(sorted(note["text"] for note in notes)) for notes in found]


def remarks(cast, run):
    return " ".join(line["remark"] or "" for line in report(cast, run))


def exported(acme, tmp_path):
    """Return an export in which Basic held from January, and Pro from June."""
    acme.support.save(BASIC, key="plan", valid_from=JANUARY)
    acme.support.save(PRO, key="plan", valid_from=JUNE)
    export(acme, tmp_path / "out")
    return tmp_path / "out"
