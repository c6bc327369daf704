import os
from functools import partial

from hypothesis import HealthCheck, Phase
from hypothesis import settings as Settings
from hypothesis.stateful import initialize, run_state_machine_as_test

from memory.search import embedders
from tests.trust.intake import IntakeActions
from tests.trust.ledger import AGENTS
from tests.trust.outcomes import OutcomeActions
from tests.trust.overlaps import OverlapActions
from tests.trust.rules import RuleActions
from tests.trust.sessions import SessionActions
from tests.trust.world import seeds

# TRUST_RUNS=200 searches for longer, and from a new seed each time.
LONGER = int(os.environ.get("TRUST_RUNS", 0))
SEARCH = Settings(
    max_examples=LONGER or 4,
    stateful_step_count=66,
    derandomize=not LONGER,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
    # Seeds don't shrink to anything simpler. A failure lists its actions instead.
    phases=[Phase.generate],
    report_multiple_bugs=False,
)
# A run in which these were all refused would prove nothing.
MUST_HAPPEN = {
    *("save", "edit", "supersede", "delete", "propose", "late report", "keyed save"),
    *("write", "reword", "restore", "check", "remove", "own lesson"),
    *("approve lesson", "approve note", "approve change", "decline"),
    *("withdraw note", "withdraw session", "put back", "link", "useful", "redraft"),
    *("messages", "outside message", "transcript", "checkpoint", "extraction", "applied lesson"),
    "user's words",
    *("add task", "edit task", "give task", "change task", "reassign", "session on task"),
    *("append", "replace", "write over", "delete document", "profile"),
    *("write document", "check document", "restore document"),
    *("approve patch", "approve task", "approve handover", "approve transcript lesson"),
    *("erase note", "erase document", "erase task", "erase session", "erase subject"),
    *("source", "approve fact", "withdraw source", "import", "check import", "withdraw import"),
    *("recommend", "decide", "outcome", "reflect", "roll back", "erase episode"),
    *("check rule", "dismiss rule"),
    *("keep", "keep all", "merge", "undo", "approve and replace", "always serve"),
    *("trust came back", "held change", "subjects as tags"),
}


class Machine(SessionActions, OverlapActions, OutcomeActions, IntakeActions, RuleActions):
    @initialize(seed=seeds)
    def start_work(self, seed):
        self.dice.seed(seed)
        for agent in reversed(AGENTS):
            self.open_session(agent, "")
            self.save(0, None, None, None, "fact")
            self.add_task(0, None, False)
        self.append(0, None, "MEMORY.md")
        self.open_session(AGENTS[0], "")
        self.before = self.snapshot()


def test_the_five_promises_hold_whatever_agents_and_people_do(acme, model, settings, monkeypatch):
    embedder_calls, reached = [], set()

    def down(text):
        embedder_calls.append(text)
        raise embedders.EmbedderUnavailable("The embedder is down.")

    settings.MINUTEBOOK_EMBEDDINGS = "local"
    monkeypatch.setattr(embedders, "read_query", down)
    monkeypatch.setattr(embedders, "read_passages", down)
    # Keys are issued on first use, and must outlast each run's rollback.
    for person in (acme.manager, acme.member, acme.portal):
        assert person.api.key

    run_state_machine_as_test(
        partial(Machine, acme, model, embedder_calls, reached), settings=SEARCH
    )

    # Any change to the product deals other cards, and a short search doesn't draw them all.
    missed = MUST_HAPPEN - reached
    assert len(missed) <= (0 if LONGER else len(MUST_HAPPEN) // 3), missed
