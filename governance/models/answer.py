from datetime import timedelta

from django.db import models

from governance.models.membership import Membership
from memory.models import Company
from memory.models.base import Record


class KeptAnswer(Record):
    """What the Ask page answered one person, so that they can come back to it.

    Its words can't be traced to items, so any erasure deletes all of its company's.
    """

    KEPT = timedelta(hours=1)

    company = models.ForeignKey(Company, models.PROTECT, related_name="+")
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    question = models.TextField()
    text = models.TextField(blank=True)
    notice = models.TextField(blank=True)
    # Each hit's ids and score, and none of its words. The cited ones come first, in their order.
    hits = models.JSONField()
    cited = models.PositiveSmallIntegerField()
