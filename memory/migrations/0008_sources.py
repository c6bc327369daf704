import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0007_late_marks_on_tasks"),
    ]

    operations = [
        migrations.AddField(
            model_name="company",
            name="encrypted_notion_token",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.AlterField(
            model_name="link",
            name="from_type",
            field=models.CharField(
                choices=[
                    ("note", "Note"),
                    ("session", "Session"),
                    ("message", "Message"),
                    ("document", "Document"),
                    ("paragraph", "Paragraph"),
                    ("task", "Task"),
                    ("profile", "Profile"),
                    ("source", "Source"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="link",
            name="to_type",
            field=models.CharField(
                choices=[
                    ("note", "Note"),
                    ("session", "Session"),
                    ("message", "Message"),
                    ("document", "Document"),
                    ("paragraph", "Paragraph"),
                    ("task", "Task"),
                    ("profile", "Profile"),
                    ("source", "Source"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="passage",
            name="item_type",
            field=models.CharField(
                choices=[
                    ("note", "Note"),
                    ("session", "Session"),
                    ("message", "Message"),
                    ("document", "Document"),
                    ("paragraph", "Paragraph"),
                    ("task", "Task"),
                    ("profile", "Profile"),
                    ("source", "Source"),
                ],
                max_length=20,
            ),
        ),
        migrations.CreateModel(
            name="Source",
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
                ("subject", models.CharField(blank=True, default="", max_length=200)),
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
                    "medium",
                    models.CharField(
                        choices=[
                            ("url", "Web page"),
                            ("text", "Pasted text"),
                            ("file", "File"),
                            ("notion", "Notion page"),
                            ("clip", "Clipped page"),
                        ],
                        max_length=10,
                    ),
                ),
                ("title", models.TextField()),
                ("url", models.TextField(blank=True)),
                ("text", models.TextField()),
                ("length", models.PositiveIntegerField()),
                ("remark", models.TextField(blank=True)),
                ("fingerprint", models.CharField(max_length=64)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("superseded", "Superseded"),
                            ("deleted", "Deleted"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="active",
                        max_length=10,
                    ),
                ),
                ("session_id", models.UUIDField(db_index=True, null=True)),
                ("review_due_at", models.DateTimeField(null=True)),
                (
                    "agent",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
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
                    "project",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="memory.project",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["company", "-created_at", "-id"], name="source_newest")
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("status__in", ["active", "superseded", "deleted", "withdrawn"])
                        ),
                        name="source_status_known",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("status", "deleted"), _negated=True),
                        fields=("fingerprint", "company", "agent", "project", "subject"),
                        name="source_no_duplicate",
                        nulls_distinct=False,
                    ),
                ],
            },
        ),
    ]
