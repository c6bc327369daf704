from django.db import models

from memory.models.agent import Agent
from memory.models.base import Authored, Origin, Record, Scoped, Versioned, Vetted, history, one_of
from memory.trust import Trust


class TaskStatus(models.TextChoices):
    BACKLOG = "backlog"
    TODO = "todo", "To do"
    IN_PROGRESS = "in_progress", "In progress"
    BLOCKED = "blocked"
    DONE = "done"
    CANCELLED = "cancelled"


class Priority(models.TextChoices):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"


CLOSED = (TaskStatus.DONE.value, TaskStatus.CANCELLED.value)


class Task(Record, Scoped, Authored, Vetted, Versioned):
    """Work that its agent, the assignee, has to do. Write it only through `memory.store`."""

    # What is asked for, as against the agent's account of how it is going.
    ASSIGNMENT = ("title", "description", "done_when")

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="tasks", db_index=False)
    title = models.TextField()
    description = models.TextField(blank=True)
    done_when = models.TextField(blank=True)
    # The agent's own account of how it is going, which it may write on a person's task too.
    progress = models.TextField(blank=True)
    status = models.CharField(max_length=12, choices=TaskStatus, default=TaskStatus.TODO)
    priority = models.CharField(max_length=10, choices=Priority, default=Priority.MEDIUM)
    from_outside = models.BooleanField(default=False)
    person_approved = models.BooleanField(default=False)
    # The assignment is a person's words still, though the agent's part has lowered `trust`.
    assignment_trusted = models.BooleanField(default=False, db_default=False)
    withdrawn = models.BooleanField(default=False)
    origin = models.CharField(max_length=20, choices=Origin)

    history = history()

    class Meta:
        constraints = (one_of("task", "trust", Trust), one_of("task", "status", TaskStatus))
        indexes = (
            models.Index(fields=["company", "agent", "-created_at", "-id"], name="task_newest"),
            models.Index(
                fields=["company", "agent"],
                condition=~models.Q(status__in=CLOSED),
                name="task_open",
            ),
        )

    @property
    def is_open(self) -> bool:
        return self.status not in CLOSED and not self.withdrawn

    @property
    def instructs(self) -> bool:
        """Whether its assignment is served as an instruction."""
        return self.trust == Trust.TRUSTED or self.assignment_trusted

    @property
    def text(self) -> str:
        return described(self.title, self.description, self.done_when, self.progress)


def described(title: str, description: str, done_when: str, progress: str) -> str:
    labelled = (("", description), ("Done when: ", done_when), ("Progress: ", progress))
    return "\n".join([title, *(label + words for label, words in labelled if words)])
