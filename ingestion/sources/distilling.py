"""The job that turns a source into proposed facts."""

import json
from typing import Any

from governance.actions.sources import distilling, source_work
from governance.actions.sources.distilling import Fact
from governance.errors import Conflict
from governance.jobs.runner import Failed, NotYet
from governance.llm.chat import Question
from governance.models import Distilling, Job
from ingestion.prompting import TEXT, entries, list_of, object_of, one_line, prompt
from ingestion.sources import parts

# The reply quotes what it finds, so a longer part could outgrow it.
PART_TOKENS = 2500
# The quote comes first, so that the model writes each fact from words that it has just found.
SCHEMA = object_of(facts=list_of(quote=TEXT, text=TEXT))


def distil(job: Job) -> None:
    if (work := source_work.under_way(Distilling, job)) is None:
        return
    source = work.source
    try:
        distilling.require_room(source)
    except Conflict as full:
        raise Failed(full.message, retry=False) from full

    def question(tokens: int) -> Question[tuple[str, list[Fact]]]:
        part = parts.part_of(source, work.offset, tokens)

        def parse(reply: dict[str, Any]) -> tuple[str, list[Fact]]:
            found = entries(reply, "facts")
            return part, [Fact(one_line(one, "text"), one_line(one, "quote")) for one in found]

        # As JSON, so that the text can't end its own quotation.
        material = json.dumps(parts.as_shown(source, work.offset, part), ensure_ascii=False)
        return Question(prompt(__package__, "distilling"), material, SCHEMA, parse)

    part, facts = parts.ask_within(job, min(PART_TOKENS, parts.room()), question)
    if distilling.save_part(job, work, part, facts):
        # To the back of the queue, so that a long source doesn't keep a worker to itself.
        raise NotYet(0)
