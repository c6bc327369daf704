"""What the review form says that approving without "I checked this" would make."""

from typing import NamedTuple

from governance.access import lookups
from governance.access.actor import Actor
from governance.actions.review import decisions
from governance.models import Proposal
from memory.models import Note
from memory.text.cleaning import fingerprint
from memory.trust import Standing, standing_of

_BUTTONS = {
    Standing.INSTRUCTION: "Approve as an instruction",
    Standing.OWN: "Approve as the agent's own note",
    Standing.INFORMATION: "Approve as information",
}
_TICK = "Tick it if you have read every word and want agents to follow it as an instruction."
_HELP = {
    Standing.INSTRUCTION: (
        "Not needed here: a lesson with no warning becomes an instruction once you approve it."
    ),
    Standing.OWN: f"{_TICK} Without it the agent keeps it as one of its own notes.",
    Standing.INFORMATION: f"{_TICK} Without it they get it only as information to check.",
}


class Unticked(NamedTuple):
    button: str
    help: str


def unticked(actor: Actor, proposal: Proposal, *, newly_warned: bool) -> Unticked:
    """Return the button's label and the tick's help. `newly_warned` is for a rewording."""
    if newly_warned:
        return Unticked(_BUTTONS[Standing.INFORMATION], _HELP[Standing.INFORMATION])
    standing = standing_of(decisions.foresee(actor, proposal, decisions.Edit()).trust)
    twin = _twin(actor, proposal)
    if twin and twin.standing != standing:
        # Rewording would make a new note after all, so the button promises neither.
        said = f"{twin.agent or 'Every agent'} already gets these words as {twin.standing.label}."
        if twin.standing != Standing.INSTRUCTION:
            said += " Approving them as they stand changes that only with this tick."
        return Unticked("Approve", said)
    return Unticked(_BUTTONS[standing], _HELP[standing])


def readers(proposal: Proposal) -> str:
    """Return who would read what approving makes."""
    if proposal.is_lesson:
        return f"{proposal.agent}, and no other agent"
    if proposal.is_task:
        return f"{proposal.assignee}, the assignee"
    agent = proposal.changed.agent if proposal.changed else proposal.recipient
    return str(agent or "Every agent")


def _twin(actor: Actor, proposal: Proposal) -> Note | None:
    """Return the note that has the proposal's words already, which approving would leave as is."""
    if proposal.target or proposal.is_patch or proposal.is_task:
        return None
    place = {"agent": proposal.recipient, "project": proposal.project_id, "subject": ""}
    same = Note.objects.served().filter(fingerprint=fingerprint(proposal.text), kind=proposal.kind)
    return lookups.notes(actor).filter(id__in=same.values("id"), **place).first()
