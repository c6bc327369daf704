"""Every MCP tool, called by the owner of some memory and by callers who differ in one way each."""

import pytest
from django.db import connection

from governance.actions.company import companies, keys
from governance.errors import Forbidden
from governance.mcp import calling
from governance.mcp.tools import TOOLS
from memory.models import Action, Document, Episode, Message, Note, Source, Task
from tests.access import world as worlds
from tests.access.planted import IN_SUBJECT_NOTES as WORD
from tests.access.tools import DOCUMENT, KEY, TOOL_CALLS
from tests.cast import Api, Cast, ok
from tests.copies import copy_of
from tests.mcp_server.steps import attempt
from tests.outcomes.steps import apply, recommend
from tests.oversight.working import say

pytestmark = pytest.mark.django_db

each_call = pytest.mark.parametrize("call", TOOL_CALLS, ids=str)
PLACE = {"project": "webshop", "subject": "ann"}


class Owner:
    """An agent that serves one subject in one project, with one of everything there."""

    def __init__(self):
        self.cast = cast = copy_of(Cast, "acme")
        earlier, said = cast.support.start(**PLACE), f"The bay takes {WORD}."
        earlier.save(f"Never fill the bay with {WORD}.", kind="constraint")
        ok(earlier.post("documents", path=DOCUMENT, text=f"{said}\n\nAsk Dana."))
        ok(earlier.post("documents", path=f"topics/{WORD}.md", text="Empty for now."))
        say(earlier, said)
        self.names = {
            "note": earlier.save(said, key=KEY)["id"],
            "task": ok(earlier.post("tasks", title=said))["id"],
            "episode": apply(cast, recommend(earlier, f"Clear the bay of {WORD}"))["id"],
            "message": Message.objects.get().id,
        }
        ok(earlier.post("sources", text=said))
        self.api = cast.support.start(**PLACE)

    def with_scope(self, scope):
        holder = self.cast.agents["support"]
        _, secret = keys.issue(actor=self.cast.operator, holder=holder, scopes=[scope])
        return Api(secret, self.api.session)

    def items(self):
        theirs = {"agent": self.cast.agents["support"], "project": self.cast.project}
        return [
            list(model.objects.filter(**theirs, subject="ann").order_by("id").values())
            for model in (Note, Document, Task, Action, Episode, Source)
        ]


@pytest.fixture(scope="module")
def owner(module_db):
    return Owner()


@pytest.fixture(scope="module")
def others(owner):
    cast = owner.cast
    companies.add_project(actor=cast.operator, slug="wholesale")
    callers = {
        "another agent": cast.sales.start(**PLACE),
        "another company": copy_of(Cast, "globex").support.start(**PLACE),
        "another subject": cast.support.start(**PLACE | {"subject": "bob"}),
        "no subject": cast.support.start(project="webshop"),
        "another project": cast.support.start(**PLACE | {"project": "wholesale"}),
        "no project": cast.support.start(subject="ann"),
        "no session": cast.support,
    }
    # Or Django would check these rows' deferred constraints again after every test.
    connection.check_constraints()
    return callers


@pytest.fixture(scope="module")
def scoped(owner):
    return {scope: owner.with_scope(scope) for scope in ("read", "write")}


@pytest.fixture(scope="module")
def untouched(others, scoped):
    return worlds.stored()


def run(owner, api, call, **more):
    return attempt(api, call.tool, **call.given(owner.names) | more)


def test_every_tool_has_a_call_and_says_truly_whether_it_only_reads():
    assert {(call.tool, not call.writes) for call in TOOL_CALLS} == {
        (name, tool.only_reads) for name, tool in TOOLS.items()
    }


@each_call
def test_the_owner_reads_and_writes(owner, untouched, call):
    with worlds.attempt(untouched) as changed:
        reply = run(owner, owner.api, call)

        assert not reply.is_error, reply.text
        assert changed() if call.writes else WORD in reply.text


@each_call
def test_others_neither_read_nor_change_the_owners_memory(owner, others, call):
    before, wrong = owner.items(), []
    for name, api in others.items():
        with worlds.undone():
            reply = run(owner, api, call)
            if call.writes and owner.items() != before:
                wrong.append(f"{name} changed it")
        if WORD in reply.text:
            wrong.append(f"{name} read it")
        if call.names_an_item != reply.is_error and "(needs_session)" not in reply.text:
            wrong.append(f"{name} got: {reply.text}")
    assert not wrong


@each_call
def test_no_argument_leads_into_the_owners_scope(owner, others, untouched, call):
    takes, session = TOOLS[call.tool].takes.model_fields, {"session": owner.api.session}
    tries = [
        (Api(others["another agent"].key), session),
        (Api(others["another company"].key), session),
        (others["another subject"], session),
        (others["another subject"], {"subject": "ann"}),
        (others["another project"], {"project": "webshop"}),
    ]
    for api, more in tries:
        if more.keys() <= takes.keys():
            with worlds.attempt(untouched) as changed:
                assert run(owner, api, call, **more).is_error, more
                assert not changed()


@each_call
def test_a_key_that_only_reads_or_only_writes_does_just_that(owner, scoped, untouched, call):
    allowed, refused = ("write", "read") if call.writes else ("read", "write")

    with worlds.attempt(untouched) as changed:
        assert run(owner, scoped[refused], call).text.endswith("(forbidden)")
        assert not changed()

        reply = run(owner, scoped[allowed], call)

    # A source's words would mark the session, and another key opened it.
    if call.tool == "search_knowledge":
        assert "This key only reads" in reply.text and WORD not in reply.text
        return
    assert not reply.is_error, reply.text
    assert (WORD in reply.text) == (allowed == "read")


def test_only_an_agents_key_is_admitted(owner):
    for api in (owner.cast.app, owner.cast.admin.api, owner.cast.member.key()):
        with pytest.raises(Forbidden):
            calling.admit(api.key)
