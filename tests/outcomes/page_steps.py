"""Steps that the tests of the pages for actions, episodes and the graph share."""

from django.urls import reverse

from governance.models import Reflection
from memory.models import Action, Episode
from tests.cast import ok, run_jobs

HOSTILE = "</script><img src=x onerror=alert(1)>"


def url(name, *args):
    return reverse(f"admin:{name}", args=args)


def recommend(api, title="Change the courier", **fields):
    return Action.objects.get(id=ok(api.post("actions", title=title, **fields))["id"])


def decide(browser, action, decision, **fields):
    data = {"decision": decision, "version": action.version} | fields
    page = browser.post(url("action", action.id), data)
    action.refresh_from_db()
    return page


def applied(cast, title="Change the courier", before=None, **outcome):
    """An episode of the support agent, with an outcome if one is given."""
    working = cast.support.start()
    action = recommend(working, title, metrics_before=before or {"Late": 40})
    ok(cast.manager.api.post(f"actions/{action.id}/decide", version=1, decision="applied"))
    episode = Episode.objects.get(action=action)
    if outcome:
        ok(working.post(f"episodes/{episode.id}/outcome", **outcome))
        episode.refresh_from_db()
    return episode


def reflect(cast):
    cast.manager.browser().post(url("reflect"), {"agent": "support"})
    run_jobs()
    return Reflection.objects.latest("created_at")
