"""Steps on actions, episodes and reflections, as the API shows them."""

import json

from governance.actions.outcomes import outcomes, recommending
from governance.actions.oversight import erasing, putting_back, withdrawing
from governance.models import Batch, Import
from memory.models import Action, Episode, Note, Session
from tests.cast import Api, ok, run_jobs
from tests.steps import listed, unmarked

COURIER = "Change the courier"
CLAIM = "A new courier was followed by fewer late parcels."


def recommend(api, title=COURIER, **fields):
    return ok(api.post("actions", title=title, **fields))


def decide(api, action, decision, **body):
    body = {"version": action["version"], "decision": decision, **body}
    return api.post(f"actions/{action['id']}/decide", **body)


def apply(cast, action, **body):
    return ok(decide(cast.manager.api, action, "applied", **body))["episode"]


def decide_checked(cast, action, decision, actor=None):
    seen = {"action_id": action["id"], "seen_version": action["version"]}
    recommending.decide(actor=actor or cast.manager.actor, **seen, decision=decision, checked=True)
    return action_now(cast, action)


def report(api, episode, outcome=None, **body):
    return api.post(f"episodes/{episode['id']}/outcome", outcome=outcome, **body)


def measured(cast, api, title=COURIER, before=40, after=25, outcome=None, *, by=None):
    """An episode with one metric, `late`."""
    episode = apply(cast, recommend(api, title, metrics_before={"late": before}))
    ok(report(by or api, episode, outcome, metrics_after={"late": after}))
    return episode


def check_episode(cast, episode):
    outcomes.record(actor=cast.manager.actor, episode_id=episode["id"], fields={}, checked=True)


def action_now(cast, action):
    return ok(cast.admin.api.get(f"actions/{action['id']}"))


def episode_now(cast, episode):
    return ok(cast.admin.api.get(f"episodes/{episode['id']}"))


def begin_reflecting(cast, **body):
    return ok(cast.manager.api.post("reflections", agent="support", **body))


def reflection_now(cast, run):
    run_jobs()
    return ok(cast.manager.api.get(f"reflections/{run['id']}"))


def reflect(cast, **body):
    return reflection_now(cast, begin_reflecting(cast, **body))


def nothing_is_new(cast):
    return begin_reflecting(cast)["status"] == "nothing_new"


def conclude(model, text=CLAIM, episodes=(1,), adds_to=None):
    model.reply({"conclusions": [{"episodes": episodes, "adds_to": adds_to, "text": text}]})


def shown_to(model):
    return json.loads(model.requests[-1].body["messages"][-1]["content"])


def concluded(cast):
    """The notes in memory that reflections wrote."""
    return listed(cast.admin.api, "notes", agent="support", origin="reflection")


def roll_back(cast, run):
    return ok(cast.manager.api.post(f"reflections/{run['id']}/roll-back"))


def put_back(cast, root):
    batch = Batch.objects.get(root_id=_id(root), put_back_at=None)
    putting_back.put_back(actor=cast.admin.actor, batch_id=batch.id)


def withdraw(cast, root):
    asked = {"actor": cast.admin.actor, "root": stored(root)}
    withdrawing.withdraw(**asked, seen_digest=withdrawing.preview(**asked).digest)


def erase(cast, root):
    """With all that the preview suggests."""
    asked = {"actor": cast.admin.actor, "root": stored(root)}
    related = erasing.preview(**asked).related
    erasing.erase(**asked, also=[one.item.id for one in related if one.suggested])


def stored(thing):
    models = (Episode, Action, Session, Note, Import)
    return next(filter(None, (model.objects.filter(id=_id(thing)).first() for model in models)))


def section(context, heading):
    return unmarked(context).partition(f"## {heading}\n")[2].partition("\n## ")[0]


def _id(thing):
    return thing.session if isinstance(thing, Api) else thing["id"]
