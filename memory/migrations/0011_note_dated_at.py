from django.db import migrations, models

# As in `memory.context.notes`, whose lists these serve.
STANDING = """(
    ln(greatest(importance * confidence, 1e-9)
       * CASE WHEN kind IN ('anti_pattern', 'constraint') THEN 2 ELSE 1 END)
    + date_part('epoch', {time} - '2000-01-01 00:00+00'::timestamptz) / 5184000)"""
LISTS = {
    "note_recent": ("({time})", "kind <> 'episodic'"),
    "note_recent_summary": ("({time})", "kind = 'episodic'"),
    "note_best": (STANDING, "kind <> 'episodic'"),
    "note_best_lesson": (STANDING, "kind IN ('lesson', 'correction')"),
}


def rebuilt(time: str) -> list[str]:
    return [
        f"""DROP INDEX {name};
            CREATE INDEX {name} ON memory_note
            (company_id, agent_id, subject, {order.format(time=time)} DESC, id)
            WHERE status = 'active' AND {condition}"""
        for name, (order, condition) in LISTS.items()
    ]


class Migration(migrations.Migration):
    dependencies = [("memory", "0010_standings")]

    operations = [
        migrations.AddField("note", "dated_at", models.DateTimeField(null=True, blank=True)),
        migrations.AddField(
            "historicalnote", "dated_at", models.DateTimeField(null=True, blank=True)
        ),
        migrations.RunSQL(rebuilt("coalesce(dated_at, updated_at)"), rebuilt("updated_at")),
    ]
