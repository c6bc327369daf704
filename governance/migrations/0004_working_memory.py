import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0003_repeated_ids"),
        ("memory", "0003_working_memory"),
    ]

    operations = [
        migrations.CreateModel(
            name="SessionPass",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("extraction", "People, topics and decisions"),
                            ("session_lessons", "Lessons"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("queued", "Waiting for a worker, or under way"),
                            ("done", "Done"),
                            ("no_model", "Not run: no model is set"),
                            (
                                "daily_limit",
                                "Stopped: the agent has had its lesson drafts for the day",
                            ),
                            ("withdrawn", "Not run: the session was withdrawn"),
                            ("over_budget", "Stopped: the model budget is spent"),
                            ("failed", "Failed"),
                        ],
                        max_length=12,
                    ),
                ),
                ("position", models.PositiveIntegerField(default=0)),
                ("offset", models.PositiveIntegerField(default=0)),
                ("until", models.PositiveIntegerField(default=0)),
                ("parts", models.PositiveIntegerField(default=0)),
                (
                    "company",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="memory.company",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="governance.job",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="passes",
                        to="memory.session",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("session", "kind"), name="pass_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Finding",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "fate",
                    models.CharField(
                        choices=[
                            ("saved", "Saved"),
                            ("drafted", "Sent for review"),
                            ("duplicate", "Dropped: memory already had it"),
                            (
                                "uncited",
                                "Rejected: the words that it cited aren't in the transcript",
                            ),
                            ("refused", "Rejected: it broke a rule for what may be saved"),
                            ("daily_limit", "Dropped: the agent had had its drafts for the day"),
                        ],
                        max_length=12,
                    ),
                ),
                ("item_type", models.CharField(blank=True, max_length=20)),
                ("item_id", models.UUIDField(null=True)),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="memory.agent",
                    ),
                ),
                (
                    "company",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="memory.company",
                    ),
                ),
                (
                    "session_pass",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="findings",
                        to="governance.sessionpass",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["agent", "created_at"], name="finding_of_agent")],
            },
        ),
        migrations.AddField(
            model_name="feedback",
            name="task",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="feedback",
                to="memory.task",
            ),
        ),
        migrations.AddField(
            model_name="proposal",
            name="appends",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="proposal",
            name="assignee",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="memory.agent",
            ),
        ),
        migrations.AddField(
            model_name="proposal",
            name="document",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="patches",
                to="memory.document",
            ),
        ),
        migrations.AddField(
            model_name="proposal",
            name="document_version",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="proposal",
            name="done_when",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="proposal",
            name="handed_over",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="handovers",
                to="memory.task",
            ),
        ),
        migrations.AddField(
            model_name="proposal",
            name="message_id",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="proposal",
            name="path",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="proposal",
            name="quote",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="proposal",
            name="replaces",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="proposal",
            name="task",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="approvals",
                to="memory.task",
            ),
        ),
        migrations.AddField(
            model_name="proposal",
            name="task_priority",
            field=models.CharField(
                blank=True,
                choices=[
                    ("low", "Low"),
                    ("medium", "Medium"),
                    ("high", "High"),
                    ("critical", "Critical"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("draft_lesson", "Drafting a lesson"),
                    ("extraction", "Extracting from a session"),
                    ("session_lessons", "Looking for lessons in a session"),
                    ("embed", "Preparing search by meaning"),
                    ("gather_notifications", "Gathering notifications"),
                    ("deliver", "Sending a notification"),
                ],
                max_length=30,
            ),
        ),
        migrations.AlterField(
            model_name="proposal",
            name="kind",
            field=models.CharField(
                blank=True,
                choices=[
                    ("anti_pattern", "Anti-pattern"),
                    ("constraint", "Constraint"),
                    ("correction", "Correction"),
                    ("preference", "Preference"),
                    ("lesson", "Lesson"),
                    ("fact", "Fact"),
                    ("skill", "Skill"),
                    ("contact", "Contact"),
                    ("observation", "Observation"),
                    ("episodic", "Session summary"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="proposal",
            name="type",
            field=models.CharField(
                choices=[
                    ("note", "Company note"),
                    ("lesson", "Lesson"),
                    ("change", "Change"),
                    ("task", "Task"),
                ],
                max_length=10,
            ),
        ),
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
                        ("portal_author", "Someone using the Portal gave feedback behind it."),
                        (
                            "agent_or_app_author",
                            "An agent or a connected app gave feedback behind it, not a person.",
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
