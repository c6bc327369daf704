"""A lesson that was drafted from an agent's own words needs the tick."""

import django.contrib.postgres.fields
from django.db import migrations, models

# From a transcript, or by a model that may have been shown the agent's own lessons.
WARN_WAITING_DRAFTS = """
    UPDATE governance_proposal p
    SET warnings = array_append(warnings, 'agents_words'), version = version + 1,
        trust = CASE trust WHEN 'outside' THEN trust ELSE 'unchecked' END
    WHERE type = 'lesson' AND status IN ('pending', 'withdrawn') AND (
        feedback_ids = '{}' OR NOT drafted_without_model AND EXISTS (
            SELECT FROM memory_historicalnote n
            WHERE n.agent_id = p.agent_id AND n.kind = 'lesson' AND n.trust = 'own'
              AND n.updated_at <= p.created_at))"""


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0010_rule_dismissals"),
    ]

    operations = [
        migrations.AlterField(
            model_name="proposal",
            name="warnings",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(
                    choices=[
                        ("outside_task", "The task began outside the company."),
                        (
                            "outside_session",
                            "The agent had read outside or unchecked words during this work.",
                        ),
                        (
                            "outside_source",
                            "It comes from a source, whose words may be a stranger's.",
                        ),
                        ("portal_author", "Someone using the Portal gave feedback behind it."),
                        (
                            "agent_or_app_author",
                            "An agent or a connected app gave feedback behind it, not a person.",
                        ),
                        (
                            "agents_words",
                            "It was drafted from the agent's own words, such as its transcript.",
                        ),
                        ("repeats_feedback", "It repeats the feedback's own words."),
                        ("repeats_marked", "It repeats words from memory that nobody has checked."),
                        (
                            "screened",
                            "It reads like an attempt to steer an agent, or hides characters.",
                        ),
                    ],
                    max_length=30,
                ),
                default=list,
                size=None,
            ),
        ),
        migrations.RunSQL(WARN_WAITING_DRAFTS, migrations.RunSQL.noop),
    ]
