"""Actions, their outcomes, reflecting on those, and rolling that back."""

from governance.actions.outcomes import outcomes, recommending, reflecting
from governance.actions.oversight import withdrawing
from governance.models import Reflection
from tests.cast import ok
from tests.trust.agents import AgentActions
from tests.trust.ledger import AGENTS
from tests.trust.worker import Worker
from tests.trust.world import action, in_reach, maybe, one_of, owner, picks, ticks

reporters = ["agent", "agent", "agent", "app", "person"]


class OutcomeActions(AgentActions, Worker):
    @action(who=picks, copy=maybe)
    def recommend(self, who, copy):
        run = self.as_agent(who)
        phrase, text = self.compose(run, copy)
        # It searches for the nearest rules, and must be saved though the embedder is down.
        self.step.may_call_out = True
        made = ok(run.api.post("actions", title=text))
        self.reached.add("recommend")
        phrase.readers.add(run.agent)
        run.made.add(made["id"])
        self.served(run, made["rules"])

    @action(2, which=picks, decision=["approved", "rejected", "applied", "applied"], tick=ticks)
    def decide(self, which, decision, tick):
        was = one_of((one for one in self.actions() if one.status in recommending.NEXT), which)
        seen = {"action_id": was.id, "seen_version": was.version, "decision": decision}
        decided = self.as_person("decide", self.cast.manager, recommending.decide, tick, **seen)
        if decided and self.step.ticked:
            self.ledger.tick(decided.text)

    @action(3, by=reporters, who=picks, which=picks, copy=maybe, tick=ticks)
    def record_outcome(self, by, who, which, copy, tick):
        run = self.as_agent(who)
        was = one_of((one for one in self.episodes() if by != "agent" or in_reach(one, run)), which)
        if by == "agent":
            phrase, text = self.compose(run, copy)
        else:
            text = str(phrase := self.ledger.plant(born_marked=by == "app", subject=was.subject))
        self.replaces(phrase, was)
        if by == "person":
            given = {"episode_id": was.id, "fields": {"outcome": text}}
            done = self.as_person("outcome", self.cast.manager, outcomes.record, tick, **given)
            if done:
                self.vouch(done)
        else:
            self.step.by.add("Helpdesk")
            api = run.api if by == "agent" else self.cast.app
            done = self.answer("outcome", api.post(f"episodes/{was.id}/outcome", outcome=text))
        # A reflection's notes follow a correction.
        self.step.by.add("Minutebook")
        if done:
            phrase.readers.add(owner(was))

    @action(3, agent=[AGENTS[0], *AGENTS], with_model=[True, False])
    def reflect(self, agent, with_model):
        given = {"agent": self.cast.agents[agent]}
        if self.as_person("ask to reflect", self.cast.manager, reflecting.start, **given):
            self.work(with_model=with_model)
            self.reached.add("reflect")

    @action(2, who=picks, copy=maybe, tick=ticks, with_model=[True, False])
    def learn_from_an_action(self, who, copy, tick, with_model):
        self.recommend(who, copy)
        self.the_promises_hold()
        self.decide(0, "applied", tick)
        self.the_promises_hold()
        self.record_outcome("agent", who, 0, None, None)
        self.the_promises_hold()
        self.reflect(self.as_agent(who).agent, with_model)

    @action(2, which=picks)
    def roll_back(self, which):
        run = one_of(Reflection.objects.filter(rolled_back=False).order_by("created_at"), which)
        given = {"root": run, "seen_digest": None}
        batch = self.as_person("roll back", self.cast.manager, withdrawing.withdraw, **given)
        self.undone(batch)
        added = map(str, run.conclusions.filter(effect="added").values_list("note_id", flat=True))
        notes = (self.before.notes[id_] for id_ in added)
        self.ledger.withdrawn[batch.id] = {str(note.id) for note in notes if note.version == 1}
