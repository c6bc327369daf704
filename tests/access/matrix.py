"""Who may call what. Every route and method needs a row, and everyone not named is refused.

A row gives the call, who is allowed, the status that they get and a valid body. A {placeholder}
is one of `World.names`. The suites for bad input and for query counts walk these rows too.
"""

from tests.access.rows import (
    ADMIN,
    AGENT,
    AGENTS,
    APP,
    BROWSERS,
    GIVERS,
    ITS_KEYS,
    KEYS,
    MANAGERS,
    OVERSEERS,
    PEOPLE,
    READERS,
    REVIEWERS,
    STAFF,
    VALID_KEYS,
    WRITING_AGENTS,
    api,
    deciding,
    form,
    get,
    keys_of,
    post,
    table,
)
from tests.cast import PASSWORD

READ_COMPANY = AGENTS | keys_of(READERS)
READ_AGENT = ITS_KEYS | keys_of(READERS)
WRITE_AGENT = AGENT | deciding(ADMIN)
PROPOSE = WRITING_AGENTS | keys_of(STAFF)
GIVE_FEEDBACK = WRITING_AGENTS | APP | keys_of(GIVERS)
# A manager reads only the transcripts of agents that they manage, and here that is the member.
TRANSCRIPT_READERS = OVERSEERS | {"member"}
READ_TRANSCRIPT = ITS_KEYS | keys_of(TRANSCRIPT_READERS)
# An agent's change to a person's words is a 409 `needs_proposal`.
BY_PROPOSAL = dict.fromkeys(WRITING_AGENTS, 409)

TEXT = "Dock 3 is shut on Fridays. {word}"
NOTE = {"text": TEXT, "kind": "fact"}
EDIT = NOTE | {"version": 2}
DOCUMENT = {"path": "topics/new.md", "text": TEXT}
REWRITE = {"text": TEXT, "version": 2}
REPLACE = {"old": "Ask Dana", "new": "Ask Omar"}
TASK = {"title": TEXT, "status": "todo", "priority": "high"}
TASK_EDIT = TASK | {"assignee": "{agent}", "version": 2}
HANDED = {"done_when": "{word}", "priority": "low"}
PROFILE = {"one_liner": TEXT, "version": 1}
MESSAGES = [{"role": "assistant", "content": TEXT}]
TICK = {"checked": "on"}
FEEDBACK = {"event": "changes_requested", "text": TEXT}
APPROVE = {"version": 1, "decision": "approve"}
DECLINE = {"version": 1, "decision": "decline", "reason": "{word}"}
AGENT_FORM = {"name": "New {word}", "reads_outside_content": "always"}
NEW_PASSWORD = dict.fromkeys(("password1", "password2"), "another-long-phrase")
ERASE = {"understood": "on"}
PROVIDER = {"issuer": "{issuer}", "client_id": "new {word}", "secret": "{word}"}
WEBHOOK = {"kind": "webhook", "url": "{issuer}/hook", "topics": ["proposed_memory"]}

API = table(
    api("GET schema", KEYS),
    api("GET docs", KEYS),
    api("GET me", VALID_KEYS),
    api("GET status", VALID_KEYS),
    # Sessions and recall
    api("POST sessions", AGENTS, 201, work="bay"),
    api("POST sessions", AGENTS, 201, project="{project}"),
    api("GET sessions/{session}", READ_AGENT),
    api("POST sessions/{session}/outside-content", ITS_KEYS, description="A letter"),
    api("POST sessions/{session}/end", ITS_KEYS),
    api("POST sessions/{session}/end", AGENT, summary=TEXT),
    api("POST sessions", ITS_KEYS, 201, task="{task}"),
    api("GET sessions", READ_COMPANY),
    api("GET sessions?agent={agent}", READ_AGENT),
    api("GET sessions/{read_session}/messages", READ_TRANSCRIPT),
    # With no session, an agent's key reaches a subject's words by naming it, as this id does.
    api("GET sessions/{session}/messages", READ_TRANSCRIPT),
    api("POST sessions/{session}/messages", AGENT, 201, messages=MESSAGES),
    api("POST sessions/{session}/checkpoint", AGENT, 201, summary="{word}", notes=[NOTE]),
    api("GET sessions/{read_session}/passes", READ_AGENT),
    api("POST sessions/{unread_session}/passes", deciding(REVIEWERS), 202),
    api("POST context", READ_AGENT, agent="{agent}", work="bay").read_only(),
    api("POST context", AGENTS).read_only().but(**dict.fromkeys(keys_of(READERS), 400)),
    api("POST search", READ_COMPANY, query="bay", limit=50).read_only(),
    api("POST search", READ_AGENT, query="bay", agent="{agent}", limit=50).read_only(),
    # An agent's notes
    api("GET notes", READ_COMPANY),
    api("GET notes?agent={agent}", READ_AGENT),
    api("POST notes", WRITE_AGENT, 201, agent="{agent}", text=TEXT),
    api("GET notes/{note}", READ_AGENT),
    api("GET notes/{subject_note}", keys_of(READERS)),
    api("PATCH notes/{note}", WRITE_AGENT, **EDIT),
    api("PATCH notes/{lesson}", deciding(ADMIN), text=TEXT).but(agent=409),
    api("DELETE notes/{note}", WRITE_AGENT, 204),
    api("DELETE notes/{lesson}", deciding(REVIEWERS), 204).but(agent=409),
    api("GET notes/{note}/history", READ_AGENT),
    api("POST notes/{note}/restore", deciding(ADMIN), to_version=1),
    api("POST notes/{note}/supersede", WRITE_AGENT, 201, **EDIT),
    api("POST notes/{note}/useful", AGENT),
    api("GET links?note={note}", READ_AGENT),
    api("POST links", WRITE_AGENT, 201, kind="supports", from_id="{note}", to_id="{lesson}"),
    # Company notes
    api("GET company/notes", READ_COMPANY),
    api("POST company/notes", deciding(MANAGERS), 201, text=TEXT),
    api("POST company/notes", deciding(MANAGERS), 201, text=TEXT, corrects="{company_note}"),
    api("GET notes/{company_note}", READ_COMPANY),
    api("PATCH notes/{company_note}", deciding(MANAGERS), **EDIT).but(**BY_PROPOSAL),
    api("DELETE notes/{company_note}", deciding(MANAGERS), 204).but(**BY_PROPOSAL),
    api("GET notes/{company_note}/history", keys_of(READERS)),
    api("POST notes/{company_note}/restore", deciding(MANAGERS), to_version=1),
    api("POST notes/{company_note}/supersede", deciding(MANAGERS), 201, **EDIT).but(**BY_PROPOSAL),
    api("POST notes/{company_note}/useful", WRITING_AGENTS),
    # An agent's documents
    api("GET documents", READ_COMPANY),
    api("GET documents?agent={agent}", READ_AGENT),
    api("POST documents", WRITE_AGENT, 201, agent="{agent}", **DOCUMENT),
    api("GET documents/{document}", READ_AGENT),
    api("PATCH documents/{document}", WRITE_AGENT, **REPLACE),
    api("PATCH documents/{document}", WRITE_AGENT, append=TEXT),
    api("DELETE documents/{document}", WRITE_AGENT, 204),
    api("GET documents/{document}/history", READ_AGENT),
    api("POST documents/{document}/restore", deciding(ADMIN), to_version=1),
    # The library
    api("GET company/documents", READ_COMPANY),
    api("POST company/documents", deciding(MANAGERS), 201, **DOCUMENT),
    api("GET documents/{library_document}", READ_COMPANY),
    api("PATCH documents/{library_document}", deciding(MANAGERS), **REWRITE).but(**BY_PROPOSAL),
    api("DELETE documents/{library_document}", deciding(MANAGERS), 204).but(**BY_PROPOSAL),
    api("GET documents/{library_document}/history", keys_of(READERS)),
    api("POST documents/{library_document}/restore", deciding(MANAGERS), to_version=1),
    # Tasks
    api("GET tasks", READ_COMPANY),
    api("GET tasks?agent={agent}", READ_AGENT),
    api("POST tasks", AGENT | deciding(STAFF), 201, assignee="{agent}", **TASK).but(
        other_agent=409
    ),
    api("GET tasks/{task}", READ_AGENT),
    api("PATCH tasks/{task}", AGENT | deciding(REVIEWERS), **TASK),
    api("GET tasks/{task}/history", keys_of(READERS)),
    # Profiles
    api("GET company/profile", READ_COMPANY),
    api("PATCH company/profile", deciding(MANAGERS), **PROFILE),
    api("PUT company/profile", deciding(MANAGERS), **PROFILE),
    api("GET company/profile/history", keys_of(READERS)),
    api("GET projects/{project}/profile", READ_COMPANY),
    api("PATCH projects/{project}/profile", deciding(MANAGERS), **PROFILE),
    api("PUT projects/{project}/profile", deciding(MANAGERS), **PROFILE),
    api("GET projects/{project}/profile/history", keys_of(READERS)),
    # Proposals and lesson drafts
    api("GET proposals", keys_of(STAFF)),
    api("POST proposals", PROPOSE, 202, text=TEXT),
    api("POST proposals", PROPOSE - {"other_agent"}, 202, text=TEXT, note="{note}"),
    api("POST proposals", PROPOSE, 202, path="bays.md", **REPLACE),
    api("POST proposals", PROPOSE - {"other_agent"}, 202, document="{document}", append=TEXT),
    api("POST proposals", PROPOSE, 202, assignee="{agent}", text=TEXT, **HANDED),
    api("POST proposals", PROPOSE - {"other_agent"}, 202, assignee="support", task="{task}"),
    api("POST proposals/{handover}/approve", deciding(MANAGERS), version=1),
    api("GET proposals/{proposal}", keys_of(MANAGERS)),
    api("POST proposals/{proposal}/approve", deciding(MANAGERS), version=1),
    api("POST proposals/{proposal}/decline", deciding(MANAGERS), version=1),
    api("GET proposals/{draft}", keys_of(REVIEWERS)),
    api("POST proposals/{draft}/approve", deciding(REVIEWERS), version=1),
    api("POST proposals/{draft}/approve", deciding(MANAGERS), version=1, text=TEXT),
    api("POST proposals/{draft}/approve", deciding(MANAGERS), version=1, to_company=True),
    api("POST proposals/{draft}/decline", deciding(REVIEWERS), version=1),
    # Feedback
    api("GET feedback", keys_of(STAFF)),
    api("POST feedback", GIVE_FEEDBACK, 201, agent="{agent}", **FEEDBACK),
    api("GET feedback/{feedback}", keys_of(REVIEWERS)),
    api("GET feedback/{apps_feedback}", keys_of(REVIEWERS) | APP),
    api("GET feedback/{portals_feedback}", keys_of(REVIEWERS | {"portal"})),
    api("POST feedback/{feedback}/lesson", deciding(MANAGERS), 201, text=TEXT),
    api("POST feedback/{feedback}/redraft", deciding(REVIEWERS), 202),
    # The company
    api("GET agents", READ_COMPANY),
    api("POST agents", deciding(MANAGERS), 201, slug="new"),
    api("GET agents/{agent}", READ_AGENT),
    api("PATCH agents/{agent}", deciding(MANAGERS), reads_outside_content="never"),
    api("GET projects", READ_COMPANY),
    api("POST projects", deciding(MANAGERS), 201, slug="new"),
    api("GET receipts", keys_of(OVERSEERS)),
    api("GET receipts?session={session}", keys_of(OVERSEERS)),
    api("GET audit-events", keys_of(OVERSEERS)),
    api("GET audit-events?target={note}", keys_of(OVERSEERS)),
    api("GET subjects/{word}/export", deciding(ADMIN)),
    api("DELETE subjects/{word}", deciding(ADMIN), 204),
)

PAGES = table(
    # Entrances
    get("/healthz", BROWSERS),
    get("/", BROWSERS, 302),
    get("/admin/login/", BROWSERS, 302),
    get("/accounts/login/", BROWSERS, 200, 302),
    post("/accounts/login/", BROWSERS, login="{email}", password=PASSWORD).read_only(),
    get("/accounts/logout/", BROWSERS, 200, 302),
    post("/accounts/logout/", BROWSERS).read_only(),
    get("/accounts/inactive/", BROWSERS),
    form("/accounts/password/change/", PEOPLE, oldpassword=PASSWORD, **NEW_PASSWORD),
    form("/accounts/reauthenticate/", PEOPLE, password=PASSWORD, writes=False),
    form("/accounts/password/reset/", BROWSERS, email="{email}", writes=False),
    get("/accounts/password/reset/done/", BROWSERS),
    get("/accounts/password/reset/key/{reset_key}/", BROWSERS, 302),
    post("/accounts/password/reset/key/{reset_key}/", BROWSERS, **NEW_PASSWORD).read_only(),
    get("/accounts/password/reset/key/done/", BROWSERS),
    # Second factors, which everyone here has. tests/people follows each flow to its end.
    get("/accounts/2fa/", PEOPLE),
    get("/accounts/2fa/authenticate/", BROWSERS, 302),
    post("/accounts/2fa/authenticate/", BROWSERS, code="wrong").read_only(),
    form("/accounts/2fa/reauthenticate/", PEOPLE, 200, code="wrong", writes=False),
    get("/accounts/2fa/totp/activate/", PEOPLE, 302),
    form("/accounts/2fa/totp/deactivate/", PEOPLE),
    get("/accounts/2fa/recovery-codes/", PEOPLE),
    get("/accounts/2fa/recovery-codes/download/", PEOPLE),
    form("/accounts/2fa/recovery-codes/generate/", PEOPLE),
    # Single sign-on
    get("/accounts/sign-on/", BROWSERS),
    get("/accounts/sign-on/confirmed/", BROWSERS),
    get("/accounts/sign-on/{company}/start/", BROWSERS, 302),
    post("/accounts/sign-on/{company}/start/", BROWSERS, next="/admin/").read_only(),
    get("/accounts/sign-on/{company}/callback/?code=made-up&state=made-up", BROWSERS, 400),
    # The install has an admin, so even a well-signed link is dead.
    get("/setup/{setup_token}", BROWSERS, 404),
    post("/setup/{setup_token}", BROWSERS, 404).read_only(),
    form("/invitation/{invitation_token}", BROWSERS, name="{word}", password=PASSWORD),
    form("/portal/", GIVERS, agent="{agent}", **FEEDBACK),
    # The inbox
    get("/admin/", STAFF).but(auditor=302, portal=302),
    form("/admin/review/{proposal}/", MANAGERS, **APPROVE),
    post("/admin/review/{proposal}/", MANAGERS, **APPROVE, **TICK).confirmed(),
    post("/admin/review/{proposal}/", MANAGERS, **DECLINE),
    get("/admin/review/{change}/", MANAGERS),
    post("/admin/review/{change}/", MANAGERS, **APPROVE, **TICK).confirmed(),
    form("/admin/review/{draft}/", REVIEWERS, **APPROVE),
    post("/admin/review/{draft}/", REVIEWERS, **APPROVE, **TICK).confirmed(),
    post("/admin/review/{draft}/", REVIEWERS, **DECLINE),
    form("/admin/review/{patch}/", MANAGERS, **APPROVE),
    form("/admin/review/{handover}/", MANAGERS, **APPROVE),
    form("/admin/review/{found_lesson}/", REVIEWERS, **APPROVE),
    post("/admin/review/several/", MANAGERS, 200, decision="decline", item="{proposal}:1").but(
        member=200, colleague=200
    ),
    post("/admin/review/several/", REVIEWERS, 200, decision="decline", item="{draft}:1").but(
        colleague=200
    ),
    get("/admin/attention/", STAFF),
    post("/admin/attention/{job}/run/", REVIEWERS),
    # Agents
    get("/admin/agents/", READERS),
    form("/admin/add-agent/", MANAGERS, slug="new", **AGENT_FORM),
    get("/admin/agents/{agent}/", READERS),
    get("/admin/agents/{agent}/?q=bay", READERS),
    form("/admin/agents/{agent}/add-note/", ADMIN, **NOTE),
    form("/admin/agents/{agent}/feedback/", STAFF, **FEEDBACK),
    get("/admin/agents/{agent}/sessions/", READERS),
    get("/admin/agents/{agent}/context/", READERS),
    get("/admin/agents/{agent}/keys/", MANAGERS),
    post("/admin/agents/{agent}/keys/", MANAGERS, 200, label="{word}").confirmed(),
    form("/admin/agents/{agent}/settings/", MANAGERS, **AGENT_FORM),
    get("/admin/sessions/{session}/", READERS),
    get("/admin/sessions/{read_session}/", READERS),
    get("/admin/sessions/{read_session}/transcript/", TRANSCRIPT_READERS),
    get("/admin/sessions/{session}/transcript/", TRANSCRIPT_READERS),
    post("/admin/sessions/{unread_session}/passes/run/", REVIEWERS),
    form("/admin/feedback/{feedback}/lesson/", MANAGERS, text=TEXT),
    post("/admin/feedback/{feedback}/lesson/", MANAGERS, text=TEXT, **TICK).confirmed(),
    post("/admin/feedback/{feedback}/redraft/", REVIEWERS),
    # An agent's notes
    get("/admin/search/", READERS),
    get("/admin/search/?q=bay", READERS),
    get("/admin/notes/{note}/", READERS),
    get("/admin/notes/{lesson}/", READERS),
    get("/admin/notes/{subject_note}/", READERS),
    get("/admin/notes/{note}/history/", READERS),
    form("/admin/notes/{note}/edit/", ADMIN, **EDIT),
    post("/admin/notes/{note}/edit/", ADMIN, **EDIT, **TICK).confirmed(),
    form("/admin/notes/{note}/supersede/", ADMIN, **EDIT),
    post("/admin/notes/{note}/supersede/", ADMIN, **EDIT, **TICK).confirmed(),
    form("/admin/notes/{note}/restore/1/", ADMIN, version=2),
    post("/admin/notes/{note}/restore/1/", ADMIN, version=2, **TICK).confirmed(),
    get("/admin/notes/{note}/delete/", ADMIN),
    post("/admin/notes/{note}/delete/", ADMIN, version=2, reason="{word}").confirmed(),
    get("/admin/notes/{lesson}/delete/", REVIEWERS),
    post("/admin/notes/{lesson}/delete/", REVIEWERS, version=1).confirmed(),
    form("/admin/notes/{note}/propose/", STAFF, **NOTE),
    # Company notes
    get("/admin/company-memory/", READERS),
    get("/admin/company-memory/?q=bay", READERS),
    form("/admin/company-memory/add/", MANAGERS, **NOTE),
    form("/admin/company-memory/propose/", STAFF, **NOTE),
    get("/admin/notes/{company_note}/", READERS),
    form("/admin/notes/{company_note}/edit/", MANAGERS, **EDIT),
    form("/admin/notes/{company_note}/supersede/", MANAGERS, **EDIT),
    form("/admin/notes/{company_note}/restore/1/", MANAGERS, version=2),
    post("/admin/notes/{company_note}/delete/", MANAGERS, version=2).confirmed(),
    # An agent's documents
    get("/admin/agents/{agent}/documents/", READERS),
    form("/admin/agents/{agent}/documents/add/", ADMIN, **DOCUMENT),
    get("/admin/documents/{document}/", READERS),
    get("/admin/documents/{document}/history/", READERS),
    get("/admin/documents/{document}/history/1/", READERS),
    form("/admin/documents/{document}/edit/", ADMIN, **REWRITE),
    post("/admin/documents/{document}/edit/", ADMIN, **REWRITE, **TICK).confirmed(),
    get("/admin/documents/{document}/check/", ADMIN),
    post("/admin/documents/{document}/check/", ADMIN, version=2, **TICK).confirmed(),
    form("/admin/documents/{document}/restore/1/", ADMIN, version=2),
    post("/admin/documents/{document}/restore/1/", ADMIN, version=2, **TICK).confirmed(),
    get("/admin/documents/{document}/delete/", ADMIN),
    post("/admin/documents/{document}/delete/", ADMIN, version=2, reason="{word}").confirmed(),
    form("/admin/documents/{document}/propose/", STAFF, **REWRITE),
    # The library
    get("/admin/library/", READERS),
    form("/admin/library/add/", MANAGERS, **DOCUMENT),
    form("/admin/library/propose/", STAFF, **DOCUMENT),
    get("/admin/documents/{library_document}/", READERS),
    form("/admin/documents/{library_document}/edit/", MANAGERS, **REWRITE),
    get("/admin/documents/{library_document}/check/", MANAGERS),
    post("/admin/documents/{library_document}/restore/1/", MANAGERS, version=2),
    post("/admin/documents/{library_document}/delete/", MANAGERS, version=2).confirmed(),
    # Tasks
    get("/admin/agents/{agent}/tasks/", READERS),
    form("/admin/agents/{agent}/tasks/add/", STAFF, **TASK),
    post("/admin/agents/{agent}/tasks/add/", STAFF, **TASK, **TICK).confirmed(),
    get("/admin/tasks/{task}/", READERS),
    get("/admin/tasks/{task}/history/", READERS),
    form("/admin/tasks/{task}/edit/", REVIEWERS, **TASK_EDIT),
    post("/admin/tasks/{task}/edit/", REVIEWERS, **TASK_EDIT, **TICK).confirmed(),
    post("/admin/tasks/{task}/move/", REVIEWERS, status="done", version=2),
    # Profiles
    get("/admin/profile/", READERS),
    form("/admin/profile/edit/", MANAGERS, **PROFILE),
    post("/admin/profile/edit/", MANAGERS, **PROFILE, **TICK).confirmed(),
    get("/admin/profile/history/", READERS),
    get("/admin/projects/{project}/profile/", READERS),
    form("/admin/projects/{project}/profile/edit/", MANAGERS, **PROFILE),
    post("/admin/projects/{project}/profile/edit/", MANAGERS, **PROFILE, **TICK).confirmed(),
    get("/admin/projects/{project}/profile/history/", READERS),
    # Oversight
    get("/admin/overview/", MANAGERS),
    get("/admin/notes/{note}/readers/", OVERSEERS),
    get("/admin/documents/{document}/readers/", OVERSEERS),
    get("/admin/tasks/{task}/readers/", OVERSEERS),
    get("/admin/sessions/{session}/given/", OVERSEERS),
    get("/admin/notes/{company_note}/withdraw/", ADMIN),
    post("/admin/notes/{company_note}/withdraw/", ADMIN, digest="{note_digest}").confirmed(),
    get("/admin/sessions/{session}/withdraw/", ADMIN),
    post("/admin/sessions/{session}/withdraw/", ADMIN, digest="{session_digest}").confirmed(),
    get("/admin/withdrawals/", OVERSEERS),
    get("/admin/withdrawals/{batch}/", OVERSEERS),
    post("/admin/withdrawals/{batch}/", ADMIN).confirmed(),
    get("/admin/notes/{note}/erase/", ADMIN),
    post("/admin/notes/{note}/erase/", ADMIN, **ERASE).confirmed(),
    get("/admin/documents/{document}/erase/", ADMIN),
    post("/admin/documents/{document}/erase/", ADMIN, **ERASE).confirmed(),
    get("/admin/tasks/{task}/erase/", ADMIN),
    post("/admin/tasks/{task}/erase/", ADMIN, **ERASE).confirmed(),
    get("/admin/profiles/{profile}/erase/", ADMIN),
    post("/admin/profiles/{profile}/erase/", ADMIN, **ERASE).confirmed(),
    get("/admin/sessions/{session}/erase/", ADMIN),
    post("/admin/sessions/{session}/erase/", ADMIN, **ERASE).confirmed(),
    get("/admin/subjects/erase/?subject={word}", ADMIN),
    post("/admin/subjects/erase/?subject={word}", ADMIN, **ERASE).confirmed(),
    post("/admin/subjects/export/", ADMIN, 200, subject="{word}").confirmed(),
    get("/admin/audit-log/", OVERSEERS),
    get("/admin/audit-log/?target={note}", OVERSEERS),
    post("/admin/audit-log/", OVERSEERS, 200).confirmed(),
    # The company
    get("/admin/projects/", READERS),
    post("/admin/projects/", MANAGERS, name="New {word}", slug="new"),
    get("/admin/subjects/", READERS),
    form("/admin/settings/", ADMIN, name="New {word}", time_zone="Asia/Tokyo"),
    get("/admin/settings/sign-on/", ADMIN),
    post("/admin/settings/sign-on/", ADMIN, **PROVIDER).confirmed(),
    post("/admin/settings/sign-on/require/", ADMIN, required="no").confirmed(),
    post("/admin/settings/sign-on/remove/", ADMIN).confirmed(),
    form("/admin/settings/destinations/", ADMIN, 200, **WEBHOOK),
    post("/admin/settings/destinations/{destination}/test/", ADMIN),
    post("/admin/settings/destinations/{destination}/remove/", ADMIN),
    get("/admin/settings/deliveries/", ADMIN),
    get("/admin/people/", ADMIN),
    post("/admin/people/", ADMIN, 200, email="ada@example.com", role="admin").confirmed(),
    get("/admin/people/{person}/", ADMIN),
    post("/admin/people/{person}/", ADMIN, role="admin").confirmed(),
    post("/admin/people/{person}/remove/", ADMIN).confirmed(),
    post("/admin/invitations/{invitation}/cancel/", ADMIN),
    get("/admin/keys/", READERS),
    post("/admin/keys/", READERS, 200, scopes=["read", "decide"], label="{word}").confirmed(),
    post("/admin/keys/", ADMIN, 200, app="{word}").confirmed(),
    post("/admin/keys/{agents_key}/revoke/", MANAGERS),
    post("/admin/keys/{members_key}/revoke/", ADMIN | {"member"}),
    post("/admin/keys/{apps_key}/revoke/", ADMIN),
    get("/admin/notifications/", READERS),
    post("/admin/notifications/", READERS).read_only(),
    form("/admin/account/", READERS, in_app="proposed_lessons"),
)

ROWS = API + PAGES
