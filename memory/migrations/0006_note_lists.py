from django.db import migrations, models

# As in `memory.context.notes`, whose lists these serve.
STANDING = """(
    ln(greatest(importance * confidence, 1e-9)
       * CASE WHEN kind IN ('anti_pattern', 'constraint') THEN 2 ELSE 1 END)
    + date_part('epoch', updated_at - '2000-01-01 00:00+00'::timestamptz) / 5184000)"""
LISTS = {
    "note_recent": ("updated_at", "kind <> 'episodic'"),
    "note_recent_summary": ("updated_at", "kind = 'episodic'"),
    "note_best": (STANDING, "kind <> 'episodic'"),
    "note_best_lesson": (STANDING, "kind IN ('lesson', 'correction')"),
}


class Migration(migrations.Migration):
    dependencies = [("memory", "0005_search_indexes")]

    operations = [
        migrations.RemoveIndex("note", "note_census"),
        migrations.AddIndex(
            "note",
            models.Index(
                fields=["company", "agent", "kind", "trust"],
                include=["expires_at", "project", "subject"],
                condition=models.Q(status="active"),
                name="note_census",
            ),
        ),
        *(
            migrations.RunSQL(
                f"""CREATE INDEX {name} ON memory_note
                    (company_id, agent_id, subject, {order} DESC, id)
                    WHERE status = 'active' AND {condition}""",
                f"DROP INDEX {name}",
            )
            for name, (order, condition) in LISTS.items()
        ),
    ]
