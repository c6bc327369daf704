import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("memory", "0001_initial"),
        ("memory", "__first__"),
    ]

    operations = [
        migrations.CreateModel(
            name="ApiKey",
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
                ("app", models.CharField(blank=True, max_length=200)),
                ("label", models.CharField(blank=True, max_length=200)),
                ("prefix", models.CharField(max_length=15, unique=True)),
                ("secret_hash", models.CharField(max_length=64)),
                (
                    "scopes",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(
                            choices=[
                                ("read", "Read"),
                                ("write", "Write"),
                                ("decide", "Decide"),
                                ("erase", "Erase"),
                            ],
                            max_length=10,
                        ),
                        size=None,
                    ),
                ),
                ("expires_at", models.DateTimeField(null=True)),
                ("revoked_at", models.DateTimeField(null=True)),
                (
                    "agent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="keys",
                        to="memory.agent",
                    ),
                ),
                (
                    "company",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="keys",
                        to="memory.company",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="keys",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("agent__isnull", False), ("app", ""), ("user", None)),
                            models.Q(("agent", None), ("app", ""), ("user__isnull", False)),
                            models.Q(
                                ("agent", None),
                                ("user", None),
                                models.Q(("app", ""), _negated=True),
                            ),
                            _connector="OR",
                        ),
                        name="key_has_one_holder",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="KeyUse",
            fields=[
                (
                    "key",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="use",
                        serialize=False,
                        to="governance.apikey",
                    ),
                ),
                ("minute", models.DateTimeField()),
                ("requests", models.PositiveIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="AuditEvent",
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
                ("action", models.CharField(max_length=50)),
                (
                    "actor_type",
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
                ("actor_id", models.UUIDField(null=True)),
                ("actor_name", models.CharField(max_length=254)),
                ("key_prefix", models.CharField(blank=True, max_length=15)),
                (
                    "channel",
                    models.CharField(
                        choices=[
                            ("page", "Page"),
                            ("api", "API"),
                            ("command", "Command"),
                            ("job", "Job"),
                            ("setup", "Set-up"),
                            ("invitation", "Invitation"),
                            ("sign_on", "Single sign-on"),
                        ],
                        max_length=10,
                    ),
                ),
                ("session_id", models.UUIDField(null=True)),
                ("target_type", models.CharField(max_length=30)),
                ("target_id", models.UUIDField()),
                ("details", models.JSONField(default=dict)),
                (
                    "company",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="memory.company",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["company", "-created_at", "-id"], name="audit_newest"),
                    models.Index(
                        fields=["company", "action", "-created_at", "-id"], name="audit_action"
                    ),
                    models.Index(fields=["actor_id", "-created_at", "-id"], name="audit_actor"),
                    models.Index(fields=["target_id"], name="audit_target"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Batch",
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
                ("root_type", models.CharField(max_length=20)),
                ("root_id", models.UUIDField(db_index=True)),
                ("put_back_at", models.DateTimeField(null=True)),
                ("put_back_by_name", models.CharField(blank=True, max_length=254)),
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
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="BatchItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("item_type", models.CharField(max_length=20)),
                ("item_id", models.UUIDField(db_index=True)),
                (
                    "step",
                    models.CharField(
                        choices=[("withdrawn", "Withdrawn"), ("reverted", "Reverted")],
                        default="withdrawn",
                        max_length=10,
                    ),
                ),
                ("version", models.PositiveIntegerField(null=True)),
                ("left_because", models.TextField(blank=True)),
                (
                    "batch",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="governance.batch",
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
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("batch", "item_id"), name="batch_item_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Destination",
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
                        choices=[("chat", "Chat channel"), ("webhook", "Signed webhook")],
                        max_length=10,
                    ),
                ),
                ("label", models.CharField(max_length=300)),
                ("encrypted_url", models.TextField()),
                ("encrypted_secret", models.TextField(blank=True)),
                (
                    "topics",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(
                            choices=[
                                ("proposed_memory", "Proposed company memory"),
                                ("proposed_lessons", "Proposed lessons"),
                                ("needs_attention", "Needs attention"),
                            ],
                            max_length=20,
                        ),
                        size=None,
                    ),
                ),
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
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Job",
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
                            ("draft_lesson", "Drafting a lesson"),
                            ("embed", "Preparing search by meaning"),
                            ("gather_notifications", "Gathering notifications"),
                            ("deliver", "Sending a notification"),
                        ],
                        max_length=30,
                    ),
                ),
                ("target_id", models.UUIDField(db_index=True, null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("over_budget", "Waiting for budget"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=12,
                    ),
                ),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("due_at", models.DateTimeField()),
                ("offered_at", models.DateTimeField()),
                ("reported", models.BooleanField(default=False)),
                (
                    "agent",
                    models.ForeignKey(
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
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("state", "done"), _negated=True),
                        fields=["company", "kind", "state"],
                        name="job_open",
                    ),
                    models.Index(fields=["agent", "created_at"], name="job_of_agent"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Membership",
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
                    "role",
                    models.CharField(
                        choices=[
                            ("admin", "Admin"),
                            ("manager", "Manager"),
                            ("member", "Member"),
                            ("auditor", "Auditor"),
                            ("portal", "Portal"),
                        ],
                        max_length=10,
                    ),
                ),
                ("sign_on_subject", models.CharField(blank=True, max_length=255)),
                (
                    "muted_in_app",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                (
                    "muted_by_email",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                (
                    "company",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to="memory.company",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("role__in", ["admin", "manager", "member", "auditor", "portal"])
                        ),
                        name="membership_role_known",
                    ),
                    models.UniqueConstraint(fields=("company", "user"), name="membership_once"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Invitation",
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
                ("email", models.EmailField(max_length=254)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("admin", "Admin"),
                            ("manager", "Manager"),
                            ("member", "Member"),
                            ("auditor", "Auditor"),
                            ("portal", "Portal"),
                        ],
                        max_length=10,
                    ),
                ),
                ("token_hash", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
                (
                    "company",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="invitations",
                        to="memory.company",
                    ),
                ),
                (
                    "invited_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.membership",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("company", "email"), name="invitation_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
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
                ("items", models.JSONField(default=list)),
                ("encrypted_link", models.TextField(blank=True)),
                ("attempts", models.JSONField(default=list)),
                ("sent_at", models.DateTimeField(null=True)),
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
                    "destination",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="governance.destination",
                    ),
                ),
                (
                    "invitation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="governance.invitation",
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
                    "membership",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.membership",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["company", "-created_at", "-id"], name="delivery_newest")
                ],
            },
        ),
        migrations.CreateModel(
            name="ModelUsage",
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
                ("model", models.CharField(max_length=200)),
                ("purpose", models.CharField(max_length=30)),
                ("prompt_tokens", models.PositiveBigIntegerField()),
                ("completion_tokens", models.PositiveBigIntegerField()),
                (
                    "agent",
                    models.ForeignKey(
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
            ],
            options={
                "indexes": [
                    models.Index(fields=["company", "agent", "created_at"], name="usage_of_agent")
                ],
            },
        ),
        migrations.CreateModel(
            name="Notification",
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
                    "topic",
                    models.CharField(
                        choices=[
                            ("proposed_memory", "Proposed company memory"),
                            ("proposed_lessons", "Proposed lessons"),
                            ("needs_attention", "Needs attention"),
                        ],
                        max_length=20,
                    ),
                ),
                ("title", models.TextField()),
                ("path", models.TextField()),
                ("target_id", models.UUIDField(db_index=True)),
                ("in_app", models.BooleanField()),
                ("read", models.BooleanField(default=False)),
                ("to_send", models.BooleanField()),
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
                    "destination",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.destination",
                    ),
                ),
                (
                    "membership",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.membership",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["membership", "-created_at", "-id"], name="notification_newest"
                    ),
                    models.Index(
                        condition=models.Q(("in_app", True), ("read", False)),
                        fields=["membership"],
                        name="notification_unread",
                    ),
                    models.Index(
                        condition=models.Q(("to_send", True)),
                        fields=["company"],
                        name="notification_to_send",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Proposal",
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
                    "type",
                    models.CharField(
                        choices=[
                            ("note", "Company note"),
                            ("lesson", "Lesson"),
                            ("change", "Change to a note"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("approved", "Approved"),
                            ("declined", "Declined"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1)),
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
                        max_length=20,
                    ),
                ),
                (
                    "tags",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                ("fingerprint", models.CharField(db_index=True, max_length=64)),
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
                    "warnings",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(
                            choices=[
                                ("outside_task", "The task began outside the company."),
                                (
                                    "outside_session",
                                    "The agent had read outside content during this work.",
                                ),
                                (
                                    "portal_author",
                                    "Someone using the Portal gave feedback behind it.",
                                ),
                                (
                                    "agent_or_app_author",
                                    "An agent or a connected app gave feedback behind it, not a person.",
                                ),
                                ("repeats_feedback", "It repeats the feedback's own words."),
                                (
                                    "repeats_marked",
                                    "It repeats words from memory that nobody has checked.",
                                ),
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
                (
                    "repeated_note_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                (
                    "feedback_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                ("drafted_without_model", models.BooleanField(default=False)),
                ("target_version", models.PositiveIntegerField(null=True)),
                (
                    "near_note_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                ("priority", models.PositiveSmallIntegerField(default=1)),
                ("group_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("decided_at", models.DateTimeField(null=True)),
                ("decided_by_id", models.UUIDField(null=True)),
                ("decided_by_name", models.CharField(blank=True, max_length=254)),
                ("decline_reason", models.TextField(blank=True)),
                ("note_version", models.PositiveIntegerField(null=True)),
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
                    "note",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="approvals",
                        to="memory.note",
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
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="proposals",
                        to="memory.session",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="proposed_changes",
                        to="memory.note",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["company", "status", "created_at", "id"], name="proposal_queue"
                    ),
                    models.Index(
                        condition=models.Q(("status", "pending")),
                        fields=["company", "priority", "group_at", "created_at", "id"],
                        name="proposal_inbox",
                    ),
                    models.Index(fields=["agent", "status"], name="proposal_of_agent"),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("status__in", ["pending", "approved", "declined", "withdrawn"])
                        ),
                        name="proposal_status_known",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("trust__in", ["trusted", "own", "unchecked", "outside"])
                        ),
                        name="proposal_trust_known",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("decided_at", None), ("status", "pending")),
                            models.Q(
                                models.Q(("status", "pending"), _negated=True),
                                ("decided_at__isnull", False),
                            ),
                            _connector="OR",
                        ),
                        name="proposal_decided_has_a_time",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Feedback",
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
                    "event",
                    models.CharField(
                        choices=[
                            ("changes_requested", "Asked for changes"),
                            ("accepted", "Accepted the work"),
                            ("cancelled", "Cancelled the work"),
                            ("negative", "Wasn't happy"),
                            ("positive", "Was happy"),
                        ],
                        max_length=20,
                    ),
                ),
                ("text", models.TextField(blank=True)),
                (
                    "standing",
                    models.CharField(
                        choices=[
                            ("staff", "Staff"),
                            ("portal", "Portal"),
                            ("agent_or_app", "Agent Or App"),
                        ],
                        max_length=12,
                    ),
                ),
                ("author_read_outside", models.BooleanField(default=False)),
                ("task_ref", models.CharField(blank=True, max_length=200)),
                ("task_from_outside", models.BooleanField(default=False)),
                (
                    "draft_outcome",
                    models.CharField(
                        choices=[
                            ("none", "No lesson was called for"),
                            ("queued", "A lesson is being drafted"),
                            ("drafted", "A lesson was drafted"),
                            (
                                "duplicate",
                                "The draft repeated an earlier lesson, so it was dropped",
                            ),
                            (
                                "daily_limit",
                                "Not drafted: the agent had reached its limit for the day",
                            ),
                            ("over_budget", "Not drafted: the model budget is spent"),
                            ("failed", "Drafting failed"),
                        ],
                        default="none",
                        max_length=12,
                    ),
                ),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="feedback",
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
                    "lesson",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="feedback",
                        to="memory.note",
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
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="feedback",
                        to="memory.session",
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
                    "proposal",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="feedback",
                        to="governance.proposal",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["agent", "-created_at", "-id"], name="feedback_newest"),
                    models.Index(fields=["company", "task_ref"], name="feedback_task_ref"),
                ],
            },
        ),
        migrations.CreateModel(
            name="SignOn",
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
                ("issuer", models.CharField(max_length=500)),
                ("client_id", models.CharField(max_length=500)),
                ("encrypted_secret", models.TextField()),
                ("required", models.BooleanField(default=False)),
                ("revision", models.UUIDField(default=uuid.uuid4)),
                (
                    "company",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sign_on",
                        to="memory.company",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="StoredReply",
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
                ("idempotency_hash", models.CharField(max_length=64)),
                ("request_hash", models.CharField(max_length=64)),
                ("status", models.PositiveSmallIntegerField()),
                ("body", models.TextField()),
                (
                    "company",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="memory.company",
                    ),
                ),
                (
                    "key",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.apikey",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("key", "idempotency_hash"), name="reply_once")
                ],
            },
        ),
    ]
