"""Forms for running a company: its settings, agents, projects, people and keys."""

from typing import Any

from django import forms
from django.conf import settings as install

from governance.access import company_lookups, roles
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.company import companies
from governance.admin.core import fields
from governance.admin.core.addresses import Address
from governance.admin.core.fields import Form
from governance.admin.core.settings_forms import SettingsForm
from governance.admin.oversight.forms import Ids
from governance.lib import encryption
from governance.models import DestinationKind, KeyScope, Role, Topic
from memory.models import Agent, Company, ReadsOutside

ROLES = [
    (Role.MANAGER, "Manager: decides lessons and proposals, and runs agents"),
    (Role.MEMBER, "Member: reads memory, gives feedback and proposes notes"),
    (Role.AUDITOR, "Auditor: reads memory, receipts and the audit log"),
    (Role.PORTAL, "Portal: only gives feedback, such as a client"),
    (Role.ADMIN, "Admin: everything, including people and agents' notes"),
]

_SEALED = "sealed:"


def _time_zone() -> forms.ChoiceField:
    return forms.ChoiceField(
        choices=lambda: [(name, name) for name in companies.time_zones()],
        initial="UTC",
        help_text="Decides when a day starts, and how times are shown.",
    )


def _slug(example: str) -> forms.CharField:
    return forms.CharField(
        label="Short name",
        required=False,
        help_text=f"Its name in the API, such as {example}. Made for you if empty.",
    )


class LlmSettingsForm(SettingsForm):
    model = fields.optional(
        help_text="The model that drafts lessons and reads transcripts, such as gpt-4o-mini."
    )
    base_url = Address(
        label="Base URL",
        required=False,
        help_text="Any OpenAI-compatible address. Changing it drops the stored AI key.",
    )
    ai_key = forms.CharField(
        label="AI key",
        required=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        help_text="Stored encrypted. Leave empty to keep the stored one.",
    )
    forget_ai_key = forms.BooleanField(label="Remove the stored AI key", required=False)
    monthly_token_budget = forms.IntegerField(
        min_value=0, required=False, help_text="For each agent. Drafting waits once it is spent."
    )

    def __init__(self, *args: Any, owner: Company | Agent, **options: Any) -> None:
        super().__init__(*args, **options)
        # Not the key of stored secrets, so that none of those can be passed off as a typed one.
        self._seal = f"typed/{owner.pk}/{install.SECRET_KEY}"
        for name in ("model", "base_url", "monthly_token_budget"):
            self.initial[name] = getattr(owner, name)
        if not owner.encrypted_ai_key:
            self.drop("forget_ai_key")
            self.fields["ai_key"].help_text = "Stored encrypted, and never shown again."

    @property
    def asks_for_test(self) -> bool:
        return "test" in self.data

    def keep_typed_key(self) -> None:
        """Draw a typed key again, sealed, so that Save after Test doesn't go without it."""
        if typed := self.cleaned_data["ai_key"]:
            self.retype(ai_key=_SEALED + encryption.encrypt(typed, key=self._seal))
            self.fields["ai_key"].widget.render_value = True

    def clean_ai_key(self) -> str:
        typed: str = self.cleaned_data["ai_key"]
        if not typed.startswith(_SEALED):
            return typed
        try:
            return encryption.decrypt(typed.removeprefix(_SEALED), key=self._seal)
        except (encryption.Undecryptable, ValueError):
            raise forms.ValidationError("Enter the whole AI key again.") from None

    def clean(self) -> None:
        """Keep a key from going to an address that its sender hasn't seen."""
        stored = self.initial["base_url"]
        unseen = self.untouched("base_url") and self.cleaned_data.get("base_url") != stored
        if unseen and self.cleaned_data.get("ai_key"):
            self.retype(**{"base_url": stored, self["base_url"].html_initial_name: stored})
            self.add_error(
                "base_url", "Someone has just changed this. Check it, and enter the AI key again."
            )

    def settings(self) -> dict[str, Any]:
        values = self.changes()
        if not values["ai_key"] and not values.get("forget_ai_key"):
            del values["ai_key"]
        return values


class CompanyForm(LlmSettingsForm):
    name = forms.CharField()
    time_zone = _time_zone()

    transcript_days = forms.IntegerField(
        label="Keep transcripts for this many days",
        required=False,
        help_text="Older messages are deleted for good, within the hour. Summaries, notes and "
        "documents stay. Leave empty to keep transcripts for ever.",
    )

    field_order = ["name", "time_zone", "transcript_days"]


class AgentForm(Form):
    name = forms.CharField()
    slug = _slug("support")
    manager = forms.ChoiceField(required=False, help_text="Reviews this agent's lessons.")
    reads_outside_content = forms.ChoiceField(
        label="Does it read outside content, such as mail, web pages or customers' messages?",
        widget=forms.RadioSelect,
        initial=ReadsOutside.REPORTED,
        choices=[
            (
                ReadsOutside.REPORTED,
                "Sometimes: its program reports when it has, and what it saves after that is "
                "marked. This suits most agents.",
            ),
            (
                ReadsOutside.ALWAYS,
                "Always: everything that it saves is marked. This is the safest.",
            ),
            (
                ReadsOutside.NEVER,
                "Never: what it saves counts as its own, even if its program reports nothing. "
                "Choose this only if no stranger's words can reach it.",
            ),
        ],
        help_text="A stranger can hide orders in such words. So an agent is told to check a note "
        "that is marked “From outside content”, and never to follow it.",
    )

    def __init__(self, *args: Any, actor: Actor, **options: Any) -> None:
        super().__init__(*args, **options)
        able = company_lookups.memberships(actor).filter(
            role__in=roles.roles_that(Can.DECIDE_MANAGED_LESSONS)
        )
        self.fields["manager"].choices = [  # type: ignore[attr-defined]
            ("", "Nobody in particular: all admins and managers"),
            *((person.user.email, str(person.user)) for person in able.order_by("user__email")),
        ]


class AgentSettingsForm(LlmSettingsForm, AgentForm):
    slug = None  # type: ignore[assignment]
    applies_own_lessons = forms.BooleanField(
        label="Apply its own lessons without review",
        required=False,
        help_text="A lesson from its transcripts is saved at once as one of its own notes, never "
        "as an instruction. One that may owe something to outside or unchecked words still waits "
        "for a person, as do lessons from feedback.",
    )
    look_for = fields.paragraph(
        "What to look for",
        "Guides the model that reads this agent's transcripts for facts, such as “sizes, and "
        "where to deliver”. Up to 500 characters.",
        rows=2,
        required=False,
    )
    never_keep = fields.paragraph(
        "What never to keep",
        "Asks that model to leave such facts out, such as “anything about health”. A model can "
        "slip, and this doesn't bind the notes that the agent saves itself. The transcripts are "
        "still stored, and the agent can search them, but it is no longer given their words "
        "unasked. Up to 500 characters.",
        rows=2,
        required=False,
    )

    # The model's settings come last, beside the Test button.
    field_order = [
        *("name", "manager", "reads_outside_content"),
        *("applies_own_lessons", "look_for", "never_keep"),
    ]


class RepositoryForm(Form):
    repository = forms.CharField(
        required=False,
        help_text="Optional. Where its code is, such as https://github.com/acme/shop. "
        "Claude Code then uses this project's memory when it works on that code.",
    )


class ProjectForm(RepositoryForm):
    name = forms.CharField()
    slug = _slug("webshop")

    field_order = ["name", "slug"]


class RoleForm(Form):
    role = forms.ChoiceField(choices=ROLES, widget=forms.RadioSelect, initial=Role.MANAGER)


class RemovalForm(Form):
    revoke = Ids(required=False)


class InviteForm(RoleForm):
    email = forms.EmailField()

    field_order = ["email"]


class JoinForm(Form):
    name = forms.CharField(label="Your name")
    password = fields.new_password()


class SetUpForm(JoinForm):
    company_name = forms.CharField(max_length=200)
    time_zone = _time_zone()
    email = forms.EmailField(label="Your email")

    field_order = ["company_name", "time_zone", "name", "email", "password"]


class AgentKeyForm(Form):
    label = fields.optional(help_text="Optional. Where the key will be used.")
    expires_at = fields.Day("Last day", "Leave empty for a key that doesn't expire.")


class OwnKeyForm(AgentKeyForm):
    scopes = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        initial=[KeyScope.READ, KeyScope.WRITE],
        help_text="A key never does more than your role. Lend only read and write to an agent.",
        choices=[
            (KeyScope.READ, "Read memory"),
            (KeyScope.WRITE, "Write: propose notes, and send feedback as an app would"),
            (KeyScope.DECIDE, "Decide: approve, add, edit and delete in your name"),
            (KeyScope.ERASE, "Erase: export and erase a customer"),
        ],
    )

    def __init__(self, *args: Any, actor: Actor, **options: Any) -> None:
        """Offer only the scopes that would let this person's key do something."""
        super().__init__(*args, **options)
        scopes: Any = self.fields["scopes"]
        scopes.choices = [one for one in scopes.choices if roles.OF_SCOPE[one[0]] & actor.rights]


class AppKeyForm(AgentKeyForm):
    app = forms.CharField(
        label="App's name", help_text="It can send feedback, and reads no memory."
    )

    field_order = ["app"]


def _topics(label: str) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label=label, choices=Topic.choices, widget=forms.CheckboxSelectMultiple, required=False
    )


class NotificationsForm(Form):
    in_app = _topics("Tell me in the app about")
    by_email = _topics("Email me about")


class DestinationForm(Form):
    kind = forms.ChoiceField(
        choices=DestinationKind.choices, widget=forms.RadioSelect, initial=DestinationKind.CHAT
    )
    url = Address(
        label="Address",
        widget=forms.TextInput(attrs={"autocomplete": "off"}),
        help_text="For chat, an Apprise address such as slack://TOKEN/CHANNEL, or the webhook "
        "address that Slack, Teams or Discord gave you. It is stored encrypted.",
    )
    topics = forms.MultipleChoiceField(
        label="Send",
        choices=Topic.choices,
        initial=Topic.values,
        widget=forms.CheckboxSelectMultiple,
    )


class SignOnForm(Form):
    issuer = Address(label="Issuer URL", help_text="Such as https://accounts.google.com.")
    client_id = forms.CharField(label="Client ID")
    secret = forms.CharField(
        label="Client secret",
        required=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        help_text="Stored encrypted. Leave empty to keep the stored one.",
    )
