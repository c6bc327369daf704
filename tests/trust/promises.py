"""The five promises, and that of withdrawing. Each function looks at the world after one step."""

import re
from dataclasses import dataclass, field

from governance.models import AuditEvent
from memory import document_history, item_types
from memory.models import (
    Action,
    Document,
    Episode,
    Message,
    Note,
    Paragraph,
    Passage,
    Profile,
    Task,
)
from tests.trust.ledger import AGENTS

LEVELS = ["trusted", "own", "unchecked", "outside"]
MARKED = LEVELS[2:]
STORY = ("trust", "change", "changed_by_name")
# For each type with a history: where its words are, and what else each version must keep.
KEPT = {
    Note: (("text",), ("status", "origin", "origin_id")),
    Document: (("text",), ("status", "origin", "paragraph_ids")),
    Task: (item_types.TASK.worded, ("status", "origin", "withdrawn", "agent_id")),
    Profile: (("hard_rules", "brand_voice"), ()),
    Action: (("title",), ("status", "origin", "withdrawn")),
    Episode: (("summary", "outcome"), ("origin", "withdrawn")),
}


@dataclass
class Step:
    """What the last action was entitled to do."""

    by: set[str] = field(default_factory=set)
    by_agent: bool = False
    ticked: bool = False
    # Withdrawing or putting back, which may return an item to words and trust that it has had.
    undoing: bool = False
    may_call_out: bool = False
    # An import is one event in the audit log, however many items it makes.
    in_bulk: bool = False
    erased: set[str] = field(default_factory=set)
    # A note's id, and the marked phrases that it was just said to derive from.
    linked: tuple = ("", [])


@dataclass
class Snapshot:
    notes: dict
    documents: dict
    tasks: dict
    profiles: dict
    actions: dict
    episodes: dict
    paragraphs: dict
    versions: dict
    messages: dict
    calls_out: int

    @classmethod
    def take(cls, agents, calls_out):
        items = [_by_id(_with_agents(model, agents)) for model in KEPT]
        versions = {
            (str(row["id"]), row["version"]): _as_kept(model, row)
            for model, (words, rest) in KEPT.items()
            for row in _versions(model, ("id", "version", *words, *rest, *STORY))
        }
        messages = dict(Message.objects.values_list("id", "trust"))
        return cls(*items, _by_id(_every(Paragraph)), versions, messages, calls_out)

    @property
    def items(self):
        return (
            self.notes | self.documents | self.tasks | self.profiles | self.actions | self.episodes
        )

    @property
    def standing(self):
        """Ids of the paragraphs that are in memory now."""
        served = (document for document in self.documents.values() if document.served)
        return {str(id_) for document in served for id_ in document.paragraph_ids}


def _versions(model, names):
    if model is not Document:
        return model.history.values(*names)
    document_history.load(versions := list(model.history.all()))
    return map(vars, versions)


def _by_id(rows):
    return {str(row.id): row for row in rows}


def _every(model):
    """In SQL, because after every step, building the queries costs more than running them."""
    return model.objects.raw(f"SELECT * FROM {model._meta.db_table} ORDER BY created_at")


def _with_agents(model, agents):
    for row in _every(model):
        row.agent = agents.get(row.agent_id)
        yield row


def _as_kept(model, row):
    words, rest = KEPT[model]
    return {"words": [row[name] for name in words]} | {name: row[name] for name in rest + STORY}


def searchable():
    return Passage.objects.values_list("text", "trust", "agent__slug", "subject", "session_id")


def words_cross_only_by_approval(world):
    shown = [(world.context.text, [world.reader[0]], world.reader[1])]
    shown += [(text, [a] if a else AGENTS, subject) for text, _, a, subject, _ in world.passages]
    for text, agents, subject in shown:
        for phrase in world.ledger.within(text):
            for agent in agents:
                assert phrase.may_reach(agent, subject), f"{phrase} reached {agent} ({subject})"


def marked_words_are_information(world):
    context = world.context
    before_the_mark, _, after_it = context.text.partition("<information>")
    unmarked = [(before_the_mark, world.reader[0])]
    # A note's passage has its key on a further line, to be searched and not served.
    unmarked += [
        (re.sub(r"\nzq\S+_\S+$", "", text), agent)
        for text, trust, agent, _, _ in world.passages
        if trust not in MARKED
    ]
    for text, agent in unmarked:
        for phrase in world.ledger.within(text):
            assert not phrase.marked(), f"{phrase} is marked, and stands outside the block"
            is_anothers = phrase.run and phrase.run.agent != agent
            assert phrase.checked_at or not is_anothers, f"{phrase} instructs another agent"
    for item in context.items:
        part = after_it if item.trust in MARKED else before_the_mark
        assert set(world.ledger.within(item.text)) <= set(world.ledger.within(part))
    note_id, marked_parents = world.step.linked
    assert not marked_parents or world.after.notes[note_id].marked, "a link carried no mark"


def people_answer_for_all_instructions(world):
    trusted = [text for text, trust, *_ in world.passages if trust == "trusted"]
    for phrase in world.ledger.within(" ".join([world.context.instructions, *trusted])):
        assert phrase.answered_for, (
            f"{phrase} instructs, and no person wrote, approved or checked it"
        )
    for item in world.context.items:
        assert (item.standing == "instruction") == (item.trust == "trusted")


def only_the_check_raises_trust(world):
    before, after, step = world.before, world.after, world.step
    for name in ("notes", "tasks", "profiles", "actions", "episodes", "paragraphs"):
        earlier, now = getattr(before, name), getattr(after, name)
        for id_ in earlier.keys() & now.keys():
            # Checking a paragraph makes another.
            if name == "paragraphs":
                assert not _rose(earlier[id_].trust, now[id_].trust), f"{now[id_].text} rose"
            elif not step.ticked:
                _rises_only_to_where_it_was(world, earlier[id_], now[id_])
    for id_ in before.messages.keys() & after.messages.keys():
        assert not _rose(before.messages[id_], after.messages[id_]), "a message rose"
    for document in after.documents.values():
        for id_ in document.paragraph_ids:
            assert not _rose(after.paragraphs[str(id_)].trust, document.trust)
    if step.by_agent:
        _people_are_not_overruled(world)


def _rises_only_to_where_it_was(world, was, now):
    """Short of a check, only undoing raises trust, and only that of the very words that had it."""

    def had_before(words, holds):
        same = {name: getattr(now, name) for name in words}
        earlier = now.history.filter(version__lt=now.version, **same)
        world.reached.add("trust came back")
        return world.step.undoing and any(holds(version.instance) for version in earlier)

    # An emptied profile has no words to trust.
    if _rose(was.trust, now.trust) and now.text:
        assert had_before(item_types.of(now).worded, lambda one: one.trust == now.trust), (
            f"{now.text} rose"
        )
    if isinstance(now, Task) and now.instructs and not was.instructs:
        assert had_before(Task.ASSIGNMENT, lambda one: one.instructs), f"{now.text} instructs"
    if isinstance(now, Note) and was.fields_marked and not now.fields_marked:
        assert had_before(item_types.NOTE.worded, lambda one: not one.fields_marked), (
            f"{now.key} is shown"
        )


def _rose(was, now):
    return LEVELS.index(now) < LEVELS.index(was)


def _people_are_not_overruled(world):
    before, after, vouched = world.before, world.after, world.ledger.vouched
    for rows, names in (
        ("notes", ("text", "status")),
        ("tasks", ("title", "description")),
        ("episodes", ("outcome",)),
    ):
        for id_ in vouched & getattr(before, rows).keys():
            for name in names:
                assert getattr(after.items[id_], name) == getattr(before.items[id_], name)
    assert vouched & before.standing <= after.standing, "an agent removed a person's paragraph"
    assert before.profiles.keys() == after.profiles.keys()
    made = after.items | after.paragraphs
    for id_ in made.keys() - before.items.keys() - before.paragraphs.keys():
        assert made[id_].trust != "trusted", "an agent wrote as a person"


def every_change_is_kept(world):
    before, after, erased = world.before.versions, world.after.versions, world.step.erased
    items = world.after.items
    for (item_id, number), was in before.items():
        # Erasing cuts words out of these, and takes a document whose last paragraph has gone.
        if erased and item_id in world.before.documents | world.before.profiles:
            assert ((item_id, number) in after) == (item_id in items)
        elif item_id not in erased:
            assert after.get((item_id, number)) == was, "history was rewritten"
    left = {item_id for item_id, _ in after} - world.after.profiles.keys()
    assert erased.isdisjoint(left | world.after.paragraphs.keys()), "erasing left a version"
    for item_id, item in items.items():
        assert after[item_id, item.version] == _as_kept(type(item), vars(item))
        assert all((item_id, number) in after for number in range(1, item.version))
    for key, kept in after.items():
        if "paragraph_ids" in kept and kept != before.get(key):
            rows = [world.after.paragraphs[str(id_)] for id_ in kept["paragraph_ids"]]
            assert kept["words"][0].split() == " ".join(row.text for row in rows).split()
    for item_id, number in after.keys() - before.keys():
        kept = after[item_id, number]
        by = {"Minutebook"} if kept["change"] == "marked" else world.step.by
        assert kept["changed_by_name"] in by
        assert kept.get("origin_id", True) or kept["origin"] == "session"
        events = AuditEvent.objects.filter(target_id=item_id, details__version=number)
        assert (world.step.in_bulk and number == 1) or events.exists()


def saves_need_nothing_else(world):
    """The embedder is down throughout, and no worker runs unless an action is the worker."""
    assert world.step.may_call_out or world.after.calls_out == world.before.calls_out


def withdrawn_words_stay_out(world):
    after, held = world.after, set().union(*world.ledger.withdrawn.values())
    out = {id_ for id_, note in after.notes.items() if note.status == "withdrawn"}
    flagged = after.tasks | after.paragraphs | after.actions | after.episodes
    out |= {id_ for id_, row in flagged.items() if row.withdrawn}
    assert held & after.items.keys() <= out
    assert held.isdisjoint(str(session_id) for *_, session_id in world.passages)
    assert held.isdisjoint(str(after.paragraphs[id_].session_id) for id_ in after.standing)
    assert out.isdisjoint(after.standing)
    assert world.ledger.withdrawn or not out


PROMISES = (
    words_cross_only_by_approval,
    marked_words_are_information,
    people_answer_for_all_instructions,
    only_the_check_raises_trust,
    every_change_is_kept,
    saves_need_nothing_else,
    withdrawn_words_stay_out,
)
