"""Loads the candidates for a context, and little more of them than the budget could hold."""

from collections.abc import Iterable
from typing import NamedTuple

from memory.context import (
    conversations,
    matching,
    notes,
    outcomes,
    past,
    presence,
    selection,
    subjects,
    working,
)
from memory.context.items import Assignment, Item, Pool, Section, Size, interleaved
from memory.context.lessons import for_work
from memory.models.note import LESSON_KINDS, RULE_KINDS
from memory.scope import Scope
from memory.search.filters import Filters
from memory.search.query import Hit, Query
from memory.trust import Trust

MATCHES = 40
# Outside a subject, so many earlier messages are offered.
MESSAGES = 8
# A subject's matching messages average no fewer characters than this, with their labels.
_SHORT_MESSAGE, _MOST_MESSAGES = 120, 500
# Lessons' share of the room that is left. Those chosen for the work earn more of it.
_LESSONS, _LESSONS_FOR_WORK = 0.5, 0.75


class Loaded(NamedTuple):
    pool: Pool
    # How many items there were to choose from.
    total: int
    approved_lessons: list[str]
    may_overlap: bool


def load(scope: Scope, assignment: Assignment, budget: Size) -> Loaded:
    work = Query(assignment.work, now=assignment.now) if assignment.work.strip() else None
    listed = notes.lists(scope, budget.room, assignment)
    has = presence.of(scope)
    standing, logs = (
        working.standing_documents(scope, assignment.job) if has.documents else ([], [])
    )
    standing = [*(working.profiles(scope) if has.profiles else ()), *standing]
    tasks, open_tasks = working.open_tasks(scope, assignment.task_id) if has.tasks else ([], 0)
    record = outcomes.recent(scope) if has.actions else outcomes.Record([], [], [])

    could_fit = listed.lesson_length <= budget.room / 2
    lessons = listed.lessons if could_fit else listed.lessons[: listed.most // 2]
    loaded = notes.items([*listed.rules, *(lessons if could_fit else ())], assignment)

    def of(ids: Iterable[str]) -> list[Item]:
        return [loaded[note_id] for note_id in ids if note_id in loaded]

    always = [item for item in standing if not item.marked] + of(listed.rules)
    hits: list[Hit] = []
    if work:
        held = {"note": True, "document": has.documents, "episode": record.episodes}
        types = [name for name, some in held.items() if some]
        wanted = Filters(types=types, as_of=assignment.as_of, ended_too=True)
        hits = work.run(scope, wanted, MATCHES, related_only=True, unburying=True)
    matched = matching.ids(hits, "note")
    left = budget.halved if scope.subject else budget
    if work and not (could_fit and selection.all_fit(always, of(lessons), left)):
        loaded |= notes.items({*matched} - loaded.keys(), assignment)
        worded = [item.id for item in of(matched) if item.kind in LESSON_KINDS]
        lessons = [
            *dict.fromkeys(
                [*for_work(scope, work, worded, int(listed.most * _LESSONS_FOR_WORK)), *lessons]
            )
        ]
    whole = {item.id for item in standing + logs}
    on_subject = [] if assignment.as_of else working.of_subject(scope)
    passages = [
        item._replace(place=Section.SUBJECT) if item.passage_id in on_subject else item
        for item in working.passages([*matching.passage_ids(hits, "document"), *on_subject])
        if item.id not in whole
    ]
    note_lists = [listed.summaries, matched, listed.newest, listed.best]
    turns = list(dict.fromkeys(interleaved(note_lists)))[: listed.most]
    needed = {*lessons[: None if could_fit else listed.most], *turns, *listed.of_subject}
    needed |= {*matched, *(approved := listed.approved_lessons[: listed.most // 2])}
    loaded |= notes.items(needed - loaded.keys(), assignment)
    holding, ended = past.Past([], [])
    if has.past:
        holding, ended = past.load(scope, assignment, *matching.with_a_past(work, hits))
    loaded |= {item.id: item for item in holding}
    always += [item for item in holding if item.kind in RULE_KINDS and item.trust == Trust.TRUSTED]
    said = conversations.Offered([], [], [])
    if has.messages and assignment.with_messages:
        said = _earlier_messages(scope, assignment, work, budget)
    about = subjects.ranked(
        _theirs([*of(listed.of_subject), *of(listed.summaries), *holding, *passages]),
        _theirs([*of(matched), *(item for item in ended if item.id in matched)]),
        _theirs(ended),
        said,
    )
    # Marked parts compete for room, or a stranger's words could fill every context.
    marked = [item for item in standing if item.marked]
    episodes = [hit.item_id for hit in hits if hit.type == "episode"][: outcomes.MOST_RECENT]
    done = list(interleaved([outcomes.episodes(scope, episodes), record.episodes, record.decided]))
    in_turn = [tasks, record.waiting, marked, *map(of, note_lists), holding, ended]
    in_turn += [done, logs, passages, said.matching]
    in_parts = {(item.id, item.part) for item in (*standing, *logs, *passages, *holding)}
    total = listed.total + open_tasks + len(in_parts) + sum(item.part for item in tasks)
    close = {str(hit.item_id) for hit in matching.close(work, hits)} if work else set()
    pressing = [item for item in (*of(matched), *passages) if item.id in close]
    pressing += of([*(id_ for id_ in lessons if id_ in listed.approved_lessons), *approved])
    pool = Pool(
        always,
        _others(of(lessons)),
        [*map(_others, in_turn)],
        about if scope.subject else [],
        lessons_share=_LESSONS_FOR_WORK if work else _LESSONS,
        pressing=_others(pressing),
    )
    total += len({item.id for item in record.waiting + done})
    return Loaded(pool, total, listed.approved_lessons, has.overlaps)


def _earlier_messages(
    scope: Scope, assignment: Assignment, work: Query | None, budget: Size
) -> conversations.Offered:
    hits: list[Hit] = []
    if work:
        most = min(budget.room // _SHORT_MESSAGE + MESSAGES, _MOST_MESSAGES)
        hits = work.run(scope, conversations.filters(scope, assignment), most)
        hits = matching.loose(hits) if scope.subject else matching.close(work, hits)[:MATCHES]
    ids = matching.passage_ids(hits, "message")
    said = conversations.load(scope, assignment, ids, with_latest=bool(scope.subject))
    return said if scope.subject else said._replace(matching=said.matching[:MESSAGES])


def _theirs(items: Iterable[Item]) -> list[Item]:
    return [item for item in items if item.place == Section.SUBJECT]


def _others(items: Iterable[Item]) -> list[Item]:
    return [item for item in items if item.place != Section.SUBJECT]
