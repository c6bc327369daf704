"""Proposing a task for an agent, and what approving it writes."""

import json
from collections.abc import Mapping
from typing import Any

from django.db import transaction

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import item_writes, late_marks
from governance.actions.items import tasks
from governance.actions.review import proposals
from governance.errors import Conflict, Invalid
from governance.models import Proposal, ProposalType, Warned
from governance.rules import vetting
from governance.rules.vetting import Verdict
from memory.models import Change, Origin, Priority, Task, TaskStatus
from memory.scope import Scope
from memory.text.cleaning import fingerprint
from memory.trust import Trust


@transaction.atomic
def propose(
    *, actor: Actor, scope: Scope, fields: Mapping[str, Any], handed_over: Task | None = None
) -> Proposal:
    """Propose a new task, or hand one over. What `fields` leaves out comes from that one."""
    actor.require(Can.PROPOSE)
    assignee = lookups.agent(actor, fields["assignee"], field="assignee")
    item_writes.begin(actor, None)
    if handed_over and not handed_over.is_open:
        raise Conflict("This task is no longer open, so it can't be handed over.")
    if handed_over and handed_over.agent_id == assignee.id:
        raise Invalid("That agent has this task already.", field="assignee")
    old = handed_over or Task()
    words = tasks.from_text(fields.get("text", f"{old.title}\n{old.description}"))
    text = "\n".join(part for part in words.values() if part)
    details = tasks.cleaned({n: fields.get(n, getattr(old, n)) for n in ("done_when", "priority")})
    verdict = vetting.vet(actor, text, *words.values(), details["done_when"])
    if handed_over and handed_over.marked:
        verdict = verdict.joined(Verdict(Trust(handed_over.trust), "", (handed_over.id,)))
    said = [text, details["done_when"], str(handed_over and handed_over.id)]
    proposal = Proposal(
        project_id=old.project_id or scope.project_id,
        subject=scope.subject or old.subject,
        type=ProposalType.TASK,
        assignee=assignee,
        handed_over=handed_over,
        text=text,
        done_when=details["done_when"],
        task_priority=details["priority"],
        fingerprint=fingerprint(json.dumps(said)),
        warnings=[Warned.OUTSIDE_TASK.value] if old.from_outside else [],
    )
    return proposals.offer(actor, proposal, verdict)


def approve(
    actor: Actor,
    proposal: Proposal,
    fields: Mapping[str, Any],
    verdict: Verdict,
    *,
    reason: str,
    checked: bool,
) -> None:
    """The assignee gets a new task, so it reads only the words that were approved."""
    old = proposal.handed_over
    if old and not old.is_open:
        raise Conflict("The task to hand over is no longer open. Decline this proposal.")
    if old and _has_changed_hands(old, proposal):
        raise Conflict("The task has since gone to another agent. Decline this proposal.")
    if old and old.from_outside:
        verdict = verdict.no_higher_than(Trust.OUTSIDE, late_marks.BEGAN_OUTSIDE)
    task = Task(
        company=actor.company,
        agent_id=proposal.assignee_id,
        project_id=fields["project_id"],
        # The work is still for that customer, and no other's session may read it.
        subject=old.subject if old else "",
        done_when=proposal.done_when,
        priority=proposal.task_priority or Priority.MEDIUM,
        from_outside=bool(old and old.from_outside),
        origin=Origin.PROPOSAL,
        person_approved=True,
        **{name: getattr(proposal, name) for name in actor.as_author},
        **tasks.from_text(fields["text"]),
        **verdict.as_fields(actor, checked=checked),
    )
    item_writes.save(actor, task, Change.CREATED, reason=reason, checked=checked)
    parents = [*proposal.repeated_ids, proposal.session_id, proposal.handed_over_id]
    item_writes.link_to_parents(actor, task, filter(None, parents))
    proposal.task = task
    if old:
        old.status = TaskStatus.CANCELLED
        item_writes.save(actor, old, Change.EDITED, reason=f"Handed over to {proposal.assignee}.")
        proposal.target_version = old.version


def _has_changed_hands(task: Task, proposal: Proposal) -> bool:
    return task.agent_id == proposal.assignee_id or proposal.agent_id not in (None, task.agent_id)
