"""Plans what only Minutebook's own exports hold: tasks, profiles, sources and links."""

from collections.abc import Callable, Mapping
from typing import Any

from governance.actions import recording, sources
from governance.actions.importing import steps
from governance.actions.importing.steps import Incoming, Step
from governance.entries import EntryType
from governance.errors import Invalid
from governance.models import ImportLine, Outcome
from memory.models import Change, Link, LinkKind, Origin, Profile, Source, Status, Task
from memory.store import bulk
from memory.store import sources as store
from memory.versions import BY_VERSION, Kept

_LINKED_AS: dict[str, str] = {EntryType.TRANSCRIPT: "session"}


def task(incoming: Incoming) -> Step:
    if incoming.scope.agent_id is None:
        raise Invalid("A task belongs to an agent. Import it again, and choose one.")
    known = incoming.known_among(Task.objects.filter(agent=incoming.scope.agent_id))
    if known is None:
        return _add(incoming, lambda fields: Task(**fields, origin=Origin.IMPORT))
    if known.withdrawn:
        return steps.gone(known, "withdrawn")
    wanted = {n: value for n, value in incoming.entry.fields.items() if n != "from_outside"}
    return _change(incoming, known, wanted, steps.loses_trust(known))


def profile(incoming: Incoming) -> Step:
    scope = incoming.scope
    if scope.agent_id or scope.subject:
        return Step(Outcome.SKIPPED, "A profile is the company's, so it isn't for one agent.")
    there = Profile.objects.filter(company=scope.company_id, project=scope.project_id).first()
    if there is None:
        return _add(incoming, lambda fields: Profile(**fields))
    if there.id == incoming.known_id or not there.text:
        remark = "" if there.marked else "All of its rules are off until it is checked."
        return _change(incoming, there, incoming.entry.fields, remark)
    if not steps.differences(there, incoming.entry.fields):
        return Step(Outcome.UNCHANGED)
    return Step(Outcome.SKIPPED, "There is a profile here already, which is left as it is.")


def source(incoming: Incoming) -> Step:
    """Its facts were decided where it came from, so it isn't distilled again unasked."""
    new = Source(**incoming.scope.as_owner, **incoming.entry.fields, **incoming.actor.as_author)
    theirs = Source.objects.filter(company=new.company_id, agent=new.agent_id)
    known = incoming.known_among(theirs.only("status"))
    if known := known or (sources.with_same_text(new) if new.status == Status.ACTIVE else None):
        return steps.unchanged(known) if known.served else steps.gone(known, known.status)

    def write() -> Source:
        store.add(new)
        return new

    return Step(Outcome.NEW, write=write)


def link(incoming: Incoming) -> Step:
    """Only from an item that this import made, so that a file can't tie up what is here."""
    fields = incoming.entry.fields
    ends = ImportLine.objects.filter(foreign_id__in=[fields["from_id"], fields["to_id"]])
    found = ends.filter(run=incoming.run).exclude(outcome__in=[Outcome.FAILED, Outcome.SKIPPED])
    lines = {str(line.foreign_id): line for line in found.defer("entry")}
    start, end = lines.get(fields["from_id"]), lines.get(fields["to_id"])
    if start and start.outcome != Outcome.NEW:
        return Step(Outcome.UNCHANGED)
    if not start or not end or start is end or (start.item_id and not end.item_id):
        return Step(Outcome.SKIPPED, "It joins something that this import doesn't bring in.")
    if fields["kind"] == LinkKind.SUPERSEDES and end.outcome != Outcome.NEW:
        return Step(Outcome.SKIPPED, "A file doesn't supersede what is here already.")
    # Late marks follow these links, and start only from what they lower by version.
    if fields["kind"] == LinkKind.DERIVED_FROM and start.type not in BY_VERSION:
        return Step(Outcome.SKIPPED, f"A {start.type}'s origin isn't carried over.")

    def write() -> Link:
        assert start.item_id and end.item_id
        return Link.objects.get_or_create(
            kind=fields["kind"],
            from_id=start.item_id,
            to_id=end.item_id,
            defaults={
                "company": incoming.actor.company,
                "from_type": _LINKED_AS.get(start.type, start.type),
                "to_type": _LINKED_AS.get(end.type, end.type),
                **incoming.actor.as_author,
            },
        )[0]

    return Step(Outcome.NEW, write=write)


def _add(incoming: Incoming, build: Callable[[Mapping[str, Any]], Kept]) -> Step:
    def write() -> Kept:
        *past, item = steps.versions(incoming, build)
        bulk.add([item], past)
        return item

    return Step(Outcome.NEW, write=write)


def _change(
    incoming: Incoming, item: Task | Profile, wanted: Mapping[str, Any], if_reworded: str
) -> Step:
    if not (changes := steps.edits(incoming, item, wanted)):
        return steps.unchanged(item)
    reworded = bool(changes.keys() & set(item.WORDED))
    if reworded:
        verdict = incoming.verdict(changes).no_higher_than(item.trust, item.trust_reason)
        changes |= verdict.as_fields(incoming.actor, checked=False)
    if reworded and isinstance(item, Task):
        changes["assignment_trusted"] = item.instructs and changes.keys().isdisjoint(
            Task.ASSIGNMENT
        )

    def write() -> Kept:
        vars(item).update(changes)
        recording.save(incoming.actor, item, Change.EDITED, reason=steps.REASON)
        return item

    return Step(Outcome.CHANGED, if_reworded if reworded else "", item.id, write)
