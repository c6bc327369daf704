"""Each tool parses, calls an action, and answers in a few words. None approves anything."""

from governance.mcp.tools import documents, feedback, notes, searching, work
from governance.mcp.tools.base import TOOLS

__all__ = ["TOOLS", "documents", "feedback", "notes", "searching", "work"]
