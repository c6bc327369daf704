from typing import Any
from uuid import UUID

from django import forms

from governance.access import lookups
from governance.access.actor import Actor
from governance.admin.core import fields
from governance.admin.core.fields import Form, InProject
from governance.admin.items.forms.editing import EditingForm
from governance.admin.review.feedback_forms import FeedbackForm
from memory import item_types
from memory.models import Priority, Task, TaskStatus
from memory.trust import Trust


class TaskForm(EditingForm, InProject):
    no_project = "None"

    title = forms.CharField(widget=forms.TextInput(attrs={"dir": "auto"}))
    description = fields.paragraph("Description", rows=5, required=False)
    done_when = fields.paragraph(
        "Done when", "How the agent can tell that it has finished.", rows=2, required=False
    )
    progress = fields.paragraph(
        "Progress", "The agent keeps this up to date.", rows=2, required=False
    )
    status = forms.ChoiceField(choices=TaskStatus.choices, initial=TaskStatus.TODO.value)
    priority = forms.ChoiceField(choices=Priority.choices, initial=Priority.MEDIUM.value)
    assignee = forms.ChoiceField()
    project = forms.ChoiceField()
    subject = fields.optional(
        "Customer", "Optional. A customer's id: only their sessions will read it."
    )
    from_outside = forms.BooleanField(
        label="It began outside the company",
        required=False,
        help_text="Such as an email from a customer. The agent then gets it as information, "
        "unless you tick “I checked this”. It can't be unticked later.",
    )

    own = (
        *item_types.TASK.worded,
        "status",
        "priority",
        "assignee",
        "project",
        "subject",
        "from_outside",
    )

    def __init__(self, *args: Any, actor: Actor, **options: Any) -> None:
        super().__init__(*args, actor=actor, **options)
        agents = lookups.agents(actor).order_by("name").values_list("slug", "name")
        self.fields["assignee"] = forms.ChoiceField(choices=list(agents))

    @staticmethod
    def initial_for(task: Any) -> dict[str, Any]:
        plain = (*item_types.TASK.worded, "status", "priority", "from_outside", "version")
        return {name: getattr(task, name) for name in plain} | {"assignee": task.agent.slug}


class HandOverForm(Form):
    assignee = forms.ChoiceField()
    checked = fields.the_check()
    version = fields.seen_version()

    def __init__(self, data: Any, *, actor: Actor, task: Task) -> None:
        super().__init__(data, initial={"version": task.version})
        others = lookups.agents(actor).exclude(id=task.agent_id).order_by("name")
        choices = [("", "Choose an agent"), *others.values_list("slug", "name")]
        self.fields["assignee"] = forms.ChoiceField(label="Hand it over to", choices=choices)
        if task.trust == Trust.TRUSTED:
            self.drop("checked")


class StatusForm(Form):
    status = forms.ChoiceField(choices=TaskStatus.choices)
    version = fields.seen_version()


class TaskFeedbackForm(FeedbackForm):
    """Staff's feedback, which may name one of the agent's tasks."""

    def __init__(self, *args: Any, tasks: list[Task], **options: Any) -> None:
        super().__init__(*args, **options)
        if not tasks:
            return
        choices = [(str(task.id), f"{task.title} ({task.get_status_display()})") for task in tasks]
        self.fields["task"] = forms.TypedChoiceField(
            label="About which task?",
            choices=[("", "None in particular"), *choices],
            coerce=UUID,
            empty_value=None,
            required=False,
        )
        self.fields["task_ref"].label = "Task or ticket in another system"
        self.order_fields(["event", "text", "task"])
