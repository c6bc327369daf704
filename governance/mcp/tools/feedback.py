"""Passing on what somebody said of an agent's work."""

from typing import Annotated

from pydantic import Field

from governance.access import lookups
from governance.access.actor import Actor
from governance.actions.review import feedback
from governance.mcp.tools.base import Choice, Placed, tool
from governance.models import Event


class Said(Placed):
    text: str = Field(description="What was said, in its own words.")
    event: Annotated[Event, Choice] = Event.CHANGES_REQUESTED
    agent: str | None = Field(None, description="Whose work, by slug. Yours by default.")
    task_ref: str | None = Field(None, description="The ticket or pull request.")
    subject: str | None = Field(None, description="The customer's id. A session has its own.")
    url: str | None = Field(None, description="Where it was said.")
    author: str | None = Field(None, description="Who said it.")


@tool()
def give_feedback(actor: Actor, given: Said) -> str:
    """Pass on a review of your work or another agent's. A lesson may be drafted from it for a
    person to decide, and you aren't told their decision."""
    assert actor.agent is not None
    received = feedback.give(
        actor=actor,
        agent=lookups.agent(actor, given.agent or actor.agent.slug),
        event=given.event,
        **given.given("text", "task_ref", "project", "subject", "url", "author"),
    )
    return f"Received feedback {received.id}. Don't send it again."
