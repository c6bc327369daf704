"""What a session has been given, from its receipts."""

from typing import NamedTuple
from uuid import UUID

from memory import sql
from memory.text.wording import statements
from memory.trust import MARKED


class MarkedText(NamedTuple):
    # As text, because few of these are ever needed.
    note_id: str
    text: str
    trust: str


def marked_texts(session_id: UUID) -> list[MarkedText]:
    """Words that were marked when the session got them, or have been marked since."""
    found = sql.rows(
        f"""SELECT h.id::text, coalesce(late.trust, h.trust), h.text, h.summary, h.key,
                   nullif(h.tags || h.entities, '{{}}'), nullif(h.metadata, '{{}}')
            FROM (SELECT DISTINCT item.id, item.version
                  FROM memory_receipt r, unnest(r.item_ids, r.versions) AS item (id, version)
                  WHERE r.session_id = %s) given
            CROSS JOIN LATERAL (
                SELECT id, version, trust, text, summary, key, tags, entities, metadata
                FROM memory_historicalnote h
                WHERE h.id = given.id AND h.version = given.version LIMIT 1
            ) h
            LEFT JOIN memory_latemark late
                ON late.note_id = h.id AND h.trust <> 'outside'
                   AND h.version BETWEEN late.first_version AND late.last_version
            WHERE h.trust IN {MARKED} OR late.id IS NOT NULL""",
        [session_id],
    )
    return [
        MarkedText(note_id, text, trust)
        for note_id, trust, *fields in found
        for text in statements(*fields)
    ]
