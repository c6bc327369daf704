from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("memory", "0003_working_memory")]

    # Late reports and withdrawals look for what one session wrote, and receipts for one version.
    operations = [
        migrations.RunSQL(
            f"""CREATE INDEX {name}_version_of_session ON memory_historical{name} (session_id)
                WHERE session_id IS NOT NULL;
                CREATE INDEX {name}_version ON memory_historical{name} (id, version)""",
            f"DROP INDEX {name}_version_of_session, {name}_version",
        )
        for name in ("document", "task")
    ]
