from uuid import UUID

from rest_framework import serializers as s
from rest_framework.response import Response

from governance.access import lookups
from governance.access.roles import Can
from governance.actions import decisions, proposals
from governance.api.base import Call, Paging, Route, list_of, route, shown
from governance.api.fields import OPTIONAL, Count, Input, Many, Text, texts
from governance.api.shapes import (
    ApprovedSerializer,
    DeclinedSerializer,
    ProposalSerializer,
    ReceivedSerializer,
)
from governance.models import ProposalStatus, ProposalType
from memory.models import Kind


class Words(Input):
    text = Text()
    kind = s.ChoiceField(Kind.values, **OPTIONAL)
    tags = texts()
    project = Text()


class NewProposal(Words):
    text = Text(required=True)
    note = s.UUIDField(help_text="Propose a change to this note.", **OPTIONAL)
    subject = Text("With no session, the subject that the words came from.")


class Approval(Words):
    clearable = ("project",)
    version = Count(help_text="The version of the proposal that you read.")
    to_company = s.BooleanField(help_text="Send a lesson to company memory.", **OPTIONAL)
    target_version = Count(help_text="Approve over a note that has since changed.", **OPTIONAL)


class Declining(Input):
    version = Count(help_text="The version of the proposal that you read.")
    reason = Text()


class ProposalFilters(Paging):
    type = Many(s.ChoiceField([*ProposalType.values, "task"]))
    status = Many(s.ChoiceField(ProposalStatus.values))
    agent = Text()


class Proposals(Route):
    @route("list_proposals", query=ProposalFilters, gives={200: list_of(ProposalSerializer)})
    def get(self, call: Call) -> Response:
        """For people: the proposals and lesson drafts that are theirs to decide, oldest first."""
        call.actor.require(Can.READ_MANAGED_FEEDBACK)
        call.scope()
        rows = lookups.proposals(call.actor)
        rows = call.matching(rows, type="type__in", status="status__in", agent="agent__slug")
        return call.paged(ProposalSerializer, rows, oldest_first=True)

    @route("propose", body=NewProposal, gives={202: ReceivedSerializer})
    def post(self, call: Call) -> Response:
        """Propose a company note, or a change to a note. The reply never tells the decision."""
        call.actor.require(Can.PROPOSE)
        scope, target = call.scope(), None
        if "note" in call.data:
            target = lookups.note(
                call.actor, call.data["note"], subject=scope.subject, field="note"
            )
        proposal = proposals.propose(
            actor=call.actor, scope=scope, target=target, **call.pick("text", "kind", "tags")
        )
        return Response(shown(ReceivedSerializer, proposal), status=202)


class OneProposal(Route):
    @route("get_proposal", gives={200: ProposalSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        """For people who could decide it."""
        call.actor.require(Can.READ_MANAGED_FEEDBACK)
        proposal = lookups.one(lookups.proposals(call.actor), "proposal", id=id)
        return Response(shown(ProposalSerializer, proposal))


class Approve(Route):
    @route("approve_proposal", body=Approval, gives={200: ApprovedSerializer})
    def post(self, call: Call, id: UUID) -> Response:
        """Needs the `decide` scope. No key can tick the check, so warned words stay marked."""
        edit = decisions.Edit(
            call.pick("text", "kind", "tags", "project"),
            **call.pick("to_company", "target_version"),
        )
        proposal = decisions.approve(
            actor=call.actor, proposal_id=id, seen_version=call.data["version"], edit=edit
        )
        return Response(shown(ApprovedSerializer, proposal))


class Decline(Route):
    @route("decline_proposal", body=Declining, gives={200: DeclinedSerializer})
    def post(self, call: Call, id: UUID) -> Response:
        """Needs the `decide` scope. Declining is final."""
        proposal = decisions.decline(
            actor=call.actor,
            proposal_id=id,
            seen_version=call.data["version"],
            **call.pick("reason"),
        )
        return Response(shown(DeclinedSerializer, proposal))
