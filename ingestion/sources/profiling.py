"""The job that fetches a project's links, and drafts its profile from them."""

import json
from typing import Any

from governance.access.actor import Actor
from governance.actions.sources import profile_drafts, sources
from governance.actions.sources.profile_drafts import Claim
from governance.errors import Conflict, Refusal
from governance.jobs.runner import Failed, NotYet
from governance.llm.chat import Question
from governance.models import Job, ProfileDrafting
from ingestion.prompting import TEXT, entries, list_of, object_of, one_line, prompt
from ingestion.sources import parts
from memory.models import Source, Status
from memory.models.profile import PROJECT_FIELDS
from memory.scope import Scope

SCHEMA = object_of(
    claims=list_of(quote=TEXT, field={"type": "string", "enum": list(PROJECT_FIELDS)}, text=TEXT)
)
Drafted = tuple[dict[Source, str], list[Claim]]


def draft(job: Job) -> None:
    if (work := profile_drafts.under_way(job)) is None:
        return
    for link in work.links:
        if not link.keys() & {"source", "error"}:
            link.update(_fetched(work, link["url"]))
            profile_drafts.record_links(job, work.links)
            # One a turn, as each may take its full time limit.
            raise NotYet(0)
    kinds = {link["source"]: link["kind"] for link in work.links if "source" in link}
    pages = list(Source.objects.filter(id__in=kinds, status=Status.ACTIVE).defer("text"))
    if not pages:
        # So that running it again fetches them again.
        afresh = [{"url": link["url"], "kind": link["kind"]} for link in work.links]
        profile_drafts.record_links(job, afresh)
        first = work.links[0].get("error", "Its page is no longer in memory.")
        raise Failed(f"None of the links could be read. The first: {first}", retry=False)

    def question(tokens: int) -> Question[Drafted]:
        read = {page: parts.part_of(page, 0, tokens // len(pages)) for page in pages}

        def parse(reply: dict[str, Any]) -> Drafted:
            return read, [
                Claim(*(one_line(entry, name) for name in ("field", "text", "quote")))
                for entry in entries(reply, "claims")
            ]

        shown = [{"kind": kinds[str(page.id)], "text": text} for page, text in read.items()]
        user = json.dumps({"project": work.project.name, "pages": shown}, ensure_ascii=False)
        return Question(prompt(__package__, "profiling"), user, SCHEMA, parse)

    try:
        profile_drafts.save(job, *parts.ask_within(job, parts.room(), question))
    except Conflict as conflict:
        raise Failed(conflict.message, retry=False) from conflict


def _fetched(work: ProfileDrafting, url: str) -> dict[str, str]:
    actor = Actor.system(work.company)
    scope = Scope(work.company_id, project_id=work.project_id)
    try:
        obtained = sources.obtain(actor=actor, url=url)
        source = sources.add(actor=actor, scope=scope, obtained=obtained, distil=False).source
    except Refusal as refusal:
        return {"error": refusal.message}
    return {"source": str(source.id)} if source.served else {"error": "This page was withdrawn."}
