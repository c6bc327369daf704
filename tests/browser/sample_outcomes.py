"""An action, an episode and a reflection for the sample, with awkward words in each."""

from tests.cast import ok, run_jobs


def add_outcomes(admin, agent, awkward, unbroken):
    """Returns the ids that addresses need."""
    working, metric = agent.start(), unbroken[:60]
    worded = {"description": awkward, "metrics_before": {metric: -123456789012.5}}
    done = ok(working.post("actions", title=unbroken[:200], **worded))
    decided = ok(admin.api.post(f"actions/{done['id']}/decide", version=1, decision="applied"))
    episode = decided["episode"]["id"]
    ok(working.post(f"episodes/{episode}/outcome", outcome=awkward, metrics_after={metric: 1e14}))
    reflection = ok(admin.api.post("reflections", agent="support"))["id"]
    run_jobs()
    waiting = ok(agent.post("actions", title=awkward, **worded))
    return {
        "action": done["id"],
        "waiting_action": waiting["id"],
        "episode": episode,
        "reflection": reflection,
    }
