import os
from functools import partial

from hypothesis import HealthCheck, Phase
from hypothesis import settings as Settings
from hypothesis.stateful import initialize, run_state_machine_as_test

from memory.search import embedders
from tests.trust.ledger import AGENTS
from tests.trust.overseers import OverseerActions
from tests.trust.people import PeopleActions
from tests.trust.sessions import SessionActions
from tests.trust.world import seeds

# TRUST_RUNS=200 searches for longer, and from a new seed each time.
LONGER = int(os.environ.get("TRUST_RUNS", 0))
SEARCH = Settings(
    max_examples=LONGER or 7,
    stateful_step_count=70,
    derandomize=not LONGER,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
    # Seeds don't shrink to anything simpler. A failure lists its actions instead.
    phases=[Phase.generate],
    report_multiple_bugs=False,
)
ONE_MORE = Settings(SEARCH, max_examples=1)
# A run in which these were all refused would prove nothing.
MUST_HAPPEN = {
    *("save", "edit", "supersede", "delete", "propose", "late report", "keyed save"),
    *("write", "reword", "restore", "check", "remove", "own lesson"),
    *("approve lesson", "approve note", "approve change", "decline"),
    *("withdraw note", "withdraw session", "put back", "link", "useful", "redraft"),
    *("messages", "outside message", "transcript", "checkpoint", "extraction", "applied lesson"),
    *("add task", "edit task", "give task", "change task", "reassign", "session on task"),
    *("append", "replace", "write over", "delete document", "profile"),
    *("write document", "check document", "restore document"),
    *("approve patch", "approve task", "approve handover", "approve transcript lesson"),
    *("erase note", "erase document", "erase task", "erase session", "erase subject"),
}
# The short search is too short to be sure of these.
if not LONGER:
    MUST_HAPPEN -= {"edit", "delete", "approve note", "approve task", "erase subject"}


class Machine(SessionActions, PeopleActions, OverseerActions):
    @initialize(seed=seeds)
    def start_work(self, seed):
        self.dice.seed(f"{self.salt}/{seed}")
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
    monkeypatch.setattr(embedders, "embed_query", down)
    monkeypatch.setattr(embedders, "embed_passages", down)
    # Keys are issued on first use, and must outlast each run's rollback.
    for person in (acme.manager, acme.member, acme.portal):
        assert person.api.key

    machine = partial(Machine, acme, model, embedder_calls, reached)
    run_state_machine_as_test(lambda: machine(0), settings=SEARCH)
    # Any change to the product deals other cards, so play on if some never came up.
    for salt in range(1, 20):
        if reached >= MUST_HAPPEN:
            break
        run_state_machine_as_test(lambda salt=salt: machine(salt), settings=ONE_MORE)

    assert MUST_HAPPEN - reached == set()
