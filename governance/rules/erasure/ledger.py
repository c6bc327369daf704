"""The list of erasures as a file, which outlasts the database that it came from."""

import fcntl
import json
import os
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from governance.errors import Conflict
from governance.models import Erased
from governance.rules.erasure.changes import Changes
from governance.rules.erasure.places import PLACES
from memory.models import Company

FORMAT_VERSION = 1


@dataclass
class Ledger:
    entries: dict[UUID, Erased] = field(default_factory=dict)
    # For each company, the time up to which no erasure is missing.
    complete_to: dict[UUID, datetime] = field(default_factory=dict)

    def take_in(self, other: "Ledger") -> None:
        self.entries |= other.entries
        for company_id, time in other.complete_to.items():
            self.complete_to[company_id] = max(time, self.complete_to.get(company_id, time))


def of_database() -> Ledger:
    now = timezone.now()
    companies = Company.objects.values_list("id", flat=True)
    return Ledger(Erased.objects.in_bulk(), dict.fromkeys(companies, now))


def keep_in_home(entry: Erased) -> None:
    """Add an erasure to the list beside an embedded database."""
    if path := settings.ERASURES_FILE:
        try:
            add_to(path, Ledger({entry.id: entry}, {entry.company_id: entry.created_at}))
        except (OSError, ValueError) as error:
            raise Conflict(
                f"Nothing was erased, because {path.name} in the server's home is damaged or can't "
                "be written. Ask whoever runs the server to mend it, or to move it away."
            ) from error


def read(path: Path) -> Ledger:
    """Raises ValueError if it isn't such a list."""
    try:
        kept = json.loads(path.read_bytes())
        if kept["minutebook_erasures"] > FORMAT_VERSION:
            raise ValueError("It is from a newer Minutebook")
        entries = [_entry(one) for one in kept["erasures"]]
        times = {UUID(id_): datetime.fromisoformat(at) for id_, at in kept["complete_to"].items()}
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError("A part of it is missing") from error
    return Ledger({entry.id: entry for entry in entries}, times)


def add_to(path: Path, ledger: Ledger) -> None:
    """Write the file afresh with what it had and these. It changes whole or not at all."""
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        whole = read(path) if path.exists() else Ledger()
        whole.take_in(ledger)
        draft = path.with_name(f".{path.name}.draft")
        draft.touch(mode=0o600)
        with draft.open("w") as file:
            json.dump(_as_json(whole), file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        os.close(folder)


def _entry(kept: dict[str, Any]) -> Erased:
    for cut in Changes.from_json(kept["changes"]).cuts:
        if cut.column not in PLACES[cut.place].columns:
            raise ValueError("It names a column that holds no words")
    return Erased(
        id=UUID(kept["id"]),
        company_id=UUID(kept["company"]),
        created_at=datetime.fromisoformat(kept["at"]),
        changes=kept["changes"],
    )


def _as_json(ledger: Ledger) -> dict[str, Any]:
    return {
        "minutebook_erasures": FORMAT_VERSION,
        "complete_to": {str(id_): at.isoformat() for id_, at in ledger.complete_to.items()},
        "erasures": [
            {
                "id": str(entry.id),
                "company": str(entry.company_id),
                "at": entry.created_at.isoformat(),
                "changes": entry.changes,
            }
            for entry in ledger.entries.values()
        ],
    }
