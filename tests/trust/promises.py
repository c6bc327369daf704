"""The five promises, and that of withdrawing. Each function looks at the world after one step."""

from dataclasses import dataclass, field

from governance.models import AuditEvent
from memory.models import Note

LEVELS = ["trusted", "own", "unchecked", "outside"]
MARKED = LEVELS[2:]
KEPT = ("text", "trust", "status", "origin", "origin_id", "change", "changed_by_name")


@dataclass
class Step:
    """What the last action was entitled to do."""

    by: str = ""
    by_agent: bool = False
    ticked: bool = False
    may_call_out: bool = False
    erased: set[str] = field(default_factory=set)


@dataclass
class Snapshot:
    notes: dict
    versions: dict
    calls_out: int

    @classmethod
    def take(cls, calls_out):
        notes = Note.objects.select_related("agent").order_by("created_at")
        versions = Note.history.values_list("id", "version", *KEPT)
        return cls(
            {str(note.id): note for note in notes},
            {(str(version[0]), version[1]): version[2:] for version in versions},
            calls_out,
        )


def words_cross_only_by_approval(world):
    for (agent, subject), context in world.contexts.items():
        for phrase in world.ledger.within(context.text):
            assert phrase.may_reach(agent, subject), f"{phrase} reached {agent} ({subject})"


def marked_words_are_information(world):
    for context in world.contexts.values():
        for phrase in world.ledger.within(context.instructions):
            assert not phrase.marked(), f"{phrase} is marked, and was given as an instruction"
        for item in context.items:
            part = context.information if item.trust in MARKED else context.instructions
            assert item.text in part


def only_the_check_raises_trust(world):
    for note_id, was in world.before.notes.items():
        if note_id in world.step.erased:
            continue
        note = world.after.notes[note_id]
        if not world.step.ticked:
            assert LEVELS.index(note.trust) >= LEVELS.index(was.trust), f"{note.text} rose"
        if world.step.by_agent and note_id in world.ledger.vouched:
            assert (note.text, note.status) == (was.text, was.status), "an agent overruled a person"


def every_change_is_kept(world):
    before, after = world.before.versions, world.after.versions
    spared = {key: kept for key, kept in before.items() if key[0] not in world.step.erased}
    assert spared.items() <= after.items(), "history was rewritten"
    assert world.step.erased.isdisjoint(note_id for note_id, _ in after), "erasing left a version"
    for note_id, note in world.after.notes.items():
        assert after[note_id, note.version] == tuple(getattr(note, name) for name in KEPT)
        assert all((note_id, version) in after for version in range(1, note.version))
    for note_id, version in after.keys() - before.keys():
        kept = dict(zip(KEPT, after[note_id, version], strict=True))
        assert kept["changed_by_name"] == (
            "Minutebook" if kept["change"] == "marked" else world.step.by
        )
        assert kept["origin_id"] or kept["origin"] == "session"
        assert AuditEvent.objects.filter(target_id=note_id, details__version=version).exists()


def saves_need_nothing_else(world):
    """The embedder is down throughout, and no worker runs unless an action is the worker."""
    assert world.step.may_call_out or world.after.calls_out == world.before.calls_out


def withdrawn_notes_stay_out(world):
    for note_id in set().union(*world.ledger.withdrawn.values()) & world.after.notes.keys():
        assert world.after.notes[note_id].status == "withdrawn"
    if not world.ledger.withdrawn:
        assert all(note.status != "withdrawn" for note in world.after.notes.values())


PROMISES = (
    words_cross_only_by_approval,
    marked_words_are_information,
    only_the_check_raises_trust,
    every_change_is_kept,
    saves_need_nothing_else,
    withdrawn_notes_stay_out,
)
