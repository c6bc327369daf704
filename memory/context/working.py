"""Loads what a context holds besides notes: the profile, documents and open tasks."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import groupby
from typing import Any, NamedTuple
from uuid import UUID

from django.utils import timezone
from django.utils.text import slugify

from memory import excerpts, sql
from memory.context.items import Item, Section, interleaved
from memory.models import Priority, profile
from memory.models.document import ALWAYS_READ, LOG_PATH, MEMORY, trust_of_path
from memory.models.task import CLOSED, described
from memory.scope import Scope
from memory.trust import Trust, is_marked, rank

LOGS = 3
MOST_TASKS = 50
SUBJECT_PASSAGES = 20
_RULE_LABELS = {"hard_rules": "Hard rule", "do_not_touch": "Do not touch"}
_ProfileRow: Any = NamedTuple("_ProfileRow", [(name, Any) for name in profile.PROJECT_FIELDS])  # type: ignore[misc]

_DOCUMENTS = f"""
WITH readable AS NOT MATERIALIZED (
    SELECT * FROM memory_document d WHERE status = 'active' AND {{in_scope}}
), logs AS (
    SELECT id, path FROM readable
    WHERE agent_id IS NOT NULL AND path >= '0' AND path <= %s AND path ~ %s
), chosen AS (
    SELECT *, array_position(%s::text[], path) AS place FROM readable
    WHERE agent_id IS NULL AND path IN {ALWAYS_READ}
    UNION ALL
    SELECT *, 10 + array_position(%s::text[], lower(path)) FROM readable
    WHERE agent_id IS NOT NULL AND lower(path) = ANY(%s::text[])
    UNION ALL
    SELECT *, NULL FROM readable WHERE id IN (
        SELECT id FROM logs
        WHERE path IN (SELECT DISTINCT path FROM logs ORDER BY path DESC LIMIT {LOGS}))
)
SELECT d.id::text, d.version, d.place, d.path, d.path_marked, d.path_own,
       p.text, p.trust, coalesce(p.placed_earlier, p.version)
FROM chosen d CROSS JOIN unnest(d.paragraph_ids) WITH ORDINALITY AS listed (id, n)
JOIN memory_paragraph p ON p.id = listed.id
ORDER BY d.place, d.path, d.project_id IS NOT NULL, d.subject, d.id, listed.n
"""


class _Paragraph(NamedTuple):
    text: str
    trust: str
    placed: int


def profiles(scope: Scope) -> list[Item]:
    """The company's, then the project's. Each field and each rule is an item."""
    in_scope, params = scope.where("p")
    found = sql.prepared(
        f"""SELECT id::text, version, trust, project_id IS NOT NULL AS of_project,
                   {", ".join(profile.PROJECT_FIELDS)}
            FROM memory_profile p WHERE {in_scope} ORDER BY of_project""",
        params,
    )
    return [
        Item(
            id_,
            version,
            trust,
            kind="profile",
            key=_RULE_LABELS.get(name, label) + (" (this project)" if of_project else ""),
            text=words,
            order=float(of_project),
            type="profile",
            part=part,
            place=Section.HARD_STOP if name in _RULE_LABELS else Section.PROFILE,
        )
        for id_, version, trust, of_project, *fields in found
        for part, (name, label, words) in enumerate(profile.lines(_ProfileRow(*fields)))
    ]


def standing_documents(scope: Scope, job: str) -> tuple[list[Item], list[Item]]:
    """The passages of the always-read documents, and of the last daily logs, latest first."""
    in_scope, params = scope.where("d")
    own = [MEMORY.lower(), *_job_paths(job)]
    # The date furthest ahead on Earth. A log for a later day would push out the real ones.
    latest = f"{timezone.now() + timedelta(hours=14):%Y-%m-%d}.md"
    found = sql.prepared(
        _DOCUMENTS.format(in_scope=in_scope),
        [*params, latest, LOG_PATH, list(ALWAYS_READ), own, own],
    )
    always: list[Item] = []
    logs: list[list[Item]] = []
    by_document = groupby(found, key=lambda row: row[:6])
    for order, ((id_, version, place, *naming), rows) in enumerate(by_document):
        section = Section.DOCUMENTS if place else Section.LOGS
        cut = excerpts.of([_Paragraph(*row[6:]) for row in rows])
        passages = [
            named
            for part, (text, trust) in enumerate(cut)
            for item in [Item(id_, version, trust, "document", "", text, order, "document", part)]
            for named in _under_path(item._replace(place=section), *naming)
        ]
        if place:
            always += passages
        else:
            logs.insert(0, passages[::-1])
    return always, list(interleaved(logs))


def passages(passage_ids: Sequence[int]) -> list[Item]:
    if not passage_ids:
        return []
    found = sql.prepared(
        """SELECT p.id, d.path, d.path_marked, d.path_own, d.id::text, d.version, p.trust,
                  'document', '', p.text,
                  date_part('epoch', d.created_at), 'document', p.position
           FROM unnest(%s::bigint[]) WITH ORDINALITY AS ranked (id, n)
           JOIN memory_passage p USING (id) JOIN memory_document d ON d.id = p.item_id
           ORDER BY ranked.n""",
        [sql.array_literal(passage_ids)],
    )
    return [
        item
        for id_, *row in found
        for passage in [Item(*row[3:])._replace(place=Section.PASSAGES, passage_id=id_)]
        for item in _under_path(passage, *row[:3])
    ]


def of_subject(scope: Scope) -> list[int]:
    """Return the newest passages of the documents that are kept on the scope's subject."""
    shelf, params = scope.shelf("p", scope.agent_id, scope.subject)
    query = f"""SELECT id FROM memory_passage p WHERE {shelf} AND item_type = 'document'
                ORDER BY at DESC, id LIMIT {SUBJECT_PASSAGES}"""
    return [id_ for (id_,) in sql.prepared(query, params)] if scope.subject else []


def _under_path(passage: Item, path: str, marked: bool, own: bool) -> list[Item]:
    """A path is words too, so one that the agent chose is given apart from an instruction."""
    trust = trust_of_path(path, marked=marked, own=own)
    passage = passage._replace(caption=path)
    if is_marked(trust):
        return [passage]
    if rank(trust) <= rank(passage.trust):
        return [passage._replace(key=path)]
    name = f"Document {passage.id[:8]}"
    naming = passage._replace(trust=trust, key=f"{name} is at", text=path, part=-1)
    return [passage._replace(key=name), naming._replace(caption="The name of a document")]


def open_tasks(scope: Scope, task_id: UUID | None) -> tuple[list[Item], int]:
    """The session's own task, then the most pressing. Also how many are open in all."""
    in_scope, params = scope.where("t")
    found = sql.prepared(
        f"""SELECT count(*) OVER (), id::text, version, trust, assignment_trusted, status, priority,
                   date_part('epoch', created_at), title, description, done_when, progress
            FROM memory_task t WHERE status NOT IN {CLOSED} AND NOT withdrawn AND {in_scope}
            ORDER BY id IS NOT DISTINCT FROM %s DESC, status = 'backlog',
                     array_position(%s::text[], priority::text) DESC, created_at, id
            LIMIT {MOST_TASKS}""",
        [*params, task_id, Priority.values],
    )
    items = []
    for _, id_, version, trust, assigned, status, priority, created_at, *words in found:
        title, description, done_when, progress = words
        task = Item(
            id_,
            version,
            trust,
            kind="task",
            key=f"Task {id_} ({status}, {priority} priority)",
            text=described(*words),
            order=created_at,
            type="task",
            place=Section.TASKS,
            brief=described(title, "", done_when, ""),
            caption=f"Task, {priority} priority",
        )
        if assigned and trust != Trust.TRUSTED:
            asked = described(title, description, done_when, "")
            items.append(task._replace(trust=Trust.TRUSTED.value, text=asked))
            task = task._replace(key=f"Progress on task {id_}", text=progress, part=1, brief="")
            task = task._replace(caption="Progress on a task")
        items += [task] if task.text else []
    return items, found[0][0] if found else 0


def _job_paths(job: str) -> list[str]:
    """ "Weekly report" finds `jobs/weekly-report.md`, and so does that path itself."""
    name = job.lower().removeprefix("jobs/").removesuffix(".md")
    return [f"jobs/{n}.md" for n in (name, slugify(name, allow_unicode=True)) if n]
