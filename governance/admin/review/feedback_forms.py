from typing import Any

from django import forms

from governance.admin.core import fields
from governance.admin.core.fields import Form
from governance.admin.core.ticks import TickedForm
from governance.models import Event
from memory.models import Agent, Project


class FeedbackForm(Form):
    agent = forms.ChoiceField(label="Whose work?")
    event = forms.ChoiceField(
        label="How was it?",
        widget=forms.RadioSelect,
        initial=Event.CHANGES_REQUESTED,
        choices=[
            (Event.CHANGES_REQUESTED, "It needs changes"),
            (Event.ACCEPTED, "I accept it"),
            (Event.POSITIVE, "It was good"),
            (Event.NEGATIVE, "It was poor"),
            (Event.CANCELLED, "Call the work off"),
        ],
    )
    text = fields.paragraph(
        "Your feedback", "Say what should be different next time.", required=False
    )
    task_ref = fields.optional("Task or ticket", "Optional. It joins up feedback on the same work.")
    task_from_outside = forms.BooleanField(
        label="The task began outside the company",
        required=False,
        help_text="Such as an email from a customer.",
    )
    session = forms.UUIDField(widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, agents: list[Agent] | None = None, **options: Any) -> None:
        super().__init__(*args, **options)
        if agents is None:
            self.drop("agent")
        else:
            self.drop("task_from_outside", "session")
            choices = [(agent.slug, agent.name) for agent in agents]
            # With several, none is chosen for them, or feedback would go to the wrong one.
            choices = choices if len(choices) == 1 else [("", "Choose an agent"), *choices]
            self.fields["agent"].choices = choices  # type: ignore[attr-defined]

    def clean(self) -> None:
        asks_for_changes = self.cleaned_data.get("event") == Event.CHANGES_REQUESTED
        if asks_for_changes and not self.cleaned_data.get("text"):
            self.add_error("text", "Say what should change.")


class OwnLessonForm(TickedForm):
    text = fields.paragraph(
        "Lesson",
        "In your own words it is trusted. If it repeats the feedback, the agent gets it as "
        "information, unless you tick “I checked this”.",
    )
    every_project = forms.BooleanField(label="Use it in every project", required=False)

    own = ("text",)

    def __init__(self, *args: Any, project: Project | None, **options: Any) -> None:
        super().__init__(*args, **options)
        if project:
            only = f"Otherwise it is used only in {project}, which the feedback was about."
            self.fields["every_project"].help_text = only
        else:
            self.drop("every_project")


class PortalAgentsForm(Form):
    agents = forms.MultipleChoiceField(
        label="Agents that the Portal lists", widget=forms.CheckboxSelectMultiple, required=False
    )

    def __init__(self, *args: Any, agents: list[Agent], **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial["agents"] = [agent.slug for agent in agents if agent.in_portal]
        choices = [(agent.slug, agent.name) for agent in agents]
        self.fields["agents"].choices = choices  # type: ignore[attr-defined]
