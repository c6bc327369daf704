"""Trying a model's settings without saving them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.company import companies
from governance.jobs.runner import Failed, OverBudget
from governance.llm import budget, greeting, metered
from governance.rules import loosening
from memory.models import Agent, Company
from memory.search.inference.quoting import quotable

SECONDS = 60
# Not the budget, which binds a trial as it is stored.
_TRIED = ("model", "base_url", "ai_key")


@dataclass(frozen=True)
class Trial:
    model: str
    worked: bool
    # The model's answer, or why there is none.
    said: str


def of_company(*, actor: Actor, fields: Mapping[str, Any]) -> Trial:
    """Ask the model that saving `fields` would give the company, by the rules for saving them."""
    actor.require(Can.MANAGE_COMPANY)
    company = Company.objects.get(id=actor.company.id)
    companies.set_model(company, _tried(fields))
    loosening.guard_company(actor, company)
    return _ask(company, None)


def of_agent(*, actor: Actor, slug: str, fields: Mapping[str, Any]) -> Trial:
    """Ask the model that saving `fields` would give the agent, by the rules for saving them."""
    actor.require(Can.MANAGE_AGENTS)
    agent = lookups.agent(actor, slug)
    companies.set_model(agent, _tried(fields))
    loosening.guard_agent(actor, agent)
    return _ask(actor.company, agent)


def _tried(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: fields[name] for name in _TRIED if name in fields}


def _ask(company: Company, agent: Agent | None) -> Trial:
    model = budget.model_of(company, agent)
    try:
        secrets = metered.endpoint_for(company, agent).secrets
        said = metered.ask_for(company, agent, "test", replace(greeting.QUESTION, seconds=SECONDS))
    except (Failed, OverBudget) as failure:
        return Trial(model, worked=False, said=str(failure))
    return Trial(model, worked=True, said=quotable(said, secrets))
