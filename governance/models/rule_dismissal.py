from django.db import models

from memory.models import Company, Note
from memory.models.base import Authored, Record


class RuleDismissal(Record, Authored):
    """Keeps a rule off the list to check, until its words differ from those of `version`.

    It is apart from the note, so that dismissing makes no version. It holds none of the words.
    """

    company = models.ForeignKey(Company, models.PROTECT, related_name="+")
    note = models.OneToOneField(Note, models.CASCADE, related_name="+")
    version = models.PositiveIntegerField()
