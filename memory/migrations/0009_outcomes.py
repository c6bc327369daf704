import uuid

import django.db.models.deletion
import django.utils.timezone
import simple_history.models
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0008_sources"),
    ]

    operations = [
        migrations.AlterField(
            model_name="document",
            name="change",
            field=models.CharField(
                choices=[
                    ("created", "Created"),
                    ("edited", "Edited"),
                    ("checked", "Checked"),
                    ("decided", "Decided"),
                    ("restored", "Restored"),
                    ("marked", "Marked"),
                    ("superseded", "Superseded"),
                    ("deleted", "Deleted"),
                    ("expired", "Expired"),
                    ("withdrawn", "Withdrawn"),
                    ("put_back", "Put back"),
                ],
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="historicaldocument",
            name="change",
            field=models.CharField(
                choices=[
                    ("created", "Created"),
                    ("edited", "Edited"),
                    ("checked", "Checked"),
                    ("decided", "Decided"),
                    ("restored", "Restored"),
                    ("marked", "Marked"),
                    ("superseded", "Superseded"),
                    ("deleted", "Deleted"),
                    ("expired", "Expired"),
                    ("withdrawn", "Withdrawn"),
                    ("put_back", "Put back"),
                ],
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="historicalnote",
            name="change",
            field=models.CharField(
                choices=[
                    ("created", "Created"),
                    ("edited", "Edited"),
                    ("checked", "Checked"),
                    ("decided", "Decided"),
                    ("restored", "Restored"),
                    ("marked", "Marked"),
                    ("superseded", "Superseded"),
                    ("deleted", "Deleted"),
                    ("expired", "Expired"),
                    ("withdrawn", "Withdrawn"),
                    ("put_back", "Put back"),
                ],
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="historicalprofile",
            name="change",
            field=models.CharField(
                choices=[
                    ("created", "Created"),
                    ("edited", "Edited"),
                    ("checked", "Checked"),
                    ("decided", "Decided"),
                    ("restored", "Restored"),
                    ("marked", "Marked"),
                    ("superseded", "Superseded"),
                    ("deleted", "Deleted"),
                    ("expired", "Expired"),
                    ("withdrawn", "Withdrawn"),
                    ("put_back", "Put back"),
                ],
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="historicaltask",
            name="change",
            field=models.CharField(
                choices=[
                    ("created", "Created"),
                    ("edited", "Edited"),
                    ("checked", "Checked"),
                    ("decided", "Decided"),
                    ("restored", "Restored"),
                    ("marked", "Marked"),
                    ("superseded", "Superseded"),
                    ("deleted", "Deleted"),
                    ("expired", "Expired"),
                    ("withdrawn", "Withdrawn"),
                    ("put_back", "Put back"),
                ],
                max_length=12,
            ),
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
                    ("action", "Action"),
                    ("episode", "Episode"),
                    ("reflection", "Reflection"),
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
                    ("action", "Action"),
                    ("episode", "Episode"),
                    ("reflection", "Reflection"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="note",
            name="change",
            field=models.CharField(
                choices=[
                    ("created", "Created"),
                    ("edited", "Edited"),
                    ("checked", "Checked"),
                    ("decided", "Decided"),
                    ("restored", "Restored"),
                    ("marked", "Marked"),
                    ("superseded", "Superseded"),
                    ("deleted", "Deleted"),
                    ("expired", "Expired"),
                    ("withdrawn", "Withdrawn"),
                    ("put_back", "Put back"),
                ],
                max_length=12,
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
                    ("action", "Action"),
                    ("episode", "Episode"),
                    ("reflection", "Reflection"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="profile",
            name="change",
            field=models.CharField(
                choices=[
                    ("created", "Created"),
                    ("edited", "Edited"),
                    ("checked", "Checked"),
                    ("decided", "Decided"),
                    ("restored", "Restored"),
                    ("marked", "Marked"),
                    ("superseded", "Superseded"),
                    ("deleted", "Deleted"),
                    ("expired", "Expired"),
                    ("withdrawn", "Withdrawn"),
                    ("put_back", "Put back"),
                ],
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="task",
            name="change",
            field=models.CharField(
                choices=[
                    ("created", "Created"),
                    ("edited", "Edited"),
                    ("checked", "Checked"),
                    ("decided", "Decided"),
                    ("restored", "Restored"),
                    ("marked", "Marked"),
                    ("superseded", "Superseded"),
                    ("deleted", "Deleted"),
                    ("expired", "Expired"),
                    ("withdrawn", "Withdrawn"),
                    ("put_back", "Put back"),
                ],
                max_length=12,
            ),
        ),
        migrations.CreateModel(
            name="Action",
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
                    "trust",
                    models.CharField(
                        choices=[
                            ("trusted", "Trusted"),
                            ("own", "Agent's own"),
                            ("unchecked", "Not checked"),
                            ("outside", "From outside content"),
                        ],
                        max_length=10,
                    ),
                ),
                ("trust_reason", models.TextField(blank=True)),
                ("version", models.PositiveIntegerField(default=1)),
                ("updated_at", models.DateTimeField()),
                (
                    "change",
                    models.CharField(
                        choices=[
                            ("created", "Created"),
                            ("edited", "Edited"),
                            ("checked", "Checked"),
                            ("decided", "Decided"),
                            ("restored", "Restored"),
                            ("marked", "Marked"),
                            ("superseded", "Superseded"),
                            ("deleted", "Deleted"),
                            ("expired", "Expired"),
                            ("withdrawn", "Withdrawn"),
                            ("put_back", "Put back"),
                        ],
                        max_length=12,
                    ),
                ),
                ("change_reason", models.TextField(blank=True)),
                ("checked", models.BooleanField(default=False)),
                (
                    "changed_by_type",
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
                ("changed_by_id", models.UUIDField(blank=True, null=True)),
                ("changed_by_name", models.CharField(max_length=254)),
                ("session_id", models.UUIDField(blank=True, null=True)),
                ("title", models.TextField()),
                ("description", models.TextField(blank=True)),
                (
                    "priority",
                    models.CharField(
                        choices=[
                            ("low", "Low"),
                            ("medium", "Medium"),
                            ("high", "High"),
                            ("critical", "Critical"),
                        ],
                        default="medium",
                        max_length=10,
                    ),
                ),
                ("metrics_before", models.JSONField(default=dict)),
                ("fingerprint", models.CharField(max_length=64)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("applied", "Applied"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("decided_at", models.DateTimeField(null=True)),
                ("decided_by_name", models.CharField(blank=True, max_length=254)),
                ("decision_reason", models.TextField(blank=True)),
                ("withdrawn", models.BooleanField(default=False)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("session", "Saved by the agent"),
                            ("session_report", "Checkpoint"),
                            ("feedback", "Saved from feedback"),
                            ("lesson", "Approved lesson"),
                            ("person", "Written by a person"),
                            ("proposal", "Approved proposal"),
                            ("reflection", "Reflection"),
                            ("source", "Source"),
                            ("import", "Import"),
                        ],
                        default="session",
                        max_length=20,
                    ),
                ),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="actions",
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
        ),
        migrations.AddField(
            model_name="latemark",
            name="action",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="memory.action",
            ),
        ),
        migrations.CreateModel(
            name="Episode",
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
                    "trust",
                    models.CharField(
                        choices=[
                            ("trusted", "Trusted"),
                            ("own", "Agent's own"),
                            ("unchecked", "Not checked"),
                            ("outside", "From outside content"),
                        ],
                        max_length=10,
                    ),
                ),
                ("trust_reason", models.TextField(blank=True)),
                ("version", models.PositiveIntegerField(default=1)),
                ("updated_at", models.DateTimeField()),
                (
                    "change",
                    models.CharField(
                        choices=[
                            ("created", "Created"),
                            ("edited", "Edited"),
                            ("checked", "Checked"),
                            ("decided", "Decided"),
                            ("restored", "Restored"),
                            ("marked", "Marked"),
                            ("superseded", "Superseded"),
                            ("deleted", "Deleted"),
                            ("expired", "Expired"),
                            ("withdrawn", "Withdrawn"),
                            ("put_back", "Put back"),
                        ],
                        max_length=12,
                    ),
                ),
                ("change_reason", models.TextField(blank=True)),
                ("checked", models.BooleanField(default=False)),
                (
                    "changed_by_type",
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
                ("changed_by_id", models.UUIDField(blank=True, null=True)),
                ("changed_by_name", models.CharField(max_length=254)),
                ("session_id", models.UUIDField(blank=True, null=True)),
                ("summary", models.TextField()),
                ("metrics_before", models.JSONField(default=dict)),
                ("metrics_after", models.JSONField(default=dict)),
                ("outcome", models.TextField(blank=True)),
                ("measured_at", models.DateTimeField(null=True)),
                ("person_approved", models.BooleanField(default=False)),
                ("withdrawn", models.BooleanField(default=False)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("session", "Saved by the agent"),
                            ("session_report", "Checkpoint"),
                            ("feedback", "Saved from feedback"),
                            ("lesson", "Approved lesson"),
                            ("person", "Written by a person"),
                            ("proposal", "Approved proposal"),
                            ("reflection", "Reflection"),
                            ("source", "Source"),
                            ("import", "Import"),
                        ],
                        default="session",
                        max_length=20,
                    ),
                ),
                (
                    "action",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="episode",
                        to="memory.action",
                    ),
                ),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="episodes",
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
        ),
        migrations.AddField(
            model_name="latemark",
            name="episode",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="memory.episode",
            ),
        ),
        migrations.CreateModel(
            name="HistoricalAction",
            fields=[
                ("id", models.UUIDField(db_index=True, default=uuid.uuid4, editable=False)),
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
                    "trust",
                    models.CharField(
                        choices=[
                            ("trusted", "Trusted"),
                            ("own", "Agent's own"),
                            ("unchecked", "Not checked"),
                            ("outside", "From outside content"),
                        ],
                        max_length=10,
                    ),
                ),
                ("trust_reason", models.TextField(blank=True)),
                ("version", models.PositiveIntegerField(default=1)),
                ("updated_at", models.DateTimeField()),
                (
                    "change",
                    models.CharField(
                        choices=[
                            ("created", "Created"),
                            ("edited", "Edited"),
                            ("checked", "Checked"),
                            ("decided", "Decided"),
                            ("restored", "Restored"),
                            ("marked", "Marked"),
                            ("superseded", "Superseded"),
                            ("deleted", "Deleted"),
                            ("expired", "Expired"),
                            ("withdrawn", "Withdrawn"),
                            ("put_back", "Put back"),
                        ],
                        max_length=12,
                    ),
                ),
                ("change_reason", models.TextField(blank=True)),
                ("checked", models.BooleanField(default=False)),
                (
                    "changed_by_type",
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
                ("changed_by_id", models.UUIDField(blank=True, null=True)),
                ("changed_by_name", models.CharField(max_length=254)),
                ("session_id", models.UUIDField(blank=True, null=True)),
                ("title", models.TextField()),
                ("description", models.TextField(blank=True)),
                (
                    "priority",
                    models.CharField(
                        choices=[
                            ("low", "Low"),
                            ("medium", "Medium"),
                            ("high", "High"),
                            ("critical", "Critical"),
                        ],
                        default="medium",
                        max_length=10,
                    ),
                ),
                ("metrics_before", models.JSONField(default=dict)),
                ("fingerprint", models.CharField(max_length=64)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("applied", "Applied"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("decided_at", models.DateTimeField(null=True)),
                ("decided_by_name", models.CharField(blank=True, max_length=254)),
                ("decision_reason", models.TextField(blank=True)),
                ("withdrawn", models.BooleanField(default=False)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("session", "Saved by the agent"),
                            ("session_report", "Checkpoint"),
                            ("feedback", "Saved from feedback"),
                            ("lesson", "Approved lesson"),
                            ("person", "Written by a person"),
                            ("proposal", "Approved proposal"),
                            ("reflection", "Reflection"),
                            ("source", "Source"),
                            ("import", "Import"),
                        ],
                        default="session",
                        max_length=20,
                    ),
                ),
                ("history_user_id", models.UUIDField(null=True)),
                ("history_id", models.AutoField(primary_key=True, serialize=False)),
                ("history_date", models.DateTimeField(db_index=True)),
                ("history_change_reason", models.CharField(max_length=100, null=True)),
                (
                    "history_type",
                    models.CharField(
                        choices=[("+", "Created"), ("~", "Changed"), ("-", "Deleted")], max_length=1
                    ),
                ),
                (
                    "agent",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.agent",
                    ),
                ),
                (
                    "company",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.company",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.project",
                    ),
                ),
            ],
            options={
                "verbose_name": "historical action",
                "verbose_name_plural": "historical actions",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalEpisode",
            fields=[
                ("id", models.UUIDField(db_index=True, default=uuid.uuid4, editable=False)),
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
                    "trust",
                    models.CharField(
                        choices=[
                            ("trusted", "Trusted"),
                            ("own", "Agent's own"),
                            ("unchecked", "Not checked"),
                            ("outside", "From outside content"),
                        ],
                        max_length=10,
                    ),
                ),
                ("trust_reason", models.TextField(blank=True)),
                ("version", models.PositiveIntegerField(default=1)),
                ("updated_at", models.DateTimeField()),
                (
                    "change",
                    models.CharField(
                        choices=[
                            ("created", "Created"),
                            ("edited", "Edited"),
                            ("checked", "Checked"),
                            ("decided", "Decided"),
                            ("restored", "Restored"),
                            ("marked", "Marked"),
                            ("superseded", "Superseded"),
                            ("deleted", "Deleted"),
                            ("expired", "Expired"),
                            ("withdrawn", "Withdrawn"),
                            ("put_back", "Put back"),
                        ],
                        max_length=12,
                    ),
                ),
                ("change_reason", models.TextField(blank=True)),
                ("checked", models.BooleanField(default=False)),
                (
                    "changed_by_type",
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
                ("changed_by_id", models.UUIDField(blank=True, null=True)),
                ("changed_by_name", models.CharField(max_length=254)),
                ("session_id", models.UUIDField(blank=True, null=True)),
                ("summary", models.TextField()),
                ("metrics_before", models.JSONField(default=dict)),
                ("metrics_after", models.JSONField(default=dict)),
                ("outcome", models.TextField(blank=True)),
                ("measured_at", models.DateTimeField(null=True)),
                ("person_approved", models.BooleanField(default=False)),
                ("withdrawn", models.BooleanField(default=False)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("session", "Saved by the agent"),
                            ("session_report", "Checkpoint"),
                            ("feedback", "Saved from feedback"),
                            ("lesson", "Approved lesson"),
                            ("person", "Written by a person"),
                            ("proposal", "Approved proposal"),
                            ("reflection", "Reflection"),
                            ("source", "Source"),
                            ("import", "Import"),
                        ],
                        default="session",
                        max_length=20,
                    ),
                ),
                ("history_user_id", models.UUIDField(null=True)),
                ("history_id", models.AutoField(primary_key=True, serialize=False)),
                ("history_date", models.DateTimeField(db_index=True)),
                ("history_change_reason", models.CharField(max_length=100, null=True)),
                (
                    "history_type",
                    models.CharField(
                        choices=[("+", "Created"), ("~", "Changed"), ("-", "Deleted")], max_length=1
                    ),
                ),
                (
                    "action",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.action",
                    ),
                ),
                (
                    "agent",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.agent",
                    ),
                ),
                (
                    "company",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.company",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.project",
                    ),
                ),
            ],
            options={
                "verbose_name": "historical episode",
                "verbose_name_plural": "historical episodes",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.AddIndex(
            model_name="action",
            index=models.Index(fields=["company", "-created_at", "-id"], name="action_newest"),
        ),
        migrations.AddIndex(
            model_name="action",
            index=models.Index(fields=["agent", "-created_at", "-id"], name="action_of_agent"),
        ),
        migrations.AddIndex(
            model_name="action",
            index=models.Index(
                condition=models.Q(("status__in", ["approved", "rejected"])),
                fields=["agent", "-decided_at"],
                name="action_decided",
            ),
        ),
        migrations.AddIndex(
            model_name="action",
            index=models.Index(
                condition=models.Q(("status", "pending"), ("withdrawn", False)),
                fields=["company", "created_at"],
                name="action_waiting",
            ),
        ),
        migrations.AddConstraint(
            model_name="action",
            constraint=models.CheckConstraint(
                condition=models.Q(("trust__in", ["trusted", "own", "unchecked", "outside"])),
                name="action_trust_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="action",
            constraint=models.CheckConstraint(
                condition=models.Q(("status__in", ["pending", "approved", "rejected", "applied"])),
                name="action_status_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="action",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "pending"), ("withdrawn", False)),
                fields=("agent", "fingerprint", "project", "subject"),
                name="action_waits_once",
                nulls_distinct=False,
            ),
        ),
        migrations.AddIndex(
            model_name="episode",
            index=models.Index(fields=["company", "-created_at", "-id"], name="episode_newest"),
        ),
        migrations.AddIndex(
            model_name="episode",
            index=models.Index(fields=["agent", "-created_at", "-id"], name="episode_of_agent"),
        ),
        migrations.AddIndex(
            model_name="episode",
            index=models.Index(
                condition=models.Q(("measured_at", None), ("withdrawn", False)),
                fields=["agent", "created_at"],
                name="episode_unmeasured",
            ),
        ),
        migrations.AddConstraint(
            model_name="episode",
            constraint=models.CheckConstraint(
                condition=models.Q(("trust__in", ["trusted", "own", "unchecked", "outside"])),
                name="episode_trust_known",
            ),
        ),
    ]
