"""Which of Claude Code's tools are Minutebook's, and which read outside content."""

from fnmatch import fnmatchcase
from pathlib import Path

from minutebook_client.claude_code import files

SERVER = "minutebook"
_PREFIX = f"mcp__{SERVER}__"
# Any other counts as writing, so that a tool added later is held back too.
READING = frozenset(
    "get_context memory_read memory_search search_knowledge search_memory search_past_outcomes "
    "search_sessions".split()
)
USUAL_LIST = """\
# Tools whose results may hold a stranger's words. Calling one marks the session.
# One pattern a line, where * is anything. Name(pattern) also needs an argument that matches.
# A line that starts with ! exempts, and the last line that matches decides.
WebFetch
WebSearch
mcp__*
*McpResource*
# Bash(*curl *)
# Bash(*wget *)
# Bash(*gh issue *)
# Read(*/Downloads/*)
# !mcp__ide__*
"""


def list_path() -> Path:
    return files.config_folder() / "outside-tools.txt"


def is_ours(name: str) -> bool:
    # A server called `minutebook__extras` is someone else's.
    return name.startswith(_PREFIX) and "__" not in name.removeprefix(_PREFIX)


def only_reads(name: str) -> bool:
    return name.removeprefix(_PREFIX) in READING


class OutsideTools:
    def __init__(self) -> None:
        try:
            written = list_path().read_bytes()
        except FileNotFoundError:
            written = USUAL_LIST.encode()
        is_wide = written.startswith((b"\xff\xfe", b"\xfe\xff"))
        text = written.decode("utf-16" if is_wide else "utf-8", "replace").lstrip("\ufeff")
        lines = map(str.strip, text.splitlines())
        self._patterns = [line for line in lines if line and not line.startswith("#")]

    def include(self, name: str, arguments: object) -> bool:
        if is_ours(name):
            return False
        for pattern in reversed(self._patterns):
            tool, _, argument = pattern.removeprefix("!").partition("(")
            if fnmatchcase(name, tool.strip()) and (
                not argument or _any_matches(arguments, argument.removesuffix(")"))
            ):
                return not pattern.startswith("!")
        return False


def _any_matches(value: object, pattern: str) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return any(_any_matches(one, pattern) for one in value)
    return isinstance(value, str) and fnmatchcase(value, pattern)
