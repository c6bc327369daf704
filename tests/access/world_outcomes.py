"""A world's actions, episodes and reflections."""

from datetime import timedelta

from django.utils import timezone

from memory.models import Action
from tests.access.planted import IN_AGENT_NOTES
from tests.cast import ok, run_jobs
from tests.outcomes import steps


def add(world):
    cast, said = world.cast, f"{IN_AGENT_NOTES} {world.word}"
    first = measured(world, f"Paint the bay of {said}")
    rolled_back = reflect(world)
    steps.roll_back(cast, rolled_back)
    measured(world, f"Light the bay of {said}")
    reflection = reflect(world)
    # One more, so that there is something new to reflect on.
    measured(world, f"Heat the bay of {said}")
    return {
        "action": stale(recommend(world, f"Widen the bay of {said}"))["id"],
        "episode": steps.apply(cast, recommend(world, f"Fence the bay of {said}"))["id"],
        "measured_episode": first["id"],
        "reflection": reflection["id"],
        "rolled_back": rolled_back["id"],
    }


def recommend(world, title, **fields):
    figures = {"late": 40, world.word: 1}
    return steps.recommend(
        world.agent, title, description=world.word, metrics_before=figures, **fields
    )


def stale(action):
    Action.objects.filter(id=action["id"]).update(created_at=timezone.now() - timedelta(days=3))
    return action


def measured(world, title, **fields):
    episode = steps.apply(world.cast, recommend(world, title, **fields), reason=world.word)
    figures = {"late": 25, world.word: 2}
    ok(steps.report(world.agent, episode, f"Better. {world.word}", metrics_after=figures))
    return episode


def reflect(world):
    reflection = ok(world.cast.manager.api.post("reflections", agent=world.names["agent"]))
    run_jobs()
    return reflection
