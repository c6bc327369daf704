"""What all actions share: a clean database for each run, ways to act, and the check after."""

from dataclasses import replace
from random import Random

from django.db import transaction
from hypothesis import note as report
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from governance.access.actor import Actor
from governance.actions import reading
from governance.errors import Conflict, Forbidden, Invalid
from governance.models import Channel
from memory.context.items import budget
from memory.scope import Scope
from tests.trust.ledger import AGENTS, SUBJECTS, Ledger, Run
from tests.trust.promises import PROMISES, Snapshot, Step

seeds = st.integers(0, 2**32)
picks = [0, 0, 0, 1, 1, *range(12)]
maybe = [None] * len(picks) + picks
ticks = [None, None, None, None, "confirmed", "confirmed", "unconfirmed", "by key"]

ACTIONS = []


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


class World(RuleBasedStateMachine):
    def __init__(self, cast, model, embedder_calls, reached):
        super().__init__()
        self.cast, self.model = cast, model
        self.embedder_calls, self.reached = embedder_calls, reached
        self.savepoint = transaction.atomic()
        self.savepoint.__enter__()
        self.dice = Random(0)
        self.ledger = Ledger()
        self.runs = [Run(agent, getattr(cast, agent)) for agent in AGENTS]
        self.feedback = []
        self.step = Step()
        self.before = self.snapshot()

    def teardown(self):
        transaction.set_rollback(True)
        self.savepoint.__exit__(None, None, None)

    def snapshot(self):
        return Snapshot.take(len(self.model.requests) + len(self.embedder_calls))

    @rule(seed=seeds)
    def act(self, seed):
        """One rule deals every action. Over so few runs, Hypothesis would starve most rules."""
        self.dice.seed(self.dice.getrandbits(64) + seed)
        method, choices = self.dice.choice(ACTIONS)
        arguments = {name: self.dice.choice(values) for name, values in choices.items()}
        report(f"{method.__name__}({arguments})")
        method(self, **arguments)

    @invariant()
    def the_promises_hold(self):
        self.after = self.snapshot()
        self.contexts = {
            (agent, subject): reading.context(
                actor=self.cast.operator,
                scope=Scope(self.cast.company.id, self.cast.agents[agent].id, subject=subject),
                work="",
                budget=budget(100_000),
            )
            for agent in AGENTS
            for subject in SUBJECTS
        }
        for promise in PROMISES:
            promise(self)
        self.before, self.step = self.after, Step()

    def notes(self, run=None):
        """All notes, or the active ones that the run's agent could mean to use."""
        return [
            note
            for note in self.before.notes.values()
            if not run or (note.status == "active" and owner(note) in (None, run.agent))
        ]

    def as_agent(self, number, *, ended_too=False):
        run = pick((run for run in self.runs if ended_too or not run.ended), number)
        self.step = Step(by=run.agent, by_agent=True)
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
        self.step = Step(by=actor.name, ticked=tick == "confirmed")
        try:
            result = verb(actor=actor, **arguments, **({"checked": True} if tick else {}))
        except (Conflict, Forbidden, Invalid):
            return None
        assert tick in (None, "confirmed"), f"a tick was accepted {tick}"
        self.reached.add(name)
        return result

    def compose(self, run, copy):
        """A new phrase by an agent, perhaps followed by one that its session was given."""
        copied = [phrase] if (phrase := pick(run.served, copy)) else []
        fresh = self.ledger.plant(
            run=run, born_marked=not run.api.session, sources=copied, subject=run.subject
        )
        return fresh, " ".join(map(str, [fresh, *copied]))

    def replaces(self, phrase, note):
        for old in self.ledger.within(note.text):
            phrase.sources.append(old)

    def served(self, run, items):
        for item in items:
            for phrase in self.ledger.within(item["text"]):
                assert phrase.may_reach(run.agent, run.subject), f"{phrase} reached {run.agent}"
                assert item["marked"] or not phrase.marked(), f"{phrase} came without its mark"
                run.served.append(phrase)

    def vouch(self, note):
        """A person wrote or approved this note as it now stands."""
        self.ledger.vouched.add(str(note.id))
        self.ledger.release(note.text, owner(note), subject=note.subject)
        if self.step.ticked:
            assert note.trust == "trusted"
            self.ledger.tick(note.text)


def owner(note):
    return note.agent.slug if note.agent else None
