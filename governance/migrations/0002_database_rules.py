from django.db import migrations

APPEND_ONLY = """
CREATE FUNCTION refuse_audit_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'The audit log is append-only.' USING ERRCODE = 'integrity_constraint_violation';
END $$;
CREATE TRIGGER audit_append_only BEFORE UPDATE OR DELETE ON governance_auditevent
    FOR EACH ROW EXECUTE FUNCTION refuse_audit_change();
CREATE TRIGGER audit_no_truncate BEFORE TRUNCATE ON governance_auditevent
    EXECUTE FUNCTION refuse_audit_change();
"""

# The table that `createcachetable` would make, so that `migrate` is the only step.
CACHE = """
CREATE TABLE IF NOT EXISTS governance_cache (
    cache_key varchar(255) PRIMARY KEY,
    value text NOT NULL,
    expires timestamp with time zone NOT NULL
)
"""


class Migration(migrations.Migration):
    dependencies = [("governance", "0001_initial")]

    operations = [
        migrations.RunSQL([APPEND_ONLY], "DROP FUNCTION refuse_audit_change CASCADE"),
        migrations.RunSQL(
            "ALTER TABLE governance_keyuse SET UNLOGGED", "ALTER TABLE governance_keyuse SET LOGGED"
        ),
        migrations.RunSQL(CACHE, "DROP TABLE governance_cache"),
    ]
