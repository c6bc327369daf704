from rest_framework import serializers as s
from rest_framework.response import Response

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.items import profiles, reading
from governance.actions.sources import profile_drafts
from governance.api.base import Call, Route, list_of, route, shown
from governance.api.fields import OPTIONAL, Batch, Input, Text, texts
from governance.api.serializers.sources import DraftingSerializer
from governance.api.serializers.working import ProfileSerializer, ProfileVersionSerializer
from governance.api.views.notes import VersionPaging
from governance.errors import Forbidden
from governance.models import ProfileDrafting
from memory.models import Profile, Project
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


_PROFILE = {200: ProfileSerializer}
_VERSIONS = {200: list_of(ProfileVersionSerializer)}


class OfCompany(Route):
    @route("get_company_profile", gives=_PROFILE)
    def get(self, call: Call) -> Response:
        """What people say about the company."""
        return _read(call, None)

    @route("edit_company_profile", body=CompanyProfileEdit, gives=_PROFILE)
    def patch(self, call: Call) -> Response:
        """Needs the `decide` scope. Changes the fields given."""
        return _save(call, None)

    @route("replace_company_profile", body=CompanyProfileEdit, gives=_PROFILE)
    def put(self, call: Call) -> Response:
        """Needs the `decide` scope. Empties the fields that aren't given."""
        return _save(call, None, **dict.fromkeys(COMPANY_FIELDS))


class OfProject(Route):
    @route("get_project_profile", gives=_PROFILE)
    def get(self, call: Call, slug: str) -> Response:
        """What a project adds to the company's profile."""
        return _read(call, slug)

    @route("edit_project_profile", body=ProjectProfileEdit, gives=_PROFILE)
    def patch(self, call: Call, slug: str) -> Response:
        """Needs the `decide` scope. Changes the fields given."""
        return _save(call, slug)

    @route("replace_project_profile", body=ProjectProfileEdit, gives=_PROFILE)
    def put(self, call: Call, slug: str) -> Response:
        """Needs the `decide` scope. Empties the fields that aren't given."""
        return _save(call, slug, **dict.fromkeys(PROJECT_FIELDS))


class Draft(Route):
    @route("get_profile_draft", gives={200: DraftingSerializer})
    def get(self, call: Call, slug: str) -> Response:
        """For those who edit profiles: the project's links, and how drafting from them went."""
        call.actor.require(Can.READ_ALL_FEEDBACK)
        project = lookups.project(call.actor, slug)
        work = lookups.one(ProfileDrafting.objects.all(), "draft", project=project)
        return Response(shown(DraftingSerializer, work))

    @route("draft_profile", body=ProjectLinks, gives={202: DraftingSerializer})
    def post(self, call: Call, slug: str) -> Response:
        """Needs the `decide` scope and a model. The draft's rules are off until it is checked."""
        call.actor.require(Can.EDIT_COMPANY_MEMORY)
        project = lookups.project(call.actor, slug)
        work = profile_drafts.start(actor=call.actor, project=project, links=call.data["links"])
        return Response(shown(DraftingSerializer, work), status=202)


class CompanyHistory(Route):
    @route("list_company_profile_versions", query=VersionPaging, gives=_VERSIONS)
    def get(self, call: Call) -> Response:
        """For people: every version, newest first."""
        return _history(call, None)


class ProjectHistory(Route):
    @route("list_project_profile_versions", query=VersionPaging, gives=_VERSIONS)
    def get(self, call: Call, slug: str) -> Response:
        """For people: every version, newest first."""
        return _history(call, slug)


def _project(call: Call, slug: str | None) -> Project | None:
    if slug is None:
        return None
    lookups.scope(call.actor, project_slug=slug)
    return lookups.project(call.actor, slug)


def _profile(call: Call, slug: str | None) -> Profile:
    call.actor.require(Can.READ)
    return profiles.of(call.actor, _project(call, slug))


def _read(call: Call, slug: str | None) -> Response:
    profile = _profile(call, slug)
    reading.hand_over(call.actor, [profile] if profile.version else [])
    return Response(shown(ProfileSerializer, profile))


def _save(call: Call, slug: str | None, **emptied: None) -> Response:
    call.actor.require(Can.EDIT_COMPANY_MEMORY)
    profile = profiles.save(
        actor=call.actor,
        project=_project(call, slug),
        fields=emptied | call.pick(*PROJECT_FIELDS),
        seen_version=call.data.get("version"),
        **call.pick("reason"),
    )
    return Response(shown(ProfileSerializer, profile))


def _history(call: Call, slug: str | None) -> Response:
    profile = _profile(call, slug)
    if call.actor.agent:
        raise Forbidden("Only people read the history of a profile.")
    return call.listing(ProfileVersionSerializer, *call.versions(profile))
