from django.db import models

from memory.models import Company
from memory.models.base import Record


class Erased(Record):
    """One erasure, kept so that restoring an older backup can't undo it.

    `changes` names rows by their random ids, and words by their positions. It holds none of the
    words, and nothing that a subject's id can be worked out from.
    """

    company = models.ForeignKey(Company, models.PROTECT, related_name="+")
    changes = models.JSONField()
