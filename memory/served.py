"""What a session has been given, from its receipts."""

from typing import NamedTuple
from uuid import UUID

from memory import sql
from memory.trust import MARKED


class MarkedText(NamedTuple):
    note_id: UUID
    text: str
    summary: str
    trust: str


def marked_texts(session_id: UUID) -> list[MarkedText]:
    """Words that were marked when the session got them, or have been marked since."""
    found = sql.rows(
        f"""SELECT DISTINCT later.id, later.text, later.summary, later.trust
            FROM (SELECT DISTINCT item.id, item.version
                  FROM memory_receipt r, unnest(r.item_ids, r.versions) AS item (id, version)
                  WHERE r.session_id = %s) given,
            LATERAL (SELECT h.id, h.text, h.summary, h.trust, h.fingerprint,
                            first_value(h.fingerprint) OVER (ORDER BY h.version) AS as_given
                     FROM memory_historicalnote h
                     WHERE h.id = given.id AND h.version >= given.version) later
            WHERE later.fingerprint = later.as_given AND later.trust IN {MARKED}""",
        [session_id],
    )
    return [MarkedText(*row) for row in found]
