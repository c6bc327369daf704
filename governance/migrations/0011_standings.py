"""A lesson that was drafted from an agent's own words needs the tick."""

import django.contrib.postgres.fields
from django.db import migrations, models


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
    ]
