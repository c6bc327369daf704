"""Searching, and filling a memory faster than the API would."""

from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from memory.models import Note
from memory.store import passages
from memory.text.cleaning import fingerprint
from tests.cast import ok


def search(api, query, **options):
    return ok(api.post("search", query=query, **options))


def hits(api, query, **options):
    return search(api, query, explain=True, **options)["results"]


def stock(cast, texts, *, agent="support", newest=None, gap=timedelta(minutes=1), **fields):
    """An agent's own notes, each older than the one before it."""
    newest = newest or timezone.now()
    shared = {"company": cast.company, "agent": cast.agents[agent], "trust": "own"}
    shared |= {"author_type": "agent", "author_name": agent, "origin": "session"}
    shared |= {"change": "created", "importance": 0.7, "confidence": 0.7}
    notes = [
        Note(
            # Search samples by id, so random ones would make each run differ.
            id=UUID(fingerprint(f"{agent} {text}")[:32]),
            text=text,
            fingerprint=fingerprint(text),
            created_at=newest - age * gap,
            updated_at=newest - age * gap,
            **shared | fields,
        )
        for age, text in enumerate(texts)
    ]
    passages.add(*Note.objects.bulk_create(notes))
    return [{"id": str(note.id), "text": note.text} for note in notes]
