"""Names and slugs for the agents and projects that people add on a page.

Pages show only names, so two alike can't be told apart there. Programs and imports go by slugs,
and may still repeat a name.
"""

from itertools import count
from typing import Any

from django.db.models import QuerySet
from django.utils.text import slugify

from governance.errors import Conflict
from governance.lib import validation
from memory.text.characters import normalize
from memory.text.hidden import without_hidden

# With room for a number after it.
_STEM_LENGTH = 58


def free_slug(others: QuerySet[Any], name: str) -> str:
    """Return an unused slug for the name. One with no Latin letters gives `agent`, `agent-2`..."""
    stem = slugify(name)[:_STEM_LENGTH].rstrip("-_") or str(others.model._meta.model_name)
    taken = set(others.values_list("slug", flat=True))
    numbered = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(slug for slug in numbered if slug not in taken)


def require_free_name(others: QuerySet[Any], name: str) -> None:
    wanted = _as_read(validation.name(name))
    for taken in others.values_list("name", flat=True):
        if _as_read(taken) == wanted:
            raise Conflict(
                f"Another {others.model._meta.model_name} is called “{taken}”. "
                "Choose a name that tells them apart.",
                field="name",
                code="duplicate",
            )


def _as_read(name: str) -> str:
    return normalize("NFC", without_hidden(name)).casefold()
