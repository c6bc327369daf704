"""A valid call of each MCP tool. The suites for bad input and for query counts make them too."""

from dataclasses import dataclass

from tests.access.rows import filled

DOCUMENT = "topics/bays.md"
TEXT = "Dock 3 is shut on Fridays."
# The owner has a note with this key, which another caller's write must not land on.
KEY = "bay"


@dataclass(frozen=True)
class ToolCall:
    tool: str
    arguments: dict
    writes: bool
    # It names one of the owner's items, by id or by path.
    names_an_item: bool

    def __str__(self):
        return " ".join([self.tool, *self.arguments])

    def given(self, names):
        return filled(self.arguments, names)


def finds(tool, **arguments):
    return ToolCall(tool, arguments, writes=False, names_an_item=False)


def opens(tool, **arguments):
    return ToolCall(tool, arguments, writes=False, names_an_item=True)


def adds(tool, **arguments):
    return ToolCall(tool, arguments, writes=True, names_an_item=False)


def changes(tool, **arguments):
    return ToolCall(tool, arguments, writes=True, names_an_item=True)


TOOL_CALLS = [
    finds("get_context", work="bay"),
    finds("search_memory", query="bay", limit=50),
    finds("search_past_outcomes", query="bay", limit=50),
    finds("search_knowledge", query="bay", limit=50),
    finds("search_sessions", query="bay", limit=50),
    opens("search_sessions", around="{message}"),
    finds("memory_search", query="bay", limit=50),
    finds("memory_read"),
    opens("memory_read", path=DOCUMENT),
    adds("write_memory", text=TEXT, key=KEY),
    changes("write_memory", text=TEXT, kind="correction", corrects="{note}"),
    changes("update_memory", id="{note}", text=TEXT),
    changes("update_memory", id="{note}", useful=True),
    changes("update_memory", id="{note}", delete=True),
    adds("propose_memory", text=TEXT),
    changes("propose_memory", text=TEXT, note="{note}"),
    changes("propose_memory", text=TEXT, path=DOCUMENT, old="Ask Dana"),
    adds("context_checkpoint", summary="Swept up.", notes=[{"text": TEXT, "key": KEY}]),
    adds("memory_write", path=DOCUMENT, text=TEXT, append=True),
    changes("memory_edit", path=DOCUMENT, old="Ask Dana", new="Ask Omar"),
    adds("give_feedback", text=TEXT, url="https://desk.example/7", author="Dana"),
    adds("create_task", title=TEXT),
    changes("update_task", id="{task}", progress=TEXT),
    adds("recommend_action", title="Narrow the bay"),
    changes("record_outcome", episode="{episode}", outcome=TEXT),
]
