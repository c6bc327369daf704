"""A new company's checklist. It is worked out from what exists, so nobody has to tick it."""

from typing import NamedTuple

from django.urls import reverse

from governance.access import company_lookups, lookups, oversight_lookups
from governance.access.actor import Actor
from governance.access.roles import Can


class FirstStep(NamedTuple):
    title: str
    hint: str
    done: bool
    # The button, for a step that can be taken now.
    label: str = ""
    link: str = ""


def of(actor: Actor) -> list[FirstStep]:
    """Return the steps to the first approved lesson, or none once there has been one."""
    if not actor.can(Can.MANAGE_AGENTS) or oversight_lookups.has_approved_a_lesson(actor):
        return []
    given = lookups.feedback(actor).order_by("-created_at").first()
    agent = given.agent if given else lookups.agents(actor).order_by("created_at").first()

    def page(name: str) -> str:
        return reverse(f"admin:{name}", args=[agent.slug]) if agent else ""

    return [
        FirstStep(
            "Add an agent",
            "An agent is one AI worker, such as the one that answers your support mail.",
            agent is not None,
            "Add an agent",
            reverse("admin:add_agent"),
        ),
        FirstStep(
            "Issue its key",
            "Whoever sets the agent up needs the key to connect it. You can do this step last.",
            company_lookups.keys(actor).filter(agent__isnull=False, revoked_at=None).exists(),
            "Go to its keys",
            page("agent_keys"),
        ),
        FirstStep(
            "Give it feedback",
            "Ask for a change, such as “Always quote prices with tax.” That drafts a lesson.",
            given is not None,
            "Give feedback",
            page("agent_feedback"),
        ),
        FirstStep(
            "Approve the lesson",
            "The draft comes to this inbox, usually within seconds. Once you approve it, the agent "
            "gets it when it next starts.",
            False,
            "See what became of the feedback",
            page("agent_feedback") if given else "",
        ),
    ]
