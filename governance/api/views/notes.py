from typing import Any
from uuid import UUID

from django.utils import timezone
from rest_framework import serializers as s

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.items import notes, reading, tasks
from governance.api.base import Call, Hands, Needs, Paging, Reply, Rights, Route, route
from governance.api.fields import (
    OPTIONAL,
    AsOf,
    Count,
    Input,
    Many,
    Output,
    Text,
    Time,
    Until,
    texts,
)
from governance.api.serializers.notes import NoteSerializer, SavedNoteSerializer, VersionSerializer
from governance.api.serializers.working import TaskSerializer
from governance.errors import Invalid
from memory import values
from memory.models import Kind, Note, Origin, Status, Task
from memory.models.note import SAVED_KINDS
from memory.search.filters import Filters
from memory.search.similar import similar_notes
from memory.trust import Trust


class NoteFields(Input):
    text = Text("One thing to remember, up to 2,000 characters.", required=True)
    kind = s.ChoiceField(Kind.values, help_text="A new note is a `fact` by default.", **OPTIONAL)
    key = Text("Saving to a key again makes a new version of its note.")
    summary = Text()
    tags = texts()
    entities = texts()
    metadata = s.JSONField(**OPTIONAL)
    importance = s.FloatField(help_text="From 0 to 1.", **OPTIONAL)
    confidence = s.FloatField(help_text="From 0 to 1.", **OPTIONAL)
    expires_at = Time(help_text="After this, no agent gets it in any way.", **OPTIONAL)
    valid_from = Time(help_text="When it became so. For a new value, now by default.", **OPTIONAL)
    valid_until = Time(help_text="When it stopped being so, or will.", **OPTIONAL)


NOTE_FIELDS = tuple(NoteFields._declared_fields)


KIND_OR_TASK = [*SAVED_KINDS, "task"]


class DerivedNote(NoteFields):
    derived_from = Many(
        s.UUIDField(), "Notes, documents, tasks or sessions. It takes their lowest trust."
    )
    corrects = s.UUIDField(help_text="Links `contradicts` to that note.", **OPTIONAL)


class NewCompanyNote(DerivedNote):
    project = Text()
    subject = Text()


class NewNote(NewCompanyNote):
    kind = s.ChoiceField(
        KIND_OR_TASK,
        help_text="`fact` by default. `task` makes a task, and gives that.",
        **OPTIONAL,
    )
    agent = Text("A person's key names the agent to write for.")


class Seen(Input):
    version = Count(help_text="The version that you saw. Any other is a 409.", **OPTIONAL)


class Why(Seen):
    reason = Text("Shown in the note's history.")


class Successor(NoteFields, Why):
    was_wrong = s.BooleanField(
        help_text="The old note was a mistake, so it never held. By default it held until now.",
        **OPTIONAL,
    )


class NoteEdit(NoteFields, Why):
    clearable = ("expires_at", "valid_from", "valid_until", "project", "key", "summary")
    text = Text()
    project = Text()


class Restoring(Seen):
    to_version = Count()


class OfSubject(Input):
    subject = Text("An agent with no session names the subject that this belongs to.")


class Deleting(OfSubject, Why):
    pass


class VersionPaging(Input):
    limit = Count(500, required=False, default=50)
    cursor = Count(required=False)


class HistoryPaging(VersionPaging, OfSubject):
    pass


class CompanyNoteFilters(Paging):
    kind = Many(s.ChoiceField(Kind.values))
    trust = Many(s.ChoiceField(Trust.values))
    origin = Many(s.ChoiceField(Origin.values))
    status = s.ChoiceField(Status.values, default=Status.ACTIVE.value)
    tag = Many(Text(required=True))
    entity = Many(Text(required=True))
    key = Text()
    project = Text()
    subject = Text()
    since = Time(required=False)
    until = Until(required=False)
    as_of = AsOf(required=False)
    oldest_first = s.BooleanField(required=False)


class NoteFilters(CompanyNoteFilters):
    agent = Text()


class UsefulSerializer(Output):
    id = s.UUIDField()
    importance = s.FloatField()


_FILTERS = "key agent project subject since until".split()
# These can differ among a note's values. Each has its name in `Filters`.
_OF_A_VALUE = {"kind": "kinds", "trust": "trusts", "origin": "origins"}
_OF_A_VALUE |= {"tag": "tags", "entity": "entities", "as_of": "as_of"}


def _to_save(call: Call) -> Rights:
    is_task = call.data.get("kind") == "task"
    return Needs.IN_ACTION if call.actor.agent or is_task else Can.EDIT_AGENT_MEMORY


class Notes(Route):
    @route("list_notes", Can.READ, Hands.ITEMS, query=NoteFilters)
    def get(self, call: Call) -> Reply[list[NoteSerializer]]:
        """An agent's own notes, newest first. A person's key lists every agent's."""
        return _list(call, of_company=False)

    @route("save_note", _to_save, Hands.ITEMS, body=NewNote, status=(201, 200))
    def post(self, call: Call) -> Reply[SavedNoteSerializer]:
        """Save a note in an agent's memory. A duplicate or a known key gives 200."""
        if call.data.get("kind") == "task":
            return _save_task(call)
        if not call.actor.agent and not call.data.get("agent"):
            raise Invalid("Name the agent, or use company/notes.", field="agent")
        return _save(call)


class CompanyNotes(Route):
    @route("list_company_notes", Can.READ, Hands.ITEMS, query=CompanyNoteFilters)
    def get(self, call: Call) -> Reply[list[NoteSerializer]]:
        """The notes that every agent reads, newest first."""
        return _list(call, of_company=True)

    @route(
        "save_company_note",
        Can.EDIT_COMPANY_MEMORY,
        Hands.ITEMS,
        body=NewCompanyNote,
        status=(201, 200),
    )
    def post(self, call: Call) -> Reply[SavedNoteSerializer]:
        """For people. Agents propose company notes instead."""
        return _save(call)


class OneNote(Route):
    @route("get_note", Can.READ, Hands.ITEMS, query=OfSubject)
    def get(self, call: Call, id: UUID) -> Reply[NoteSerializer]:
        """One note. Agents get only what is being served."""
        return Reply(_note(call, id))

    @route("edit_note", Needs.TO_FIND, Hands.ITEMS, query=OfSubject, body=NoteEdit)
    def patch(self, call: Call, id: UUID) -> Reply[NoteSerializer]:
        """Change the fields given, as a new version. Editing never raises trust."""
        note = notes.edit(
            actor=call.actor,
            note=_note(call, id),
            fields=call.pick(*NOTE_FIELDS, "project"),
            **call.seen(),
        )
        return Reply(note)

    @route("delete_note", Needs.TO_FIND, Hands.NOTHING, query=Deleting, status=204)
    def delete(self, call: Call, id: UUID) -> Reply[None]:
        """Stop serving a note. Its history stays."""
        notes.delete(actor=call.actor, note=_note(call, id), **call.seen())
        return Reply()


class History(Route):
    @route("list_note_versions", Can.READ, Hands.VERSIONS, query=HistoryPaging)
    def get(self, call: Call, id: UUID) -> Reply[list[VersionSerializer]]:
        """Every version, newest first."""
        note = reading.note_with_history(call.actor, id, call.data.get("subject"))
        return call.listing(*call.versions(note))


class Restore(Route):
    @route("restore_note", Needs.TO_FIND, Hands.ITEMS, body=Restoring)
    def post(self, call: Call, id: UUID) -> Reply[NoteSerializer]:
        """For people. Bring back an earlier version as a new one. It never raises trust."""
        note = notes.restore(
            actor=call.actor, note=_note(call, id), version=call.data["to_version"], **call.seen()
        )
        return Reply(note)


class Supersede(Route):
    @route(
        "supersede_note", Needs.TO_FIND, Hands.NOTHING, query=OfSubject, body=Successor, status=201
    )
    def post(self, call: Call, id: UUID) -> Reply[NoteSerializer]:
        """Replace a note with a new one, and link the two."""
        successor = notes.supersede(
            actor=call.actor,
            note=_note(call, id),
            fields=call.pick(*NOTE_FIELDS),
            **call.seen() | call.pick("was_wrong"),
        )
        return Reply(successor)


class Useful(Route):
    @route("report_note_useful", Needs.TO_FIND, Hands.NOTHING, query=OfSubject)
    def post(self, call: Call, id: UUID) -> Reply[UsefulSerializer]:
        """For agents. Raises the note's importance for this agent by 0.05, once a session."""
        importance = reading.report_useful(actor=call.actor, note=_note(call, id))
        return Reply({"id": id, "importance": importance})


def _note(call: Call, note_id: UUID) -> Note:
    return lookups.note(call.actor, note_id, subject=call.data.get("subject"))


def _list(call: Call, *, of_company: bool) -> Reply:
    """List notes. An agent, or anyone who names a time, gets each as the value that held then."""
    as_of, is_active = call.data.get("as_of"), call.data["status"] == Status.ACTIVE
    if as_of and not is_active:
        raise Invalid("`as_of` lists what held then, so it takes no `status`.", field="status")
    order = call.pick("oldest_first")
    if not (as_of or (call.actor.agent and is_active)):
        rows = lookups.notes(call.actor, call.scope()).filter(agent__isnull=of_company)
        wanted = ("status", *_FILTERS, *_OF_A_VALUE)
        return call.paged(call.matching(rows, *wanted), **order)
    filters = Filters(**{_OF_A_VALUE[n]: given for n, given in call.pick(*_OF_A_VALUE).items()})
    rows = lookups.notes_that_hold(call.actor, call.scope(), filters, of_company=of_company)
    page = call.page(call.matching(rows, *_FILTERS), **order)
    return call.listing(values.each_at(page.rows, as_of or timezone.now()), page.next_cursor)


def _save(call: Call) -> Reply:
    scope = call.scope()
    note, outcome = notes.save(
        actor=call.actor,
        scope=scope,
        fields=call.pick(*NOTE_FIELDS),
        **call.pick("derived_from", "corrects"),
    )
    more = {"outcome": outcome, "similar": similar_notes(scope, note.text, but=note.id)}
    return _saved(note, NoteSerializer, more)


def _save_task(call: Call) -> Reply:
    fields = call.pick(*DerivedNote._declared_fields)
    task, is_new = tasks.save_as_note(actor=call.actor, scope=call.scope(), fields=fields)
    as_note = {"kind": "task", "text": task.text, "outcome": "created" if is_new else "duplicate"}
    return _saved(task, TaskSerializer, as_note)


def _saved(item: Note | Task, shape: type[Output], more: dict[str, Any]) -> Reply:
    """Reply with the item. A new one needs no receipt, as it holds only what the caller sent."""
    is_new = more["outcome"] == notes.SaveResult.CREATED
    return Reply(item, 201 if is_new else 200, shape, more, handed=[] if is_new else [item])
