"""Loads the candidates for a context, and little more of them than the budget could hold."""

from memory.context import notes, outcomes, selection, working
from memory.context.items import MOST_CHARS_A_TOKEN, Item, Pool, Size, interleaved
from memory.models.note import LESSON_KINDS
from memory.scope import Scope
from memory.search.filters import Filters
from memory.search.query import Hit, Query

MATCHES = 40


def load(scope: Scope, assignment: working.Assignment, budget: Size) -> tuple[Pool, int]:
    """The pool, and how many items there were to choose from."""
    work = Query(assignment.work) if assignment.work.strip() else None
    room = int(min(budget.chars, budget.tokens * MOST_CHARS_A_TOKEN))
    listed = notes.lists(scope, room, assignment.job)
    standing, logs = working.standing_documents(scope, assignment.job)
    standing = working.profiles(scope) + standing
    tasks, open_tasks = working.open_tasks(scope, assignment.task_id)
    record = outcomes.recent(scope)

    could_fit = listed.lesson_length <= room / 2
    lessons = listed.lessons if could_fit else listed.lessons[: listed.most // 2]
    loaded = notes.items([*listed.rules, *(lessons if could_fit else ())])

    def of(ids: list[str]) -> list[Item]:
        return [loaded[note_id] for note_id in ids if note_id in loaded]

    always = [item for item in standing if not item.marked] + of(listed.rules)
    matches: list[Hit] = []
    if work:
        types = ("note", "document", *(["episode"] if record.episodes else ()))
        matches = work.run(scope, Filters(types=types), MATCHES, related_only=True)
        if not (could_fit and selection.all_fit(always, of(lessons), budget)):
            loaded |= notes.items({*_ids(matches)} - loaded.keys())
            # Work is told in a case's words and a lesson in general ones, so meaning counts most.
            nearest = work.nearest(scope, Filters(kinds=LESSON_KINDS), listed.most // 2)
            worded = [item.id for item in of(_ids(matches)) if item.kind in LESSON_KINDS]
            lessons = [*interleaved([worded, nearest]), *lessons]
    whole = {item.id for item in standing + logs}
    passages = working.passages(
        [h.passage_id for h in matches if h.type == "document" and str(h.item_id) not in whole]
    )
    note_lists = [listed.of_subject, listed.summaries, _ids(matches), listed.newest, listed.best]
    turns = list(dict.fromkeys(interleaved(note_lists)))
    loaded |= notes.items(
        {*lessons[: None if could_fit else listed.most], *turns[: listed.most]} - loaded.keys()
    )
    # Marked parts compete for room, or a stranger's words could fill every context.
    marked = [item for item in standing if item.marked]
    matching = [hit.item_id for hit in matches if hit.type == "episode"][: outcomes.MOST_RECENT]
    past = list(interleaved([outcomes.episodes(scope, matching), record.episodes, record.decided]))
    in_turn = [tasks, record.waiting, marked, *map(of, note_lists), past, logs, passages]
    in_parts = {(item.id, item.part) for item in (*standing, *logs, *passages)}
    total = listed.total + open_tasks + len(in_parts) + sum(item.part for item in tasks)
    return Pool(always, of(lessons), in_turn), total + len({i.id for i in record.waiting + past})


def _ids(hits: list[Hit]) -> list[str]:
    return [str(hit.item_id) for hit in hits if hit.type == "note"]
