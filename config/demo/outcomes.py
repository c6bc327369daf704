"""Three months of recommendations, decisions, outcomes and weekly reflections."""

import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from importlib import resources
from typing import Any

from config.demo.backdating import Calendar
from governance import jobs
from governance.access import lookups
from governance.access.actor import Actor
from governance.actions.extraction import checkpoints
from governance.actions.items import sessions
from governance.actions.outcomes import outcomes, recommending, reflecting
from memory.models import Action

Story = dict[str, Any]
Undoing = tuple[datetime, Callable[[], None]]


def live_through(manager: Actor, agents: dict[str, Actor]) -> None:
    text = resources.files(__package__).joinpath("record.toml").read_text(encoding="utf-8")
    stories: list[Story] = tomllib.loads(text)["action"]
    past, calendar = _Past(manager, agents, stories), Calendar(manager.company)
    for moment, step in sorted(past.steps(), key=lambda step: step[0]):
        calendar.turn_to(moment)
        step()
    calendar.backdate()


class _Past:
    def __init__(self, manager: Actor, agents: dict[str, Actor], stories: list[Story]) -> None:
        self.manager, self.agents, self.stories = manager, agents, stories
        self.actions: dict[str, Action] = {}

    def steps(self) -> Iterator[Undoing]:
        today, monday = self.manager.company.start_of_today(), jobs.last_monday()
        weeks = set()
        for number, story in enumerate(self.stories):
            day = today + timedelta(days=-story["ago"], hours=9, minutes=17 * number)
            yield day, partial(self.recommend, story)
            if "decision" in story:
                yield day + timedelta(days=1, hours=2), partial(self.decide, story)
            if "outcome" in story:
                measured = day + timedelta(days=15, hours=3)
                yield measured, partial(self.measure, story)
                # The last outcomes are left for Reflect now.
                if "shows" in story:
                    weeks.add(
                        (monday - timedelta(weeks=(monday - measured).days // 7), story["agent"])
                    )
        for week, slug in weeks:
            yield week, partial(self.reflect, slug, week)

    def recommend(self, story: Story) -> None:
        fields: Story = {
            name: story[name] for name in ("title", "description", "priority") if name in story
        }
        fields["metrics_before"] = story.get("before")
        with self.working(story, "Look for something to improve") as agent:
            made = recommending.recommend(actor=agent, scope=lookups.scope(agent), fields=fields)
        self.actions[story["title"]] = made.action

    def decide(self, story: Story) -> None:
        self.actions[story["title"]] = recommending.decide(
            actor=self.manager,
            action_id=self.actions[story["title"]].id,
            seen_version=1,
            decision=story["decision"],
            reason=story.get("reason"),
        )

    def measure(self, story: Story) -> None:
        with self.working(story, "Follow up an action") as agent:
            outcomes.record(
                actor=agent,
                episode_id=self.actions[story["title"]].episode.id,
                fields={"outcome": story["outcome"], "metrics_after": story["after"]},
            )

    def reflect(self, slug: str, week: datetime) -> None:
        agent = lookups.agent(self.manager, slug)
        run = reflecting.start(actor=Actor.system(agent.company), agent=agent, scheduled_for=week)
        assert run is not None and run.job is not None
        shows = {story["title"]: story.get("shows", "") for story in self.stories}
        more = True
        while more:
            episodes = reflecting.next_episodes(run)
            insights = [reflecting.Insight(shows[one.title], [one]) for one in episodes]
            more = reflecting.save(run.job, episodes, insights)

    @contextmanager
    def working(self, story: Story, work: str) -> Iterator[Actor]:
        agent = self.agents[story["agent"]]
        session, _ = sessions.open_session(actor=agent, work=work, project=story.get("project"))
        yield replace(agent, session=session)
        checkpoints.end(actor=agent, session_id=session.id)
