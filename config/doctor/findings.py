from enum import StrEnum
from typing import NamedTuple


class Level(StrEnum):
    OK = "ok"
    # It may be what the operator means, so it doesn't fail the command.
    WARNING = "warning"
    PROBLEM = "PROBLEM"


class Finding(NamedTuple):
    level: Level
    says: str
    mend: str = ""


def ok(says: str) -> Finding:
    return Finding(Level.OK, says)


def warning(says: str, mend: str) -> Finding:
    return Finding(Level.WARNING, says, mend)


def problem(says: str, mend: str) -> Finding:
    return Finding(Level.PROBLEM, says, mend)
