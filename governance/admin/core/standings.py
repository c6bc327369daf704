"""Tells a person how an agent will get the words that they have just saved."""

from django.contrib import messages

from governance.admin.core.visit import Visit
from memory.models import Episode, Note
from memory.trust import Standing

_UNTIL_CHECKED = {
    Standing.OWN: "as one of its own notes, not as an instruction",
    Standing.INFORMATION: "only as information",
}


def say_saved(visit: Visit, item: Note | Episode, said: str) -> None:
    """Say what happened, with a warning if the item is no instruction.

    People expect their own words to be followed, but editing never raises trust.
    """
    if item.standing == Standing.INSTRUCTION:
        visit.say(said)
        return
    gets = f"{item.agent or 'Every agent'} still gets it {_UNTIL_CHECKED[item.standing]}"
    # An outcome is a record, and is meant to stay the agent's own.
    expected = isinstance(item, Episode) and item.standing == Standing.OWN
    level = messages.SUCCESS if expected else messages.WARNING
    visit.say(f"{said} {gets}, until someone checks it.", level=level)
