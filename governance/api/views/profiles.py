from rest_framework import serializers as s

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.items import profiles
from governance.actions.sources import profile_drafts
from governance.api.base import Call, Hands, Reply, Route, route
from governance.api.fields import OPTIONAL, Batch, Input, Text, texts
from governance.api.serializers.sources import DraftingSerializer
from governance.api.serializers.working import ProfileSerializer, ProfileVersionSerializer
from governance.api.views.notes import VersionPaging
from governance.errors import Forbidden
from governance.models import ProfileDrafting
from memory.models import Project
from memory.models.profile import COMPANY_FIELDS, PROJECT_FIELDS


class CompanyProfileEdit(Input):
    clearable = tuple(PROJECT_FIELDS)
    name = Text()
    one_liner = Text()
    stage = Text()
    business_model = Text()
    ideal_customer = Text()
    positioning = Text()
    brand_voice = Text()
    hard_rules = texts("Each stands under HARD STOP in every context.")
    version = s.IntegerField(min_value=0, help_text="Any but the present is a 409.", **OPTIONAL)
    reason = Text("Shown in the profile's history.")


class ProjectProfileEdit(CompanyProfileEdit):
    monetisation = Text()
    known_weaknesses = Text()
    current_focus = Text()
    do_not_touch = texts("Each stands under HARD STOP in the project's contexts.")


class ProjectLink(Input):
    url = Text(required=True)
    kind = s.ChoiceField(profile_drafts.LinkedPage.values, **OPTIONAL)


class ProjectLinks(Input):
    links = Batch(ProjectLink(), profile_drafts.MOST_LINKS)


class OfCompany(Route):
    @route("get_company_profile", Can.READ, Hands.ITEMS)
    def get(self, call: Call) -> Reply[ProfileSerializer]:
        """What people say about the company."""
        return _read(call, None)

    @route("edit_company_profile", Can.EDIT_COMPANY_MEMORY, Hands.NOTHING, body=CompanyProfileEdit)
    def patch(self, call: Call) -> Reply[ProfileSerializer]:
        """Needs the `decide` scope. Changes the fields given."""
        return _save(call, None)

    @route(
        "replace_company_profile", Can.EDIT_COMPANY_MEMORY, Hands.NOTHING, body=CompanyProfileEdit
    )
    def put(self, call: Call) -> Reply[ProfileSerializer]:
        """Needs the `decide` scope. Empties the fields that aren't given."""
        return _save(call, None, **dict.fromkeys(COMPANY_FIELDS))


class OfProject(Route):
    @route("get_project_profile", Can.READ, Hands.ITEMS)
    def get(self, call: Call, slug: str) -> Reply[ProfileSerializer]:
        """What a project adds to the company's profile."""
        return _read(call, slug)

    @route("edit_project_profile", Can.EDIT_COMPANY_MEMORY, Hands.NOTHING, body=ProjectProfileEdit)
    def patch(self, call: Call, slug: str) -> Reply[ProfileSerializer]:
        """Needs the `decide` scope. Changes the fields given."""
        return _save(call, slug)

    @route(
        "replace_project_profile", Can.EDIT_COMPANY_MEMORY, Hands.NOTHING, body=ProjectProfileEdit
    )
    def put(self, call: Call, slug: str) -> Reply[ProfileSerializer]:
        """Needs the `decide` scope. Empties the fields that aren't given."""
        return _save(call, slug, **dict.fromkeys(PROJECT_FIELDS))


class Draft(Route):
    @route("get_profile_draft", Can.READ_ALL_FEEDBACK, Hands.NOTHING)
    def get(self, call: Call, slug: str) -> Reply[DraftingSerializer]:
        """For those who edit profiles: the project's links, and how drafting from them went."""
        project = lookups.project(call.actor, slug)
        return Reply(lookups.one(ProfileDrafting.objects.all(), "draft", project=project))

    @route("draft_profile", Can.EDIT_COMPANY_MEMORY, Hands.NOTHING, body=ProjectLinks, status=202)
    def post(self, call: Call, slug: str) -> Reply[DraftingSerializer]:
        """Needs the `decide` scope and a model. The draft's rules are off until it is checked."""
        project = lookups.project(call.actor, slug)
        work = profile_drafts.start(actor=call.actor, project=project, links=call.data["links"])
        return Reply(work)


class CompanyHistory(Route):
    @route("list_company_profile_versions", Can.READ, Hands.NOTHING, query=VersionPaging)
    def get(self, call: Call) -> Reply[list[ProfileVersionSerializer]]:
        """For people: every version, newest first."""
        return _history(call, None)


class ProjectHistory(Route):
    @route("list_project_profile_versions", Can.READ, Hands.NOTHING, query=VersionPaging)
    def get(self, call: Call, slug: str) -> Reply[list[ProfileVersionSerializer]]:
        """For people: every version, newest first."""
        return _history(call, slug)


def _project(call: Call, slug: str | None) -> Project | None:
    if slug is None:
        return None
    lookups.scope(call.actor, project_slug=slug)
    return lookups.project(call.actor, slug)


def _read(call: Call, slug: str | None) -> Reply:
    profile = profiles.of(call.actor, _project(call, slug))
    return Reply(profile, handed=[profile] if profile.version else [])


def _save(call: Call, slug: str | None, **emptied: None) -> Reply:
    profile = profiles.save(
        actor=call.actor,
        project=_project(call, slug),
        fields=emptied | call.pick(*PROJECT_FIELDS),
        **call.seen(),
    )
    return Reply(profile)


def _history(call: Call, slug: str | None) -> Reply:
    profile = profiles.of(call.actor, _project(call, slug))
    if call.actor.agent:
        raise Forbidden("Only people read the history of a profile.")
    return call.listing(*call.versions(profile))
