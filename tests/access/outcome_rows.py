"""The matrix's rows for actions, episodes, the decision log, reflections, the graph and Ask."""

from tests.access.rows import (
    ADMIN,
    AGENT,
    APP,
    ERASE,
    MANAGERS,
    OVERSEERS,
    READ_AGENT,
    READ_COMPANY,
    READERS,
    REVIEWERS,
    TICK,
    WRITING_AGENTS,
    api,
    deciding,
    form,
    get,
    keys_of,
    post,
    table,
)

# A default key sends what an app may, for the agents whose actions its holder decides.
REPORT = AGENT | APP | keys_of(REVIEWERS)

APPLY = {"version": 1, "decision": "applied", "reason": "{word}"}
OUTCOME = {"outcome": "Fewer were late. {word}", "version": 1}
FIGURES = {"metric": "late", "before": "40", "after": "25"}

API = table(
    api("GET actions", READ_COMPANY),
    api("GET actions?agent={agent}", READ_AGENT),
    api("POST actions", WRITING_AGENTS, 201, title="Shut dock 3. {word}"),
    api("GET actions/{action}", READ_AGENT),
    api("GET actions/{action}/history", keys_of(READERS)),
    api("POST actions/{action}/decide", deciding(REVIEWERS), **APPLY),
    api("GET episodes", READ_COMPANY),
    api("GET episodes/{episode}", READ_AGENT),
    api("GET episodes/{measured_episode}/history", keys_of(READERS)),
    api("POST episodes/{episode}/outcome", REPORT, **OUTCOME),
    api("GET decisions", READ_COMPANY),
    api("GET decisions/export", keys_of(READERS)).logged(),
    api("GET reflections", keys_of(READERS)),
    api("POST reflections", deciding(MANAGERS), 202, agent="{agent}"),
    api("GET reflections/{reflection}", keys_of(READERS)),
    api("POST reflections/{reflection}/roll-back", deciding(MANAGERS)),
    api("POST ask", keys_of(READERS), question="bay").read_only(),
    api("GET graph", keys_of(READERS)),
    api("GET graph?around={source}", keys_of(READERS)),
    api("GET graph?lineage={fact}", keys_of(MANAGERS)),
)

PAGES = table(
    # Actions
    get("/admin/agents/{agent}/actions/", READERS),
    get("/admin/actions/{action}/", READERS),
    post("/admin/actions/{action}/", REVIEWERS, **APPLY),
    post("/admin/actions/{action}/", REVIEWERS, **APPLY, **TICK).confirmed(),
    get("/admin/actions/{action}/history/", READERS),
    get("/admin/actions/{action}/readers/", OVERSEERS),
    get("/admin/actions/{action}/withdraw/", ADMIN),
    post("/admin/actions/{action}/withdraw/", ADMIN, digest="{action_digest}").confirmed(),
    get("/admin/actions/{action}/erase/", ADMIN),
    post("/admin/actions/{action}/erase/", ADMIN, **ERASE).confirmed(),
    # Episodes and the decision log
    get("/admin/episodes/{measured_episode}/", READERS),
    form("/admin/episodes/{episode}/outcome/", REVIEWERS, **OUTCOME, **FIGURES),
    post("/admin/episodes/{episode}/outcome/", REVIEWERS, **OUTCOME, **TICK).confirmed(),
    get("/admin/episodes/{measured_episode}/history/", READERS),
    get("/admin/episodes/{measured_episode}/readers/", OVERSEERS),
    get("/admin/episodes/{episode}/withdraw/", ADMIN),
    post("/admin/episodes/{episode}/withdraw/", ADMIN, digest="{episode_digest}").confirmed(),
    get("/admin/episodes/{episode}/erase/", ADMIN),
    post("/admin/episodes/{episode}/erase/", ADMIN, **ERASE).confirmed(),
    get("/admin/decisions/", READERS),
    get("/admin/decisions/export/", READERS).logged(),
    post("/admin/decisions/export/", READERS, 200).confirmed(),
    # Reflections
    get("/admin/reflections/", READERS),
    post("/admin/reflections/start/", MANAGERS, agent="{agent}"),
    get("/admin/reflections/{reflection}/", READERS),
    get("/admin/reflections/{reflection}/roll-back/", MANAGERS),
    post(
        "/admin/reflections/{reflection}/roll-back/", MANAGERS, digest="{reflection_digest}"
    ).confirmed(),
    post("/admin/reflections/{rolled_back}/put-back/", MANAGERS).confirmed(),
    # The graph and Ask
    get("/admin/graph/", READERS),
    get("/admin/graph/?focus={source}", READERS),
    get("/admin/graph/?focus={fact}", MANAGERS),
    form("/admin/ask/", READERS, question="bay", writes=False),
)
