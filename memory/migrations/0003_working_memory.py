import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
import simple_history.models
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0002_vector_storage"),
    ]

    operations = [
        migrations.CreateModel(
            name="Document",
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
                ("path", models.CharField(max_length=200)),
                ("path_marked", models.BooleanField(default=False)),
                ("text", models.TextField(blank=True)),
                (
                    "paragraph_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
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
                        max_length=20,
                    ),
                ),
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
                    models.Index(
                        fields=["company", "agent", "-created_at", "-id"], name="document_newest"
                    )
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("trust__in", ["trusted", "own", "unchecked", "outside"])
                        ),
                        name="document_trust_known",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("status__in", ["active", "superseded", "deleted", "withdrawn"])
                        ),
                        name="document_status_known",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("status", "active")),
                        fields=("company", "agent", "path", "project", "subject"),
                        name="document_one_a_path",
                        nulls_distinct=False,
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="HistoricalDocument",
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
                ("path", models.CharField(max_length=200)),
                ("path_marked", models.BooleanField(default=False)),
                ("text", models.TextField(blank=True)),
                (
                    "paragraph_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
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
                "verbose_name": "historical document",
                "verbose_name_plural": "historical documents",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalProfile",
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
                ("name", models.TextField(blank=True)),
                ("one_liner", models.TextField(blank=True)),
                ("stage", models.TextField(blank=True)),
                ("business_model", models.TextField(blank=True)),
                ("ideal_customer", models.TextField(blank=True)),
                ("positioning", models.TextField(blank=True)),
                ("brand_voice", models.TextField(blank=True)),
                (
                    "hard_rules",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                ("monetisation", models.TextField(blank=True)),
                ("known_weaknesses", models.TextField(blank=True)),
                ("current_focus", models.TextField(blank=True)),
                (
                    "do_not_touch",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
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
                "verbose_name": "historical profile",
                "verbose_name_plural": "historical profiles",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalTask",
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
                ("done_when", models.TextField(blank=True)),
                ("progress", models.TextField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("backlog", "Backlog"),
                            ("todo", "To do"),
                            ("in_progress", "In progress"),
                            ("blocked", "Blocked"),
                            ("done", "Done"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="todo",
                        max_length=12,
                    ),
                ),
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
                ("from_outside", models.BooleanField(default=False)),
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
                "verbose_name": "historical task",
                "verbose_name_plural": "historical tasks",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="Message",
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
                ("position", models.PositiveIntegerField()),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("user", "User"),
                            ("assistant", "Assistant"),
                            ("system", "System"),
                            ("tool", "Tool"),
                        ],
                        max_length=10,
                    ),
                ),
                ("content", models.TextField()),
                ("speaker", models.CharField(blank=True, max_length=200)),
                ("tool", models.CharField(blank=True, max_length=200)),
                ("at", models.DateTimeField()),
                ("utc_offset", models.SmallIntegerField(null=True)),
                ("outside", models.BooleanField(default=False)),
                ("external_id", models.CharField(blank=True, max_length=200)),
                ("metadata", models.JSONField(blank=True, default=dict)),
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
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="memory.session",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["company", "created_at"], name="message_oldest")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("trust__in", ["trusted", "own", "unchecked", "outside"])
                        ),
                        name="message_trust_known",
                    ),
                    models.UniqueConstraint(
                        fields=("session", "position"), name="message_position"
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("external_id", ""), _negated=True),
                        fields=("session", "external_id"),
                        name="message_external_id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Paragraph",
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
                ("version", models.PositiveIntegerField()),
                ("text", models.TextField()),
                ("person_approved", models.BooleanField(default=False)),
                ("checked", models.BooleanField(default=False)),
                ("withdrawn", models.BooleanField(default=False)),
                ("session_id", models.UUIDField(db_index=True, null=True)),
                ("quote", models.TextField(blank=True)),
                ("message_id", models.UUIDField(null=True)),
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
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="every_paragraph",
                        to="memory.document",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("trust__in", ["trusted", "own", "unchecked", "outside"])
                        ),
                        name="paragraph_trust_known",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("person_approved", True),
                            models.Q(("trust", "trusted"), _negated=True),
                            _connector="OR",
                        ),
                        name="paragraph_trusted_needs_a_person",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Profile",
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
                ("name", models.TextField(blank=True)),
                ("one_liner", models.TextField(blank=True)),
                ("stage", models.TextField(blank=True)),
                ("business_model", models.TextField(blank=True)),
                ("ideal_customer", models.TextField(blank=True)),
                ("positioning", models.TextField(blank=True)),
                ("brand_voice", models.TextField(blank=True)),
                (
                    "hard_rules",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                ("monetisation", models.TextField(blank=True)),
                ("known_weaknesses", models.TextField(blank=True)),
                ("current_focus", models.TextField(blank=True)),
                (
                    "do_not_touch",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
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
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("trust__in", ["trusted", "own", "unchecked", "outside"])
                        ),
                        name="profile_trust_known",
                    ),
                    models.UniqueConstraint(
                        fields=("company", "project"), name="profile_once", nulls_distinct=False
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("agent", None), ("subject", "")),
                        name="profile_is_for_all",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Task",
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
                ("done_when", models.TextField(blank=True)),
                ("progress", models.TextField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("backlog", "Backlog"),
                            ("todo", "To do"),
                            ("in_progress", "In progress"),
                            ("blocked", "Blocked"),
                            ("done", "Done"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="todo",
                        max_length=12,
                    ),
                ),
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
                ("from_outside", models.BooleanField(default=False)),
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
                        max_length=20,
                    ),
                ),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tasks",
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
                    models.Index(
                        fields=["company", "agent", "-created_at", "-id"], name="task_newest"
                    ),
                    models.Index(
                        condition=models.Q(("status__in", ("done", "cancelled")), _negated=True),
                        fields=["company", "agent"],
                        name="task_open",
                    ),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("trust__in", ["trusted", "own", "unchecked", "outside"])
                        ),
                        name="task_trust_known",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            (
                                "status__in",
                                ["backlog", "todo", "in_progress", "blocked", "done", "cancelled"],
                            )
                        ),
                        name="task_status_known",
                    ),
                ],
            },
        ),
        migrations.AddField(
            model_name="agent",
            name="applies_own_lessons",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="company",
            name="transcript_days",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="passage",
            name="heading",
            field=models.TextField(db_default=""),
        ),
        migrations.AddField(
            model_name="passage",
            name="outside",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="passage",
            name="session_id",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="passage",
            name="turn",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="session",
            name="message_count",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="session",
            name="unread_since",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="historicalnote",
            name="kind",
            field=models.CharField(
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
                default="fact",
                max_length=20,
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
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="note",
            name="kind",
            field=models.CharField(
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
                default="fact",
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
                ],
                max_length=20,
            ),
        ),
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(
                condition=models.Q(("session_id__isnull", False)),
                fields=["session_id", "turn"],
                name="passage_turn",
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="task",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="sessions",
                to="memory.task",
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("unread_since__isnull", False)),
                fields=["unread_since"],
                name="session_unread",
            ),
        ),
    ]
