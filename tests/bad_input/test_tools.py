"""Every argument of every MCP tool gets bad values, inside an otherwise valid call."""

import pytest

from governance.mcp.tools import TOOLS
from tests.access.tools import TOOL_CALLS
from tests.access.world import undone
from tests.bad_input.values import FEW_TEXTS, HUGE_JSON, JSON_TEXTS, NO_SUCH_ID
from tests.mcp_server.steps import attempt

pytestmark = [pytest.mark.django_db]

VALUES = [
    *("", "\x00\u200b", *FEW_TEXTS, NO_SUCH_ID, "0001-01-01", "9999-12-31"),
    *(JSON_TEXTS[0], JSON_TEXTS[2], *HUGE_JSON),
    *(-1, 10**30, float("nan"), True, [None], [{"text": FEW_TEXTS[0]}], {"late": 10**400}),
]


@pytest.mark.parametrize("call", TOOL_CALLS, ids=str)
def test_no_value_of_any_argument_breaks_a_tool(world, call):
    """A tool's first call varies all of its arguments, and the others vary their own."""
    is_first = call is next(other for other in TOOL_CALLS if other.tool == call.tool)
    working, valid = world.agent.start(), call.given(world.names)

    for name in TOOLS[call.tool].takes.model_fields if is_first else valid:
        for value in VALUES:
            with undone():
                reply = attempt(working, call.tool, **valid | {name: value})
            assert reply.text.encode(), name
