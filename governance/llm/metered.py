"""A model call: within the budget, metered, and failing in plain words."""

from typing import TypeVar

from governance.jobs.runner import Failed, OverBudget
from governance.lib.encryption import Undecryptable
from governance.llm import budget, chat
from governance.models import Job, ModelUsage
from memory.models import Agent, Company

T = TypeVar("T")


class TooLong(Failed):
    """The question doesn't fit the model's window."""


def ask(job: Job, question: chat.Question[T]) -> T:
    return ask_for(job.company, job.agent, job.kind, question)


def ask_for(company: Company, agent: Agent | None, purpose: str, question: chat.Question[T]) -> T:
    try:
        endpoint = budget.endpoint(company, agent)
    except Undecryptable as error:
        raise Failed(str(error), retry=False) from error
    if endpoint is None:
        raise Failed("No model is set.", retry=False)
    allowed = budget.monthly_budget(company, agent)
    if allowed is not None and budget.spent_this_month(company, agent) >= allowed:
        raise OverBudget(
            f"This month's budget of {allowed:,} tokens is spent. "
            "Raise it or wait for next month, then run this again."
        )

    def meter(prompt_tokens: int, completion_tokens: int) -> None:
        ModelUsage.objects.create(
            company=company,
            agent=agent,
            model=endpoint.model,
            purpose=purpose,
            prompt_tokens=prompt_tokens,
            completion_tokens=completion_tokens,
        )

    try:
        return chat.ask(endpoint, **vars(question), schema_name=purpose, on_usage=meter)
    except chat.ModelFailure as error:
        if error.too_long:
            raise TooLong(str(error), retry=False) from error
        raise Failed(str(error), retry=error.retryable) from error
