import re

from governance.mcp import calling

_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def attempt(api, tool, /, **arguments):
    """Run a tool without the protocol. The session of `api` is the header's."""
    return calling.call(calling.admit(api.key), tool, arguments, api.session or "")


def use(api, tool, /, **arguments):
    reply = attempt(api, tool, **arguments)
    assert not reply.is_error, reply.text
    return reply.text


def refusal(api, tool, /, **arguments):
    reply = attempt(api, tool, **arguments)
    assert reply.is_error, reply.text
    return reply.text


def id_in(text):
    return _ID.search(text)[0]


def parts(text):
    """What stands before the information block, and what stands inside it."""
    before, _, inside = text.partition("<information>")
    assert not inside or inside.endswith("</information>")
    return before, inside
