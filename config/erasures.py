"""Keeps what was erased from coming back with a backup."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from django.conf import settings

from config.errors import SetupError
from governance.actions.oversight import erasing
from governance.models import Erased
from governance.rules.erasure import ledger
from governance.rules.erasure.ledger import Ledger
from memory.models import Company


class Applied(NamedTuple):
    erasures: int
    # Up to when the list knows of every erasure here. None if there is a company that it doesn't.
    complete_to: datetime | None


def gathered(given: Path | None = None) -> Ledger:
    """Return the home's list with the one that is given, and keep both in the home."""
    whole, in_home = Ledger(), settings.ERASURES_FILE
    for path in filter(None, (in_home if in_home and in_home.exists() else None, given)):
        try:
            whole.take_in(ledger.read(path))
        except OSError as error:
            raise SetupError(f"Can't read {path}: {error.strerror}.") from error
        except ValueError as error:
            mend = (
                " Move it away, and it is written afresh from the database."
                if path == in_home
                else ""
            )
            said = f"{path} isn't a list of erasures, or is damaged. {error}.{mend}"
            raise SetupError(said) from error
    if given and in_home:
        save(in_home, whole)
    return whole


def apply(listed: Ledger) -> Applied:
    """Do each erasure that the database doesn't know of, oldest first."""
    companies = set(Company.objects.values_list("id", flat=True))
    known = set(Erased.objects.values_list("id", flat=True))
    missed = [one for one in listed.entries.values() if one.id not in known]
    missed = [one for one in missed if one.company_id in companies]
    for entry in sorted(missed, key=lambda one: one.created_at):
        erasing.erase_again(entry)
    if not companies or companies - listed.complete_to.keys():
        return Applied(len(missed), None)
    return Applied(len(missed), min(listed.complete_to[id_] for id_ in companies))


def save(path: Path, listed: Ledger | None = None) -> None:
    """Add the database's erasures, or else these, to a list."""
    try:
        ledger.add_to(path, listed or ledger.of_database())
    except OSError as error:
        raise SetupError(f"Can't write {path}: {error.strerror}.") from error
    except ValueError as error:
        raise SetupError(f"{path} is there already, and isn't a list of erasures.") from error


def bring_in_step_with_home() -> None:
    """Finish what a killed erasure or restore left, and date the home's list."""
    if (path := settings.ERASURES_FILE) and Company.objects.exists():
        apply(gathered())
        save(path)
