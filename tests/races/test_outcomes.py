from functools import partial

from governance.actions.outcomes import reflecting
from governance.models import Reflection
from memory.models import Action, Episode
from tests.outcomes.steps import COURIER, decide, recommend, report
from tests.races.threads import at_once


def statuses(*calls):
    return sorted(reply.status_code for reply in at_once(*calls))


def test_each_step_from_recommending_to_reflecting_happens_once(acme):
    working, people = acme.support.start(), (acme.manager.api, acme.member.api)

    assert statuses(*[partial(working.post, "actions", title=COURIER)] * 2) == [200, 201]
    action = recommend(working)
    assert statuses(*(partial(decide, api, action, "applied") for api in people)) == [200, 409]
    episode = {"id": Episode.objects.get().id}
    outcomes = (partial(report, working, episode, said, version=1) for said in ("Up.", "Down."))
    assert statuses(*outcomes) == [200, 409]
    by_hand = partial(people[0].post, "reflections", agent="support")
    at_once(reflecting.start_for_the_week, reflecting.start_for_the_week, by_hand)

    assert Action.objects.get().version == Episode.objects.get().version == 2
    assert Reflection.objects.count() == 1
