"""Our entries in Claude Code's settings: where each scope keeps them, and what they are."""

import os
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from minutebook_client.claude_code import Trouble, hooks, tools
from minutebook_client.claude_code.json_file import JsonFile

_OUR_HOOK = re.compile(r"minutebook[-_]client'? hook claude-code\b")
_SERVE = ["mcp", "--claude-code"]


def edited(scope: str, folder: Path, *, connected: bool) -> list[JsonFile]:
    """The scope's two files, with our entries in them or out of them."""
    elsewhere = os.environ.get("CLAUDE_CONFIG_DIR")
    own_settings = Path(elsewhere or Path.home() / ".claude") / "settings.json"
    own_servers = Path(elsewhere or Path.home()) / ".claude.json"
    for_hooks, for_servers, within = {
        "user": (own_settings, own_servers, []),
        "project": (folder / ".claude/settings.json", folder / ".mcp.json", []),
        "local": (
            folder / ".claude/settings.local.json",
            own_servers,
            ["projects", str(_repository(folder))],
        ),
    }[scope]
    if scope == "project" and for_hooks.resolve() == own_settings.resolve():
        raise Trouble("This folder's settings are your own. Use --scope user, or another folder.")
    # Committed files can't name this machine's Python. -P keeps a project's modules out of ours.
    program = (
        ["minutebook-client"]
        if scope == "project"
        else [sys.executable, "-P", "-m", "minutebook_client"]
    )
    command = [*program, "hook", "claude-code", *([hooks.SHARED] if scope == "project" else [])]
    hook = {"type": "command", "command": shlex.join(command), "timeout": 30}
    server = {"type": "stdio", "command": program[0], "args": [*program[1:], *_SERVE]}

    settings, servers = JsonFile(for_hooks), JsonFile(for_servers)
    for event in hooks.HANDLERS:
        _set_hook(settings, event, hook if connected else None)
    _set_server(servers, [*within, "mcpServers"], server if connected else None)
    return [settings, servers]


def _repository(folder: Path) -> Path:
    """Claude Code files a folder's own servers under its repository's root."""
    root = next((one for one in (folder, *folder.parents) if (one / ".git").exists()), folder)
    if (root / ".git").is_file():
        own = root / (root / ".git").read_text().removeprefix("gitdir:").strip()
        if (own / "commondir").is_file():
            # A worktree shares those of its main checkout.
            common = (own / (own / "commondir").read_text().strip()).resolve()
            return common.parent if common.name == ".git" else common
    return root


def _set_hook(file: JsonFile, event: str, hook: dict | None) -> None:
    groups = _at(file, ["hooks", event], list)
    ours = [(group, one) for group in groups for one in _our_hooks(group)]
    if hook and len(ours) == 1 and not ours[0][0].get("matcher"):
        # In place, so that a timeout of the user's own stays.
        ours[0][1]["command"] = hook["command"]
        return
    for group, one in ours:
        group["hooks"].remove(one)
        if not group["hooks"]:
            groups.remove(group)
    if hook or ours:
        _put(file.value, ["hooks", event], [*groups, {"hooks": [hook]}] if hook else groups)


def _our_hooks(group: Any) -> list[dict]:
    listed = group.get("hooks") if isinstance(group, dict) else None
    return [
        one
        for one in (listed if isinstance(listed, list) else [])
        if isinstance(one, dict) and _OUR_HOOK.search(str(one.get("command")))
    ]


def _set_server(file: JsonFile, within: list[str], server: dict | None) -> None:
    names = [*within, tools.SERVER]
    present = _at(file, names, dict)
    is_ours = isinstance(present.get("args"), list) and present["args"][-2:] == _SERVE
    if server and present and not is_ours:
        raise Trouble(
            f"{file.path} has an MCP server called {tools.SERVER} already. Remove it with "
            f"`claude mcp remove {tools.SERVER}`, and run this again. Nothing was changed."
        )
    if server or is_ours:
        _put(file.value, names, present | server if server else None)


def _at(file: JsonFile, names: list[str], kind: type) -> Any:
    value = file.value
    for depth, name in enumerate(names, 1):
        wanted = kind if depth == len(names) else dict
        value = value.get(name, wanted())
        if not isinstance(value, wanted):
            raise Trouble(
                f"In {file.path}, {'.'.join(names[:depth])} should be "
                f"{'a list' if wanted is list else 'an object'}. Nothing was changed."
            )
    return value


def _put(within: dict, names: list[str], value: Any) -> None:
    """An empty value is removed, with whatever held nothing else."""
    name, *deeper = names
    if deeper:
        _put(within.setdefault(name, {}), deeper, value)
    else:
        within[name] = value
    if not within[name]:
        del within[name]
