"""Which model serves an agent, and what it has spent this month."""

from uuid import UUID

from django.conf import settings
from django.db.models import F, Sum

from governance.lib import encryption
from governance.llm.chat import Endpoint
from governance.models import ModelUsage
from memory.models import Agent, Company, ModelSettings


def model_of(company: Company, agent: Agent | None) -> str:
    return (agent and agent.model) or company.model or str(settings.MINUTEBOOK_MODEL)


def endpoint(company: Company, agent: Agent | None) -> Endpoint | None:
    """Each setting falls back, but a key never travels to an address chosen below its owner.

    Otherwise a manager could point an agent at their own server and collect the install's key.
    """
    model = model_of(company, agent)
    if not model:
        return None
    levels: list[ModelSettings] = [agent, company] if agent else [company]
    api_key = ""
    for level in levels:
        api_key = api_key or encryption.decrypt(level.encrypted_ai_key)
        if level.base_url:
            return Endpoint(model, level.base_url, api_key, from_operator=False)
    api_key = api_key or settings.OPENAI_API_KEY
    return Endpoint(model, settings.OPENAI_BASE_URL, api_key, from_operator=True)


def monthly_budget(company: Company, agent: Agent | None) -> int | None:
    if agent and agent.monthly_token_budget is not None:
        return agent.monthly_token_budget
    return company.monthly_token_budget


def spent_this_month(company: Company, agent: Agent | None) -> int:
    return spent_by_agent(company, agent=agent).get(agent.id if agent else None, 0)


def spent_by_agent(company: Company, **only: object) -> dict[UUID | None, int]:
    usage = ModelUsage.objects.filter(
        company=company, created_at__gte=company.start_of_month(), **only
    )
    tokens = Sum(F("prompt_tokens") + F("completion_tokens"))
    return dict(usage.values_list("agent_id").annotate(tokens=tokens))
