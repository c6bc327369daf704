"""Drops the links that audits made to words which their notes no longer have."""

from django.db import migrations

DROP_OUTDATED = """
DELETE FROM memory_link link
WHERE from_type = 'source' AND kind IN ('supports', 'contradicts') AND NOT (
    SELECT bool_or(judged.fingerprint = note.fingerprint)
    FROM governance_auditfinding finding
    JOIN governance_sourceaudit audit ON audit.id = finding.audit_id
    JOIN memory_note note ON note.id = finding.note_id
    JOIN memory_historicalnote judged ON (judged.id, judged.version) = (note.id, note_version)
    WHERE (audit.source_id, note.id, finding.kind) = (link.from_id, link.to_id, link.kind)
)
"""


class Migration(migrations.Migration):
    dependencies = [("governance", "0018_kept_answers")]

    operations = [migrations.RunSQL(DROP_OUTDATED, migrations.RunSQL.noop)]
