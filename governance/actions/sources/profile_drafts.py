"""A project's profile, drafted by a model from its links. It is marked until a person checks it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import TextChoices
from django.utils import timezone

from governance import jobs
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.company import companies
from governance.actions.core import audit, item_writes
from governance.actions.items import profiles
from governance.actions.sources import source_work, sources
from governance.errors import Conflict, Invalid
from governance.lib import locks, validation
from governance.models import Job, JobKind, ProfileDrafting
from memory.models import Change, Link, LinkKind, Profile, Project, Source, Status
from memory.models.profile import PROJECT_FIELDS, RULE_FIELDS
from memory.trust import Trust

MOST_LINKS = 8
# Of the version that a draft makes, by which it is known again.
DRAFT_REASON = "Drafted from the project's links."
_DRAFTED = "A model drafted it from the project's links, and nobody has checked it."


class LinkedPage(TextChoices):
    WEBSITE = "website"
    STORE_LISTING = "store_listing", "Store listing"
    REVIEWS = "reviews"
    COMPETITOR = "competitor"


@dataclass(frozen=True)
class Claim:
    field: str
    text: str
    quote: str


@transaction.atomic
def start(*, actor: Actor, project: Project, links: Sequence[Mapping[str, str]]) -> ProfileDrafting:
    """Start a draft from links, which replace the project's.

    Each has a `url`, and may have a `kind`.
    """
    actor.require(Can.EDIT_COMPANY_MEMORY)
    kinds = {}
    for link in links:
        url = validation.words(link["url"], "links", sources.URL_LENGTH, required=True)
        companies.require_allowed_url(url, "links")
        kinds[url] = validation.choice(link.get("kind", LinkedPage.WEBSITE), "links", LinkedPage)
    if not 0 < len(kinds) <= MOST_LINKS:
        raise Invalid(f"Give from 1 to {MOST_LINKS} links.", field="links")
    source_work.require_model(actor.company, None, "Drafting a profile")
    locks.memory_of(actor.company.id, None)
    _require_unconfirmed(profiles.of(actor, project))
    for earlier in ProfileDrafting.objects.filter(project=project):
        source_work.drop_job(earlier)
        earlier.delete()
    audit.record(actor, "profile.draft_begun", project, links=len(kinds))
    return ProfileDrafting.objects.create(
        company=actor.company,
        project=project,
        links=[{"url": url, "kind": kind} for url, kind in kinds.items()],
        job=jobs.enqueue(JobKind.DRAFT_PROFILE, actor.company.id, target_id=project.id),
        **actor.as_author,
    )


def under_way(job: Job) -> ProfileDrafting | None:
    rows = ProfileDrafting.objects.select_related("project", "company")
    return rows.filter(job=job, finished_at=None).first()


def record_links(job: Job, links: list[dict[str, str]]) -> None:
    ProfileDrafting.objects.filter(job=job).update(links=links)


@transaction.atomic
def save(job: Job, read: Mapping[Source, str], claims: Sequence[Claim]) -> None:
    """`read` has the text that the model was shown of each source."""
    actor = Actor.system(job.company)
    locks.memory_of(job.company_id, None)
    if (work := under_way(job)) is None:
        return
    if Source.objects.filter(id__in=[one.id for one in read], status=Status.ACTIVE).count() < len(
        read
    ):
        raise Conflict("One of its pages was taken out of memory meanwhile.")
    profile = profiles.of(actor, work.project)
    _require_unconfirmed(profile)
    drafted = profiles.cleaned(dict.fromkeys(PROJECT_FIELDS), of_project=True)

    def keep(claim: Claim) -> None:
        source_work.cited(claim.quote, "\n".join(read.values()))
        text = validation.text(claim.text, "text", validation.NOTE_LENGTH, required=True)
        had = drafted.get(claim.field, "")
        value = [*had, text] if claim.field in RULE_FIELDS else f"{had} {text}"
        drafted.update(profiles.cleaned({claim.field: value}, of_project=True))

    source_work.each_alone(work, claims, keep)
    if work.kept:
        _write(actor, profile, drafted, list(read))
    work.finished_at = timezone.now()
    work.save()


def _write(
    actor: Actor, profile: Profile, fields: Mapping[str, object], read: list[Source]
) -> None:
    vars(profile).update(fields, trust=Trust.OUTSIDE, trust_reason=_DRAFTED)
    how = Change.EDITED if profile.version else Change.CREATED
    if not profile.version:
        vars(profile).update(actor.as_author, version=1)
    item_writes.save(actor, profile, how, reason=DRAFT_REASON)
    # A link's time says which version came from the source, so a new draft has new links.
    # The old ones change kind, because erasing a source must still find the profile's history.
    earlier = Link.objects.filter(from_id=profile.id, kind=LinkKind.DERIVED_FROM)
    for source in Source.objects.filter(id__in=earlier.values("to_id")).only("id"):
        item_writes.link(actor, LinkKind.TRIGGERED_BY, profile, source)
    earlier.delete()
    item_writes.link_to_parents(actor, profile, [source.id for source in read])


def _require_unconfirmed(profile: Profile) -> None:
    if profile.text and not profile.marked:
        raise Conflict(
            "People have confirmed this project's profile, and a draft would switch its rules off. "
            "Edit it instead.",
            code="confirmed",
        )
