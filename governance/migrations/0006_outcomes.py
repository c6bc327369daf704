import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0005_sources"),
        ("memory", "0009_outcomes"),
    ]

    operations = [
        migrations.AlterField(
            model_name="destination",
            name="topics",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(
                    choices=[
                        ("proposed_memory", "Proposed company memory"),
                        ("proposed_lessons", "Proposed lessons"),
                        ("recommended_actions", "Recommended actions"),
                        ("needs_attention", "Needs attention"),
                    ],
                    max_length=20,
                ),
                size=None,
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
                    ("distil", "Distilling a source"),
                    ("audit", "Auditing a source"),
                    ("draft_profile", "Drafting a profile"),
                    ("import", "Importing"),
                    ("reflect", "Reflecting on outcomes"),
                    ("embed", "Preparing search by meaning"),
                    ("gather_notifications", "Gathering notifications"),
                    ("deliver", "Sending a notification"),
                ],
                max_length=30,
            ),
        ),
        migrations.AlterField(
            model_name="notification",
            name="topic",
            field=models.CharField(
                choices=[
                    ("proposed_memory", "Proposed company memory"),
                    ("proposed_lessons", "Proposed lessons"),
                    ("recommended_actions", "Recommended actions"),
                    ("needs_attention", "Needs attention"),
                ],
                max_length=20,
            ),
        ),
        migrations.CreateModel(
            name="Reflection",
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
                    "author_type",
                    models.CharField(
                        choices=[
                            ("person", "Person"),
                            ("agent", "Agent"),
                            ("app", "App"),
                            ("system", "System"),
                        ],
                        max_length=10,
                    ),
                ),
                ("author_id", models.UUIDField(blank=True, null=True)),
                ("author_name", models.CharField(max_length=254)),
                ("scheduled_for", models.DateTimeField(null=True)),
                ("with_model", models.BooleanField(default=False)),
                ("rejected", models.PositiveIntegerField(default=0)),
                ("finished_at", models.DateTimeField(null=True)),
                ("rolled_back", models.BooleanField(default=False)),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reflections",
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
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="governance.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="memory.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reflected",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("measured_at", models.DateTimeField()),
                (
                    "episode",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reflected",
                        to="memory.episode",
                    ),
                ),
                (
                    "reflection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="episodes",
                        to="governance.reflection",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Conclusion",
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
                    "effect",
                    models.CharField(
                        choices=[
                            ("added", "Added"),
                            ("strengthened", "Added evidence"),
                            ("corrected", "Corrected its figures"),
                        ],
                        max_length=12,
                    ),
                ),
                ("note_id", models.UUIDField(db_index=True)),
                ("note_version", models.PositiveIntegerField()),
                (
                    "episode_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), size=None
                    ),
                ),
                (
                    "reflection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="conclusions",
                        to="governance.reflection",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddIndex(
            model_name="reflection",
            index=models.Index(fields=["company", "-created_at", "-id"], name="reflection_newest"),
        ),
        migrations.AddConstraint(
            model_name="reflection",
            constraint=models.UniqueConstraint(
                fields=("agent", "scheduled_for"), name="reflection_once_a_week"
            ),
        ),
    ]
