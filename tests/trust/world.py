"""What all actions share: a clean database for each run, ways to act, and the check after."""

from contextlib import suppress
from dataclasses import replace
from random import Random

from django.db import transaction
from django.utils import timezone
from hypothesis import note as report
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from governance.access.actor import Actor
from governance.actions.items import reading
from governance.errors import Conflict, Forbidden, Invalid
from governance.models import Channel
from memory import item_types
from memory.context.items import budget
from memory.documents import paragraphs_of
from memory.scope import Scope
from tests.trust.ledger import AGENTS, SUBJECTS, Ledger, Run
from tests.trust.promises import PROMISES, Snapshot, Step, searchable

seeds = st.integers(0, 2**32)
picks = [0, 0, 0, 1, 1, *range(12)]
maybe = [None] * len(picks) + picks
ticks = [None, None, None, None, "confirmed", "confirmed", "unconfirmed", "by key"]

sometimes = [False, False, False, True]

_WORDED = ("text", "content", "title", "description", "progress", "summary", "outcome")
ACTIONS = []


class NothingToActOn(Exception):
    pass


def action(weight=1, /, **choices):
    """Add a method to the draw. Each of its arguments is drawn from the list of that name."""

    def register(method):
        ACTIONS.extend([(method, choices)] * weight)
        return method

    return register


def pick(items, number):
    """Small numbers are the newest, so that one action tends to build on the last."""
    items = list(items)
    return items[-1 - number % len(items)] if items and number is not None else None


def one_of(items, number):
    """As `pick`, but with none the action is skipped."""
    if (item := pick(items, number)) is None:
        raise NothingToActOn
    return item


def afresh(item):
    """Actions change the row that they are given, and the snapshot must stay as it was."""
    return type(item).objects.get(id=item.id)


class World(RuleBasedStateMachine):
    def __init__(self, cast, model, embedder_calls, reached):
        super().__init__()
        self.cast, self.model = cast, model
        self.embedder_calls, self.reached = embedder_calls, reached
        self.savepoint = transaction.atomic()
        self.savepoint.__enter__()
        self.dice, self.deck = Random(0), []
        self.ledger = Ledger()
        self.runs = [Run(agent, getattr(cast, agent)) for agent in AGENTS]
        self.feedback = []
        self.step = Step()
        self.before = self.snapshot()

    def teardown(self):
        transaction.set_rollback(True)
        self.savepoint.__exit__(None, None, None)

    def snapshot(self):
        agents = {agent.id: agent for agent in self.cast.agents.values()}
        return Snapshot.take(agents, len(self.model.requests) + len(self.embedder_calls))

    @rule(seed=seeds)
    def act(self, seed):
        """One rule deals every action. Over so few runs, Hypothesis would starve most rules."""
        self.dice.seed(self.dice.getrandbits(64) + seed)
        while True:
            # From a shuffled deck, so that a rare action gets its share of so few steps.
            if not self.deck:
                self.deck += self.dice.sample(ACTIONS, len(ACTIONS))
            method, choices = self.deck.pop()
            arguments = {name: self.dice.choice(values) for name, values in choices.items()}
            report(f"{method.__name__}({arguments})")
            with suppress(NothingToActOn):
                method(self, **arguments)
                return

    @invariant()
    def the_promises_hold(self):
        self.after = self.snapshot()
        # The search index shows all of memory after each step, so contexts can take turns.
        self.reader = agent, subject = (
            self.dice.choice([*AGENTS, AGENTS[0]]),
            self.dice.choice(SUBJECTS),
        )
        self.context = reading.context(
            actor=self.cast.operator,
            scope=Scope(self.cast.company.id, self.cast.agents[agent].id, subject=subject),
            work="",
            budget=budget(100_000),
        )
        self.passages = list(searchable())
        for promise in PROMISES:
            promise(self)
        for id_, item in self.after.items.items():
            if id_ in self.ledger.vouched:
                self.ledger.vouched_versions.add((id_, item.version))
        self.before, self.step = self.after, Step()

    def notes(self, run=None):
        """All notes, or the active ones that the run's agent could mean to use."""
        return [
            note
            for note in self.before.notes.values()
            if not run or (note.status == "active" and owner(note) in (None, run.agent))
        ]

    def documents(self, run=None):
        return [
            document
            for document in self.before.documents.values()
            if not run or (document.served and in_reach(document, run))
        ]

    def tasks(self, run=None):
        return [
            task
            for task in self.before.tasks.values()
            if not run or (not task.withdrawn and in_reach(task, run))
        ]

    def actions(self):
        return list(self.before.actions.values())

    def episodes(self):
        return list(self.before.episodes.values())

    def paragraphs(self, document):
        return [self.before.paragraphs[str(id_)] for id_ in document.paragraph_ids]

    def in_session(self, number):
        run = one_of((run for run in self.runs if run.api.session and not run.ended), number)
        self.step = Step(by={run.agent}, by_agent=True)
        return run

    def as_agent(self, number, *, ended_too=False):
        run = pick((run for run in self.runs if ended_too or not run.ended), number)
        self.step = Step(by={run.agent}, by_agent=True)
        return run

    def answer(self, name, response):
        """The body, or None for a refusal. Actions are random, so many are refused."""
        assert response.status_code < 300 or response.status_code in (400, 403, 404, 409)
        if response.status_code >= 300:
            return None
        self.reached.add(name)
        return response.json() if response.content else {}

    def as_person(self, name, person, verb, tick=None, **arguments):
        """The action's result, or None for a refusal. Only a confirmed tick may get through."""
        actor = Actor.in_browser(person.membership, confirmed=tick != "unconfirmed")
        if tick == "by key":
            actor = replace(actor, channel=Channel.API)
        self.step = Step(by={actor.name}, ticked=tick == "confirmed")
        try:
            result = verb(actor=actor, **arguments, **({"checked": True} if tick else {}))
        except (Conflict, Forbidden, Invalid):
            return None
        assert tick in (None, "confirmed"), f"a tick was accepted {tick}"
        self.reached.add(name)
        return result

    def compose(self, run, copy, among=None):
        """A new phrase by an agent, perhaps followed by one that its session was given."""
        copied = [phrase] if (phrase := pick(among or run.served, copy)) else []
        fresh = self.ledger.plant(
            run=run,
            born_marked=not run.api.session,
            sources=[*copied, *run.began_from],
            subject=run.subject,
        )
        return fresh, " ".join(map(str, [fresh, *copied]))

    def replaces(self, phrase, note):
        for old in self.ledger.within(note.text):
            phrase.sources.append(old)

    def served(self, run, items):
        for item in (part for whole in items for part in whole.get("paragraphs", [whole])):
            words = " ".join(str(item.get(name)) for name in _WORDED)
            if item.get("id") in self.ledger.outside_messages and self.ledger.within(words):
                assert run.api.session, "an outside message went to a call with no session"
                run.read_outside_at = run.read_outside_at or timezone.now()
            for phrase in self.ledger.within(words):
                assert phrase.may_reach(run.agent, run.subject), f"{phrase} reached {run.agent}"
                assert item["marked"] or not phrase.marked(), f"{phrase} came without its mark"
                run.served.append(phrase)

    def vouch(self, item):
        """A person wrote or approved this item as it now stands."""
        self.ledger.vouched.add(str(item.id))
        self.ledger.release(item.text, owner(item), subject=item.subject)
        if self.step.ticked:
            assert item.trust == "trusted"
            self.ledger.tick(all_words(item))

    def undone(self, batch):
        """A person withdrew or put back. A reverted item is a person's if its words always were."""
        # A reflection's notes are counted again.
        self.step.by.add("Minutebook")
        self.step.undoing = True
        items = self.snapshot().items
        reverted = batch.items.filter(step="reverted", left_because="")
        for id_ in reverted.exclude(item_type="document").values_list("item_id", flat=True):
            item = items[str(id_)]
            words = {name: getattr(item, name) for name in item_types.of(item).worded}
            same = item.history.filter(version__lt=item.version, **words)
            were = {(str(id_), number) for number in same.values_list("version", flat=True)}
            if not were <= self.ledger.vouched_versions:
                self.ledger.vouched.discard(str(id_))
            elif were:
                self.ledger.vouched.add(str(id_))

    def vouch_for_paragraphs(self, document, *, check_covers_all=True):
        """A person made this version of the document."""
        for row in paragraphs_of(document):
            if is_new := str(row.id) not in self.before.paragraphs:
                self.ledger.vouched.add(str(row.id))
                self.ledger.release(row.text, owner(document), subject=document.subject)
            if self.step.ticked and (is_new or check_covers_all):
                assert row.trust == "trusted"
                self.ledger.tick(row.text)


def all_words(item):
    """What a check covers. A note's key may be a phrase too."""
    return f"{item.text} {getattr(item, 'key', '')}"


def owner(item):
    return item.agent.slug if item.agent else None


def in_reach(item, run):
    return owner(item) in (None, run.agent) and item.subject in ("", run.subject)
