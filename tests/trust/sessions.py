"""Transcripts, checkpoints, and the passes after a session."""

from django.utils import timezone

from governance.actions.company import agents
from tests.cast import ok
from tests.trust.agents import AgentActions
from tests.trust.ledger import AGENTS
from tests.trust.worker import Worker
from tests.trust.world import action, maybe, one_of, picks

speakers = [("assistant", None)] * 3 + [("user", None), ("user", False), ("tool", False)]


class SessionActions(AgentActions, Worker):
    @action(5, who=picks, copy=maybe, speaker=[*speakers, ("tool", True)])
    def say(self, who, copy, speaker):
        run, (role, outside) = self.in_session(who), speaker
        is_outside = outside or (outside is None and role == "user" and bool(run.subject))
        phrase, text = self.compose(run, copy)
        phrase.readers.add(run.agent)
        if role == "user" and not is_outside:
            phrase.of_user, phrase.sources = True, self.ledger.within(text)[1:]
        message = {"role": role, "content": text, "outside": outside}
        [stored] = ok(run.api.post(f"sessions/{run.api.session}/messages", messages=[message]))[
            "results"
        ]
        self.reached.add("outside message" if is_outside else "messages")
        if is_outside:
            phrase.born_marked = True
            run.read_outside_at = run.read_outside_at or timezone.now()
            self.ledger.outside_messages.add(stored["id"])
        return phrase

    @action(3, who=picks, key=[None, "said"], kind=["preference", "correction"])
    def save_what_the_user_said(self, who, key, kind):
        phrase, run = self.say(who, None, ("user", False)), self.in_session(who)
        label = self.ledger.plant(run=run, subject=run.subject, readers={run.agent})
        # As one word, which no rule could tell from an ordinary key.
        key = key and str(label).replace(" ", "_")
        saved = ok(run.api.post("notes", text=str(phrase), kind=kind, key=key))
        assert saved["trust"] == "own"
        run.made.add(saved["id"])
        self.reached.add("user's words")

    @action(3, who=picks, whose=picks)
    def read_transcript(self, who, whose):
        run = self.as_agent(who)
        # With no session, naming a subject's transcript is naming the subject.
        others = (
            one for one in self.runs if one.api.session and (run.api.session or not one.subject)
        )
        response = run.api.get(f"sessions/{one_of(others, whose).api.session}/messages")
        if page := self.answer("transcript", response):
            self.served(run, page["results"])

    @action(2, who=picks, copy=maybe, kind=["fact", "constraint", "task"])
    def checkpoint(self, who, copy, kind):
        run = self.in_session(who)
        (summary, summed_up), (entry, text) = self.compose(run, copy), self.compose(run, copy)
        summary.readers, entry.readers = {run.agent}, {run.agent}
        body = {"summary": summed_up, "notes": [{"text": text, "kind": kind}]}
        saved = ok(run.api.post(f"sessions/{run.api.session}/checkpoint", **body))
        run.made |= {saved["summary"]["id"], saved["results"][0]["id"]}
        self.reached.add("checkpoint")

    @action(4, who=picks, copy=maybe, speaker=speakers, worker_is_up=[True, True, True, False])
    def end_session(self, who, copy, speaker, worker_is_up):
        self.say(who, copy, speaker)
        run = self.in_session(who)
        ok(run.api.post(f"sessions/{run.api.session}/end"))
        run.ended = True
        if worker_is_up:
            self.the_promises_hold()
            self.work()

    @action(2, agent=AGENTS)
    def let_apply_own_lessons(self, agent):
        fields = {"applies_own_lessons": agent not in self.ledger.applying_lessons}
        assert self.as_person("setting", self.cast.admin, agents.update, slug=agent, fields=fields)
        self.ledger.applying_lessons ^= {agent}
