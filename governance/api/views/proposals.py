from uuid import UUID

from rest_framework import serializers as s
from rest_framework.response import Response

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.review import decisions, handovers, patches, proposals
from governance.api.base import Call, Paging, Route, list_of, route, shown
from governance.api.fields import OPTIONAL, Count, Input, Many, Text, texts
from governance.api.serializers.review import (
    ApprovedSerializer,
    DeclinedSerializer,
    ProposalSerializer,
    ReceivedSerializer,
)
from governance.api.views.documents import PatchFields
from governance.errors import Invalid
from governance.models import Proposal, ProposalStatus, ProposalType
from governance.rules.revisions import Patch
from memory.models import Kind, Priority


class Words(Input):
    text = Text()
    kind = s.ChoiceField(Kind.values, **OPTIONAL)
    tags = texts()
    project = Text()


class NewProposal(Words, PatchFields):
    text = Text("A note's words, a document's whole text, or a task's title and description.")
    subject = Text("With no session, the subject that the words came from.")
    note = s.UUIDField(help_text="Propose a change to this note.", **OPTIONAL)
    path = Text("Propose a patch: to your own document if it has this path, else the library's.")
    document = s.UUIDField(help_text="Propose a patch to this document.", **OPTIONAL)
    version = Count(help_text="The version of the document that you saw.", **OPTIONAL)
    assignee = Text("Propose a task for this agent.")
    task = s.UUIDField(help_text="Hand this task over to `assignee`.", **OPTIONAL)
    done_when = Text()
    priority = s.ChoiceField(Priority.values, **OPTIONAL)


_OF_A_NOTE = ("text", "kind", "tags")
_OF_A_TASK = ("assignee", "text", "done_when", "priority")
_OF_A_PATCH = ("text", "append", "old", "new", "version")


class Approval(Words):
    clearable = ("project",)
    version = Count(help_text="The version of the proposal that you read.")
    to_company = s.BooleanField(help_text="Send a lesson to company memory.", **OPTIONAL)
    target_version = Count(help_text="Approve over a note that has since changed.", **OPTIONAL)


class Declining(Input):
    version = Count(help_text="The version of the proposal that you read.")
    reason = Text()


class ProposalFilters(Paging):
    type = Many(s.ChoiceField(ProposalType.values))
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
        """Propose a company note, a change or a task. The reply never tells the decision."""
        call.actor.require(Can.PROPOSE)
        if "assignee" in call.data:
            proposal = _propose_task(call)
        elif call.pick("path", "document"):
            proposal = _propose_patch(call)
        else:
            proposal = _propose_note(call)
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


def _propose_note(call: Call) -> Proposal:
    _take_only(call, "a note", "note", *_OF_A_NOTE)
    scope, target = call.scope(), None
    if "note" in call.data:
        target = lookups.note(call.actor, call.data["note"], subject=scope.subject, field="note")
    words = {"text": ""} | call.pick(*_OF_A_NOTE)
    return proposals.propose(actor=call.actor, scope=scope, target=target, **words)


def _propose_patch(call: Call) -> Proposal:
    _take_only(call, "a patch", "document" if "document" in call.data else "path", *_OF_A_PATCH)
    scope, document = call.scope(), None
    if "document" in call.data:
        document = lookups.document(call.actor, call.data["document"], subject=scope.subject)
    return patches.propose(
        actor=call.actor,
        scope=scope,
        patch=Patch.given(call.data),
        document=document,
        seen_version=call.data.get("version"),
        **call.pick("path"),
    )


def _propose_task(call: Call) -> Proposal:
    _take_only(call, "a task", "task", *_OF_A_TASK)
    scope, task = call.scope(), None
    if "task" in call.data:
        task = lookups.task(call.actor, call.data["task"], subject=scope.subject, field="task")
    return handovers.propose(
        actor=call.actor, scope=scope, fields=call.pick(*_OF_A_TASK), handed_over=task
    )


def _take_only(call: Call, what: str, *names: str) -> None:
    for name in sorted(call.data.keys() - {*names, "project", "subject"}):
        raise Invalid(f"“{name}” doesn't go with proposing {what}.", field=name)
