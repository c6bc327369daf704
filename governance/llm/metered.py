"""A model call on behalf of a job: within the budget, metered, and failing in plain words."""

from typing import TypeVar

from governance.encryption import Undecryptable
from governance.jobs.runner import Failed, OverBudget
from governance.llm import budget, chat
from governance.models import Job, ModelUsage

T = TypeVar("T")


class TooLong(Failed):
    """The question doesn't fit the model's window."""


def ask(job: Job, question: chat.Question[T]) -> T:
    try:
        endpoint = budget.endpoint(job.company, job.agent)
    except Undecryptable as error:
        raise Failed(str(error), retry=False) from error
    if endpoint is None:
        raise Failed("No model is set.", retry=False)
    allowed = budget.monthly_budget(job.company, job.agent)
    if allowed is not None and budget.spent_this_month(job.company, job.agent) >= allowed:
        raise OverBudget(
            f"This month's budget of {allowed:,} tokens is spent. "
            "Raise it or wait for next month, then run this again."
        )

    def meter(prompt_tokens: int, completion_tokens: int) -> None:
        ModelUsage.objects.create(
            company=job.company,
            agent=job.agent,
            model=endpoint.model,
            purpose=job.kind,
            prompt_tokens=prompt_tokens,
            completion_tokens=completion_tokens,
        )

    try:
        return chat.ask(endpoint, **vars(question), schema_name=job.kind, on_usage=meter)
    except chat.ModelFailure as error:
        if error.too_long:
            raise TooLong(str(error), retry=False) from error
        raise Failed(str(error), retry=error.retryable) from error
