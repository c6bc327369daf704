from django.db import models

from memory.models import Company, Project, Source
from memory.models.base import Authored, Record


class SignalKind(models.TextChoices):
    ANOMALY = "anomaly"
    FORECAST_BREACH = "forecast_breach", "Forecast breach"
    KNOWLEDGE_DRIFT = "knowledge_drift", "Knowledge drift"


class Signal(Record, Authored):
    """Word that something in a project has moved. Only people read it."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=20, choices=SignalKind)
    description = models.TextField(blank=True)
    # That of the session that sent it, so that erasing the subject finds it.
    subject = models.CharField(max_length=200, blank=True)
    # For drift, the source whose audit raised it.
    source = models.ForeignKey(Source, models.CASCADE, null=True, related_name="signals")
    settled_at = models.DateTimeField(null=True)
    settled_by_name = models.CharField(max_length=254, blank=True)

    class Meta:
        indexes = (models.Index(fields=["company", "-created_at", "-id"], name="signal_newest"),)
