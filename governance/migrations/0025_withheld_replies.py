"""Withholds the replies of sessions that had read what a standing withdrawal took out."""

from django.db import migrations

WITHHOLD = """
WITH standing AS (
    SELECT item.* FROM governance_batchitem item JOIN governance_batch b ON b.id = item.batch_id
    WHERE b.put_back_at IS NULL
), gone AS (
    SELECT batch_id, item_id FROM standing
    UNION SELECT batch_id, m.id FROM standing JOIN memory_message m ON m.session_id = item_id
)
INSERT INTO memory_withheldreplies (session_id, since, batch_id)
SELECT r.session_id, min(r.created_at), b.id
FROM memory_receipt r CROSS JOIN unnest(r.item_ids) given
JOIN gone ON gone.item_id = given JOIN governance_batch b ON b.id = gone.batch_id
WHERE r.session_id IS NOT NULL AND r.created_at <= b.created_at
GROUP BY r.session_id, b.id"""
KEPT = """
INSERT INTO memory_keptwording (note_id, other_id, profile_id, fingerprints)
SELECT o.note_id, o.other_id, o.profile_id, n.fingerprint || coalesce(m.fingerprint, o.rule)
FROM memory_overlap o JOIN memory_note n ON n.id = o.note_id
LEFT JOIN memory_note m ON m.id = o.other_id WHERE o.kept"""


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0024_local_audits"),
        ("memory", "0023_withheld_replies_and_kept_wordings"),
    ]

    operations = [migrations.RunSQL([WITHHOLD, KEPT], migrations.RunSQL.noop)]
