"""Large memories, stored directly. Import it once Django is loaded.

Embedding 100,000 passages would take ten minutes. So each is the start of one real turn and the
end of another, and its vector is the sum of the two halves' vectors. It has the tokens of both.
"""

from datetime import timedelta

import numpy as np
from django.db import transaction
from django.utils import timezone

from memory import sql
from memory.models import Embedding, Message, Note, Passage, Session, Uncompared
from memory.search import embedders
from memory.search.embedders.meaning import Meaning
from memory.store import messages, vectors, versions
from memory.text.cleaning import fingerprint
from tests.benchmarks.sample import Sample

TURNS = 25
_AT_ONCE = 1000


class Halves:
    def __init__(self, turns):
        self.speakers = [turn["speaker"] for turn in turns]
        words = [turn["content"].split() for turn in turns]
        self.starts = [" ".join(said[: len(said) // 2 + 1]) for said in words]
        self.ends = [" ".join(said[len(said) // 2 + 1 :]) or "Yes." for said in words]
        named = [f"{who}: {start}" for who, start in zip(self.speakers, self.starts, strict=True)]
        self.meanings = [embedders.read_passages(texts) for texts in (named, self.ends)]
        self.vectors = [np.array([one.vector for one in half], "f") for half in self.meanings]
        self.random = np.random.default_rng(1)

    def take(self, count):
        """Speaker and text of each, and their meanings."""
        first, second = self.random.integers(len(self.starts), size=(2, count))
        summed = self.vectors[0][first] + self.vectors[1][second]
        said = [
            (self.speakers[a], f"{self.starts[a]} {self.ends[b]}")
            for a, b in zip(first, second, strict=True)
        ]
        starts, ends = self.meanings
        units = summed / np.linalg.norm(summed, axis=1, keepdims=True)
        return said, [
            Meaning(vector, starts[a].signs + ends[b].signs)
            for vector, a, b in zip(units, first, second, strict=True)
        ]


def with_messages(agent, said, meanings):
    """In sessions of 25, spread over the last four years."""
    owned = {"company_id": agent.company_id, "agent_id": agent.id, "trust": "own"}
    now, step = timezone.now(), timedelta(days=4 * 365) / len(said)
    for start in range(0, len(said), _AT_ONCE):
        batch, sessions = [], []
        for number, (speaker, text) in enumerate(said[start : start + _AT_ONCE], start):
            if number % TURNS == 0:
                sessions.append(Session(**owned, message_count=TURNS))
            place = {"session_id": sessions[-1].id, "position": number % TURNS}
            at = now - step * (len(said) - number)
            batch.append(
                Message(**owned, **place, role="user", speaker=speaker, content=text, at=at)
            )
        with transaction.atomic():
            Session.objects.bulk_create(sessions)
            messages.add(batch)
            _embed(agent, batch, meanings[start : start + _AT_ONCE])


def with_notes(agent, said, meanings):
    sample = Sample(4)
    notes = [(f"{who}: {text} ({n})", sample.kind()) for n, (who, text) in enumerate(said)]
    for start in range(0, len(notes), _AT_ONCE):
        _add_notes(agent, notes[start : start + _AT_ONCE], meanings[start : start + _AT_ONCE])


def with_unscanned_notes(agent, notes):
    """(text, kind) notes with their real vectors, which no scan takes up until one is asked for."""
    for start in range(0, len(notes), _AT_ONCE):
        batch = notes[start : start + _AT_ONCE]
        meanings = embedders.read_passages([text for text, _ in batch])
        with transaction.atomic():
            _add_notes(agent, batch, meanings)
            Uncompared.objects.filter(agent=agent).delete()


def copy_passages(source, agents):
    """Gives each agent the source's passages and vectors. Indexes are quicker built after."""
    tables = "('memory_passage', 'memory_embedding')"
    indexes = sql.rows(
        f"""SELECT indexname, indexdef FROM pg_indexes WHERE tablename IN {tables}
            AND indexname NOT IN (SELECT conname FROM pg_constraint)"""
    )
    columns = """company_id, subject, item_type, position, heading, text, lexemes, kind, trust,
                 origin, tags, entities, at, turn, embedded_with"""
    with transaction.atomic():
        sql.rows("SET LOCAL maintenance_work_mem = '512MB'")
        # Skips the foreign keys' triggers.
        sql.rows("SET LOCAL session_replication_role = replica")
        for name, _ in indexes:
            sql.rows(f"DROP INDEX {name}")
        for number, agent in enumerate(agents, 1):
            ids = {"shift": number * 10**9, "to": agent.id, "from": source.id}
            sql.rows(
                f"""INSERT INTO memory_passage (id, agent_id, item_id, session_id, {columns})
                    SELECT id + %(shift)s, %(to)s, gen_random_uuid(),
                           md5(session_id::text || %(shift)s)::uuid, {columns}
                    FROM memory_passage WHERE agent_id = %(from)s;
                    INSERT INTO memory_embedding
                        (passage_id, agent_id, company_id, subject, model, vector)
                    SELECT passage_id + %(shift)s, %(to)s, company_id, subject, model, vector
                    FROM memory_embedding WHERE agent_id = %(from)s""",
                ids,
            )
        for _, definition in indexes:
            sql.rows(definition)


def copy_subject(agent, subject, count, *, messages):
    """Gives so many more subjects this one's notes and first messages, with their vectors."""
    theirs = "agent_id = %(agent)s AND subject = %(subject)s"
    first = f"SELECT id FROM memory_message WHERE {theirs} ORDER BY at, position LIMIT {messages}"
    indexed = f"""SELECT id FROM memory_passage
                  WHERE {theirs} AND (turn IS NULL OR item_id IN ({first}))"""
    its_own = "md5({}::text || n)::uuid".format
    shifted = "{} + n * 10000000::bigint".format
    copies = {
        Session: (theirs, {"id": its_own("id")}),
        Note: (theirs, {"id": its_own("id")}),
        Message: (f"id IN ({first})", {"id": its_own("id"), "session_id": its_own("session_id")}),
        Passage: (
            f"id IN ({indexed})",
            {"id": shifted("id"), **{name: its_own(name) for name in ("item_id", "session_id")}},
        ),
        Embedding: (f"passage_id IN ({indexed})", {n: shifted(n) for n in ("id", "passage_id")}),
    }
    with transaction.atomic():
        sql.rows("SET LOCAL session_replication_role = replica")
        for model, (wanted, changed) in copies.items():
            table, columns = model._meta.db_table, [f.column for f in model._meta.concrete_fields]
            values = [(changed | {"subject": "subject || n"}).get(one, one) for one in columns]
            sql.rows(
                f"""INSERT INTO {table} ({", ".join(columns)}) SELECT {", ".join(values)}
                    FROM generate_series(1, {count}) n,
                         (SELECT * FROM {table} WHERE {wanted} OFFSET 0) original ORDER BY n""",
                {"agent": agent.id, "subject": subject},
            )


def tidy():
    """As autovacuum would, and now, so that it doesn't run during a measurement."""
    sql.rows("VACUUM ANALYZE")
    sql.rows("CHECKPOINT")


@transaction.atomic
def _add_notes(agent, notes, meanings):
    stamp = versions.Stamp("agent", agent.id, agent.name)
    owned = {"company_id": agent.company_id, "agent_id": agent.id, "author_type": "agent"}
    fixed = {"trust": "own", "origin": "session", "importance": 0.7, "confidence": 0.4}
    batch = [
        Note(**owned, **fixed, text=text, fingerprint=fingerprint(text), kind=kind)
        for text, kind in notes
    ]
    for note in batch:
        versions.add(note, stamp)
    _embed(agent, batch, [one._replace(signs=b"") for one in meanings])


def _embed(agent, items, meanings):
    model = embedders.model_name()
    rows = Passage.objects.filter(item_id__in=[item.id for item in items])
    passage_of = dict(rows.values_list("item_id", "id"))
    given = {passage_of[item.id]: v for item, v in zip(items, meanings, strict=True)}
    vectors.add(agent.company_id, model, given)
    rows.update(embedded_with=model)
