"""Drafts one lesson from feedback, with the agent's model or without any."""

import json
from typing import Any

from governance.access.actor import Actor
from governance.actions.review import lessons
from governance.jobs.runner import Failed, NotYet
from governance.lib.validation import LESSON_LENGTH
from governance.llm import budget, metered
from governance.llm.chat import BadReply, Question
from governance.models import Feedback, Job
from governance.rules import feedback_target
from ingestion.lessons import neighbours
from ingestion.lessons.excerpt import corrective_sentences
from ingestion.prompting import TEXT, object_of, prompt
from memory.models import Note
from memory.scope import Scope
from memory.text.hidden import without_hidden
from memory.text.screening import find_credential
from memory.trust import Trust

SCHEMA = object_of(lesson=TEXT, same_as={"type": ["integer", "null"]})


def draft(job: Job) -> None:
    comments = lessons.awaiting_draft(job)
    if not comments:
        return
    feedback = comments[0]
    by_model = bool(budget.model_of(feedback.company, feedback.agent))
    behind = feedback_target.material(comments, by_model=by_model)
    if behind and not any(without_hidden(part.text).strip() for part in behind):
        raise Failed(
            "The feedback doesn't say what to change, so there is nothing to draft from. "
            "Use Save as lesson to write one.",
            retry=False,
        )
    scope = Scope(feedback.company_id, feedback.agent_id, feedback.project_id)
    text, same_as = "", None
    if behind and by_model:
        existing = neighbours.to_show(scope, " ".join(part.text for part in behind), Trust.TRUSTED)
        text, same_as = metered.ask(job, question(behind, existing))
    elif behind:
        text = _excerpt(behind)
    recorded = lessons.record_draft(
        actor=Actor.system(feedback.company),
        job=job,
        text=text,
        behind=behind or comments,
        same_as=same_as,
        near=neighbours.near_matches(scope, text),
        by_model=by_model,
    )
    if not recorded:
        raise NotYet(0)


def _excerpt(behind: list[Feedback]) -> str:
    critical = [part.text for part in behind if feedback_target.criticises(part)]
    worded = [part.text for part in behind if part.text]
    return corrective_sentences(critical or worded, LESSON_LENGTH)


def question(behind: list[Feedback], existing: list[Note]) -> Question[tuple[str, Note | None]]:
    # Small numbers, because models miscopy long ids.
    known = dict(enumerate(existing, start=1))

    def parse(reply: dict[str, Any]) -> tuple[str, Note | None]:
        lesson, same_as = reply.get("lesson"), reply.get("same_as")
        if same_as is not None:
            if str(same_as) not in map(str, known):
                raise BadReply("same_as must be null, or the number of an existing lesson.")
            return "", known[int(same_as)]
        if not isinstance(lesson, str) or not without_hidden(lesson).strip():
            raise BadReply("The lesson is missing.")
        if len(lesson.strip()) > LESSON_LENGTH:
            raise BadReply(f"The lesson is longer than {LESSON_LENGTH} characters.")
        if find_credential(lesson):
            raise BadReply("The lesson holds a credential.")
        return lesson.strip(), None

    # As JSON, so that no feedback can end its own quotation.
    material = {
        "feedback": [{"event": part.event, "text": part.text} for part in behind],
        "existing_lessons": [{"number": n, "lesson": note.text} for n, note in known.items()],
    }
    return Question(
        system=prompt(__package__, "prompt"),
        user=json.dumps(material, ensure_ascii=False, indent=1),
        schema=neighbours.with_numbers(SCHEMA, len(known)),
        parse=parse,
    )
