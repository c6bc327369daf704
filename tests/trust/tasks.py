"""Tasks, sessions on them, and handing them over."""

from governance.actions.items import tasks
from memory.scope import Scope
from tests.trust.agents import AgentActions
from tests.trust.ledger import AGENTS
from tests.trust.world import action, afresh, maybe, one_of, owner, picks, sometimes, ticks


def other_than(agent):
    return next(other for other in AGENTS if other != agent)


class TaskActions(AgentActions):
    @action(2, who=picks, copy=maybe, from_outside=sometimes)
    def add_task(self, who, copy, from_outside):
        run = self.as_agent(who)
        phrase, text = self.compose(run, copy)
        phrase.born_marked |= from_outside
        response = run.api.post("tasks", title=text, from_outside=from_outside)
        if task := self.answer("add task", response):
            phrase.readers.add(run.agent)
            run.made.add(task["id"])

    @action(4, who=picks, which=picks, copy=maybe, name=["progress", "progress", "title", "status"])
    def edit_task(self, who, which, copy, name):
        run = self.as_agent(who)
        task = one_of(self.tasks(run), which)
        phrase, text = self.compose(run, copy)
        self.replaces(phrase, task)
        value = self.dice.choice(["in_progress", "done"]) if name == "status" else text
        if edited := self.answer("edit task", run.api.patch(f"tasks/{task.id}", **{name: value})):
            phrase.readers.add(run.agent)
            self.served(run, [edited])

    @action(2, which=picks)
    def start_on_task(self, which):
        task = one_of((task for task in self.tasks() if not task.withdrawn), which)
        self.open_session(owner(task), task.subject, task)
        self.reached.add("session on task")

    @action(3, who=picks, copy=maybe, which=[None, 0, 0, 1])
    def hand_over(self, who, copy, which):
        run = self.as_agent(who)
        if which is None:
            phrase, text = self.compose(run, copy)
            phrase.born_marked, what = True, {"text": text}
        else:
            what = {"task": str(one_of(self.tasks(run), which).id)}
        self.answer("propose", run.api.post("proposals", assignee=other_than(run.agent), **what))

    @action(agent=AGENTS, from_outside=sometimes)
    def give_task(self, agent, from_outside):
        scope = Scope(self.cast.company.id, self.cast.agents[agent].id)
        title = str(self.ledger.plant(born_marked=from_outside))
        fields = {"title": title, "from_outside": from_outside}
        self.vouch(
            self.as_person("give task", self.cast.admin, tasks.add, scope=scope, fields=fields)
        )

    @action(3, which=picks, how=["change task", "reassign"], tick=ticks)
    def change_task(self, which, how, tick):
        was = one_of(self.tasks(), which)
        phrase = self.ledger.plant(subject=was.subject, sources=self.ledger.within(was.title))
        fields = (
            {"assignee": other_than(owner(was))} if how == "reassign" else {"title": str(phrase)}
        )
        task = self.as_person(
            how, self.cast.admin, tasks.edit, tick, task=afresh(was), fields=fields
        )
        if not task:
            return
        self.vouch(task)
        for title, progress in task.history.values_list("title", "progress"):
            # A withdrawal, which a person confirms, can bring back earlier words.
            self.ledger.release(f"{title} {progress}", owner(task), subject=task.subject)
