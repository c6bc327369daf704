from typing import Any
from uuid import UUID

from rest_framework import serializers as s

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.review import decisions, handovers, patches, proposals
from governance.api.base import Call, Hands, Paging, Reply, Route, route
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

_OF_A_NOTE = ("text", "kind", "tags")
_OF_A_TASK = ("assignee", "text", "done_when", "priority")
_OF_A_PATCH = ("text", "append", "old", "new", "version")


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

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "assignee" in attrs:
            what, takes = "a task", {"task", *_OF_A_TASK}
        elif "document" in attrs or "path" in attrs:
            what, takes = "a patch", {"document" if "document" in attrs else "path", *_OF_A_PATCH}
        else:
            what, takes = "a note", {"note", *_OF_A_NOTE}
        for name in sorted(attrs.keys() - takes - {"project", "subject"}):
            raise Invalid(f"“{name}” doesn't go with proposing {what}.", field=name)
        return attrs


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
    @route("list_proposals", Can.READ_MANAGED_FEEDBACK, Hands.NOTHING, query=ProposalFilters)
    def get(self, call: Call) -> Reply[list[ProposalSerializer]]:
        """For people: the proposals and lesson drafts that are theirs to decide, oldest first."""
        call.scope()
        rows = lookups.proposals(call.actor)
        rows = call.matching(rows, "type", "status", "agent")
        return call.paged(rows, oldest_first=True)

    @route("propose", Can.PROPOSE, Hands.NOTHING, body=NewProposal, status=202)
    def post(self, call: Call) -> Reply[ReceivedSerializer]:
        """Propose a company note, a change or a task. The reply never tells the decision."""
        if "assignee" in call.data:
            return Reply(_propose_task(call))
        return Reply(_propose_patch(call) if call.pick("path", "document") else _propose_note(call))


class OneProposal(Route):
    @route("get_proposal", Can.READ_MANAGED_FEEDBACK, Hands.NOTHING)
    def get(self, call: Call, id: UUID) -> Reply[ProposalSerializer]:
        """For people who could decide it."""
        return Reply(lookups.one(lookups.proposals(call.actor), "proposal", id=id))


class Approve(Route):
    @route("approve_proposal", Can.DECIDE_MANAGED_LESSONS, Hands.NOTHING, body=Approval)
    def post(self, call: Call, id: UUID) -> Reply[ApprovedSerializer]:
        """Needs the `decide` scope. No key can tick the check, so warned words stay marked."""
        edit = decisions.Edit(
            call.pick("text", "kind", "tags", "project"),
            **call.pick("to_company", "target_version"),
        )
        return Reply(decisions.approve(actor=call.actor, proposal_id=id, edit=edit, **call.seen()))


class Decline(Route):
    @route("decline_proposal", Can.DECIDE_MANAGED_LESSONS, Hands.NOTHING, body=Declining)
    def post(self, call: Call, id: UUID) -> Reply[DeclinedSerializer]:
        """Needs the `decide` scope. Declining is final."""
        return Reply(decisions.decline(actor=call.actor, proposal_id=id, **call.seen()))


def _propose_note(call: Call) -> Proposal:
    scope, target = call.scope(), None
    if "note" in call.data:
        target = lookups.note(call.actor, call.data["note"], subject=scope.subject, field="note")
    words = {"text": ""} | call.pick(*_OF_A_NOTE)
    return proposals.propose(actor=call.actor, scope=scope, target=target, **words)


def _propose_patch(call: Call) -> Proposal:
    scope, document = call.scope(), None
    if "document" in call.data:
        document = lookups.document(call.actor, call.data["document"], subject=scope.subject)
    return patches.propose(
        actor=call.actor,
        scope=scope,
        patch=Patch.given(call.data),
        document=document,
        **call.pick("path"),
        **call.seen(),
    )


def _propose_task(call: Call) -> Proposal:
    scope, task = call.scope(), None
    if "task" in call.data:
        task = lookups.task(call.actor, call.data["task"], subject=scope.subject, field="task")
    return handovers.propose(
        actor=call.actor, scope=scope, fields=call.pick(*_OF_A_TASK), handed_over=task
    )
