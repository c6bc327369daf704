import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0013_erased"),
        ("memory", "0012_document_splices"),
    ]

    operations = [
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
                    ("takedown", "Finishing a large withdrawal, erasure or late mark"),
                    ("embed", "Preparing search by meaning"),
                    ("gather_notifications", "Gathering notifications"),
                    ("deliver", "Sending a notification"),
                    ("answer_chat", "Answering in Slack or Telegram"),
                ],
                max_length=30,
            ),
        ),
        migrations.CreateModel(
            name="Takedown",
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
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("withdrawal", "Withdrawal"),
                            ("erasure", "Erasure"),
                            ("late_mark", "Late mark"),
                        ],
                        max_length=12,
                    ),
                ),
                ("about_id", models.UUIDField(null=True)),
                ("total", models.PositiveIntegerField()),
                ("done", models.PositiveIntegerField(default=0)),
                (
                    "company",
                    models.ForeignKey(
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
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Portion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("item_type", models.CharField(max_length=20)),
                (
                    "item_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), size=None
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
                    "takedown",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="portions",
                        to="governance.takedown",
                    ),
                ),
            ],
        ),
    ]
