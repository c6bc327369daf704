"""Which of Claude Code's tools are Minutebook's, and which read outside content."""

import json
from fnmatch import fnmatchcase
from pathlib import Path

from minutebook_client.claude_code import files, shell

SERVER = "minutebook"
_PREFIX = f"mcp__{SERVER}__"
# Any other counts as writing, so that a tool added later is held back too.
READING = frozenset(
    "get_context memory_read memory_search search_knowledge search_memory search_past_outcomes "
    "search_sessions".split()
)
_SHELLS = frozenset({"Bash", "PowerShell"})
# Any other is outside, so that a tool added later needs no release here.
_INSIDE = _SHELLS | frozenset(
    "Agent AskUserQuestion BashOutput CronCreate CronDelete CronList Edit EnterPlanMode "
    "EnterWorktree ExitPlanMode ExitWorktree Glob Grep KillShell ListAgents LSP MultiEdit "
    "NotebookEdit ProposeGoal ProposeSkills PushNotification Read ReportFindings ScheduleWakeup "
    "SendMessage Skill StructuredOutput Task TaskCreate TaskGet TaskList TaskOutput TaskStop "
    "TaskUpdate TodoWrite ToolSearch Write mcp__ide__getDiagnostics".split()
)
_OTHER_SERVERS = "mcp__*"
BLANK_LIST = """\
# Calling a tool whose results may hold a stranger's words marks the session. That is every tool
# but those known to be inside, such as Read and Edit. In a shell it is curl, wget and gh.
# Add your own here, one pattern a line, where * is anything. Name(pattern) also needs an argument
# that matches. A line that starts with ! exempts, and the last line that matches decides.
# Read(*/Downloads/*)
# Bash(*aws s3 cp *)
# !Bash(gh pr create *)
# !mcp__our_database__*
"""


def list_path() -> Path:
    return files.config_folder() / "outside-tools.txt"


def is_ours(name: str) -> bool:
    # A server called `minutebook__extras` is someone else's.
    return name.startswith(_PREFIX) and "__" not in name.removeprefix(_PREFIX)


def only_reads(name: str) -> bool:
    return name.removeprefix(_PREFIX) in READING


class OutsideTools:
    """The defaults, under the additions and exemptions in the user's list."""

    def __init__(self) -> None:
        try:
            written = list_path().read_bytes()
        except FileNotFoundError:
            written = b""
        text = written.decode(json.detect_encoding(written), "replace")
        lines = map(str.strip, text.splitlines())
        self._patterns = [line for line in lines if line and not line.startswith("#")]

    def include(self, name: str, arguments: object) -> bool:
        if is_ours(name):
            return False
        for pattern in reversed(self._patterns):
            if pattern == _OTHER_SERVERS and name in _INSIDE:
                continue  # The IDE speaks MCP too, but it is no other server.
            tool, _, argument = pattern.removeprefix("!").partition("(")
            if fnmatchcase(name, tool.strip()) and (
                not argument or _any_matches(arguments, argument.removesuffix(")"))
            ):
                return not pattern.startswith("!")
        return _outside_by_default(name, arguments if isinstance(arguments, dict) else {})


def _outside_by_default(name: str, arguments: dict) -> bool:
    if name in _SHELLS:
        return shell.fetches(str(arguments.get("command", "")))
    # No hook here sees what a subagent reads on another machine.
    return name not in _INSIDE or arguments.get("isolation") == "remote"


def _any_matches(value: object, pattern: str) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return any(_any_matches(one, pattern) for one in value)
    return isinstance(value, str) and fnmatchcase(value, pattern)
