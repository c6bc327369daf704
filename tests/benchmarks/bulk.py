"""Fills a company with rows directly, as the API would take hours to. Run by `manage.py shell`."""

from datetime import timedelta

from django.utils import timezone

from governance.models import Proposal
from memory import sql
from memory.models import Agent, Note
from memory.text.cleaning import fingerprint
from tests.benchmarks.sample import Sample


def fill(*, notes, proposals, events):
    agent, sample, now = Agent.objects.get(), Sample(3), timezone.now()
    owned = {"company": agent.company, "agent": agent, "author_type": "agent", "author_name": "a"}

    def note(number):
        text, at = f"{sample.text()} ({number})", now - timedelta(minutes=number)
        return Note(
            text=text,
            fingerprint=fingerprint(text),
            kind=sample.kind(),
            trust=sample.random.choice(["own", "own", "unchecked", "outside"]),
            importance=0.7,
            confidence=0.4,
            created_at=at,
            updated_at=at,
            **owned,
            origin="session",
            change="created",
        )

    def proposal(number):
        text, at = sample.text(), now - timedelta(minutes=number)
        # The oldest is a lesson, so the open item is compared with the agent's whole memory.
        is_lesson = number % 2 == 0
        return Proposal(
            type="lesson" if is_lesson else "note",
            kind="lesson" if is_lesson else "fact",
            priority=0 if is_lesson else 1,
            text=text,
            fingerprint=fingerprint(text),
            trust="unchecked",
            created_at=at,
            group_at=at,
            **owned,
        )

    for start in range(0, notes, 5000):
        Note.objects.bulk_create(map(note, range(start, min(notes, start + 5000))))
    Proposal.objects.bulk_create(map(proposal, range(proposals)))
    sql.rows(
        """INSERT INTO memory_passage (company_id, agent_id, subject, item_type, item_id, position,
               text, lexemes, kind, trust, origin, tags, entities, at, embedded_with)
           SELECT company_id, agent_id, '', 'note', id, 0, text, to_tsvector('english', text),
                  kind, trust, origin, tags, entities, created_at, '' FROM memory_note"""
    )
    sql.rows(
        """INSERT INTO governance_auditevent (id, created_at, company_id, action, actor_type,
               actor_id, actor_name, key_prefix, channel, target_type, target_id, details)
           SELECT gen_random_uuid(), now() - n * interval '1 second', %s,
                  (ARRAY['note.created', 'note.edited', 'session.opened'])[1 + mod(n, 3)],
                  'agent', %s, 'a', '', 'api', 'note', gen_random_uuid(), '{"version": 1}'
           FROM generate_series(1, %s) n""",
        [agent.company_id, agent.id, events],
    )
    # As autovacuum would have, long before a real company got this far.
    sql.rows("VACUUM ANALYZE")
