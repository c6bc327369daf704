import uuid

import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.contrib.postgres.search
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
import pgvector.django.halfvec
import simple_history.models
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Company",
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
                ("base_url", models.CharField(blank=True, max_length=500, verbose_name="base URL")),
                ("model", models.CharField(blank=True, max_length=200)),
                ("encrypted_ai_key", models.TextField(blank=True)),
                ("monthly_token_budget", models.PositiveBigIntegerField(blank=True, null=True)),
                ("slug", models.SlugField(max_length=64, unique=True)),
                ("name", models.CharField(max_length=200)),
                ("time_zone", models.CharField(default="UTC", max_length=64)),
                ("is_sample", models.BooleanField(default=False)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="User",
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
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                ("email", models.EmailField(max_length=254, unique=True)),
                ("name", models.CharField(blank=True, max_length=200)),
                ("is_active", models.BooleanField(default=True)),
                ("sign_ins_ended", models.PositiveIntegerField(default=0)),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("email", django.db.models.functions.text.Lower("email"))
                        ),
                        name="email_lower",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Agent",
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
                ("base_url", models.CharField(blank=True, max_length=500, verbose_name="base URL")),
                ("model", models.CharField(blank=True, max_length=200)),
                ("encrypted_ai_key", models.TextField(blank=True)),
                ("monthly_token_budget", models.PositiveBigIntegerField(blank=True, null=True)),
                ("slug", models.SlugField(max_length=64)),
                ("name", models.CharField(max_length=200)),
                (
                    "reads_outside_content",
                    models.CharField(
                        choices=[
                            ("reported", "When the program that runs it says so"),
                            ("always", "Always: trust nothing that it writes"),
                            ("never", "Never: trust its writes, even with no session"),
                        ],
                        default="reported",
                        max_length=10,
                    ),
                ),
                (
                    "manager",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "company",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="agents",
                        to="memory.company",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("company", "slug"), name="agent_slug")
                ],
            },
        ),
        migrations.CreateModel(
            name="Link",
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
                            ("derived_from", "Derived From"),
                            ("supersedes", "Supersedes"),
                            ("contradicts", "Contradicts"),
                            ("supports", "Supports"),
                            ("triggered_by", "Triggered By"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "from_type",
                    models.CharField(
                        choices=[("note", "Note"), ("session", "Session")], max_length=20
                    ),
                ),
                ("from_id", models.UUIDField()),
                (
                    "to_type",
                    models.CharField(
                        choices=[("note", "Note"), ("session", "Session")], max_length=20
                    ),
                ),
                ("to_id", models.UUIDField(db_index=True)),
                (
                    "company",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="memory.company",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("from_id", "to_id", "kind"), name="link_once"),
                    models.CheckConstraint(
                        condition=models.Q(("from_id", models.F("to_id")), _negated=True),
                        name="link_joins_two",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Project",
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
                ("slug", models.SlugField(max_length=64)),
                ("name", models.CharField(max_length=200)),
                (
                    "company",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="projects",
                        to="memory.company",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("company", "slug"), name="project_slug")
                ],
            },
        ),
        migrations.CreateModel(
            name="Note",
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
                ("text", models.TextField()),
                (
                    "kind",
                    models.CharField(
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
                        ],
                        default="fact",
                        max_length=20,
                    ),
                ),
                ("key", models.CharField(blank=True, max_length=200)),
                ("summary", models.TextField(blank=True)),
                (
                    "tags",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                (
                    "entities",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                ("metadata", models.JSONField(blank=True, default=dict)),
                ("importance", models.FloatField()),
                ("confidence", models.FloatField()),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                ("fingerprint", models.CharField(max_length=64)),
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
                ("person_approved", models.BooleanField(default=False)),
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
                ("origin_id", models.UUIDField(blank=True, null=True)),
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
                        fields=["company", "agent", "-created_at", "-id"], name="note_newest"
                    ),
                    models.Index(
                        condition=models.Q(("status", "active")),
                        fields=["company", "agent", "kind", "trust"],
                        include=("expires_at",),
                        name="note_census",
                    ),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("trust__in", ["trusted", "own", "unchecked", "outside"])
                        ),
                        name="note_trust_known",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("status__in", ["active", "superseded", "deleted", "withdrawn"])
                        ),
                        name="note_status_known",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("confidence__range", (0, 1)), ("importance__range", (0, 1))
                        ),
                        name="note_shares",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("person_approved", True),
                            models.Q(
                                ("agent__isnull", False),
                                models.Q(("trust", "trusted"), _negated=True),
                            ),
                            _connector="OR",
                        ),
                        name="note_shared_or_trusted_needs_a_person",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("status", "active")),
                        fields=(
                            "fingerprint",
                            "company",
                            "agent",
                            "project",
                            "subject",
                            "kind",
                            "key",
                        ),
                        name="note_no_duplicate",
                        nulls_distinct=False,
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(
                            ("status", "active"), models.Q(("key", ""), _negated=True)
                        ),
                        fields=("key", "company", "agent", "project", "subject"),
                        name="note_one_a_key",
                        nulls_distinct=False,
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="LateMark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("first_version", models.PositiveIntegerField()),
                ("last_version", models.PositiveIntegerField()),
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
                    "note",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.note",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Passage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("subject", models.CharField(blank=True, default="", max_length=200)),
                (
                    "item_type",
                    models.CharField(
                        choices=[("note", "Note"), ("session", "Session")], max_length=20
                    ),
                ),
                ("item_id", models.UUIDField()),
                ("position", models.PositiveIntegerField(default=0)),
                ("text", models.TextField()),
                ("lexemes", django.contrib.postgres.search.SearchVectorField()),
                ("kind", models.CharField(blank=True, max_length=20)),
                ("trust", models.CharField(max_length=10)),
                ("origin", models.CharField(max_length=20)),
                (
                    "tags",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                (
                    "entities",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                ("at", models.DateTimeField()),
                ("expires_at", models.DateTimeField(null=True)),
                ("embedded_with", models.CharField(blank=True, max_length=250)),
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
                    models.Index(fields=["company", "agent", "kind"], name="passage_owner"),
                    models.Index(fields=["company", "embedded_with"], name="passage_embedded_with"),
                    django.contrib.postgres.indexes.GinIndex(
                        fastupdate=False, fields=["lexemes"], name="passage_lexemes"
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("item_id", "position"), name="passage_position")
                ],
            },
        ),
        migrations.CreateModel(
            name="HistoricalNote",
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
                ("text", models.TextField()),
                (
                    "kind",
                    models.CharField(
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
                        ],
                        default="fact",
                        max_length=20,
                    ),
                ),
                ("key", models.CharField(blank=True, max_length=200)),
                ("summary", models.TextField(blank=True)),
                (
                    "tags",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                (
                    "entities",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                ("metadata", models.JSONField(blank=True, default=dict)),
                ("importance", models.FloatField()),
                ("confidence", models.FloatField()),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                ("fingerprint", models.CharField(max_length=64)),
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
                ("person_approved", models.BooleanField(default=False)),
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
                ("origin_id", models.UUIDField(blank=True, null=True)),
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
                "verbose_name": "historical note",
                "verbose_name_plural": "historical notes",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("subject", models.CharField(blank=True, default="", max_length=200)),
                ("model", models.CharField(max_length=250)),
                ("vector", pgvector.django.halfvec.HalfVectorField()),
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
                    "passage",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        to="memory.passage",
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
                    models.Index(fields=["company", "agent", "model"], name="embedding_owner")
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("passage", "model"), name="embedding_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Session",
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
                ("opened_from", models.UUIDField(blank=True, db_index=True, null=True)),
                ("external_id", models.CharField(blank=True, max_length=200)),
                ("work", models.TextField(blank=True)),
                ("task_ref", models.CharField(blank=True, max_length=200)),
                ("job", models.CharField(blank=True, max_length=200)),
                ("extract", models.BooleanField(default=True)),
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
                ("outside_since", models.DateTimeField(blank=True, null=True)),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
                ("withdrawn", models.BooleanField(default=False)),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sessions",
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
                    models.Index(fields=["agent", "-created_at", "-id"], name="session_newest"),
                    models.Index(fields=["company", "task_ref"], name="session_task_ref"),
                    models.Index(fields=["company", "subject"], name="session_subject"),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("trust__in", ["trusted", "own", "unchecked", "outside"])
                        ),
                        name="session_trust_known",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("external_id", ""), _negated=True),
                        fields=("agent", "external_id"),
                        name="session_external_id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Receipt",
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
                    "reading",
                    models.CharField(
                        choices=[
                            ("context", "Context"),
                            ("search", "Search"),
                            ("lookup", "Look-up"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "item_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), size=None
                    ),
                ),
                (
                    "versions",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.PositiveIntegerField(), size=None
                    ),
                ),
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
                    "session",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="receipts",
                        to="memory.session",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["company", "-created_at", "-id"], name="receipt_newest"),
                    django.contrib.postgres.indexes.GinIndex(
                        fields=["item_ids"], name="receipt_items"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="OutsideReport",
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
                ("description", models.TextField(blank=True)),
                ("at", models.DateTimeField()),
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
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reports",
                        to="memory.session",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="UsefulReport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("session_id", models.UUIDField(null=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "agent",
                    models.ForeignKey(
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
                    "note",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="useful_reports",
                        to="memory.note",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("note", "agent", "session_id"),
                        name="useful_once_a_session",
                        nulls_distinct=False,
                    )
                ],
            },
        ),
    ]
