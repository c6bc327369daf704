"""Answers one of Claude Code's events: JSON in, JSON out."""

import json
import sys

from minutebook_client.claude_code import Trouble, connections, context, outbox, prompts, tools
from minutebook_client.claude_code.conversation import Conversation

# The hook in a project's committed settings has this.
SHARED = "--shared"


def main(options: list[str]) -> str | None:
    if "--send" in options:
        from minutebook_client.claude_code import sending

        if connection := connections.for_folder(connections.project_folder()):
            if awaited := options[options.index("--send") + 1 :]:
                prompts.queue_once_written(Conversation(connection, awaited[0]), awaited[1])
            sending.send_all(connection)
        return None
    try:
        event = json.loads(sys.stdin.buffer.read())
        handle = HANDLERS[event["hook_event_name"]]
    except (ValueError, KeyError, TypeError):
        return f"This takes one of Claude Code's events as JSON: {', '.join(HANDLERS)}."
    try:
        covering = connections.covering(connections.project_folder())
        if not covering:
            answer = _warning(connections.NOT_CONNECTED) if handle is _start else {}
        elif SHARED in options and _has_own_hooks(covering):
            answer = {}
        else:
            answer = handle(Conversation(covering[-1], str(event.get("session_id", ""))), event)
    except Exception as error:  # noqa: BLE001 - Claude Code takes a crash as leave to go on.
        answer = _failed(event, error)
    if answer:
        print(json.dumps(answer))
    return None


def _has_own_hooks(covering: list[dict]) -> bool:
    here = ("", str(connections.project_folder()))
    return any(one["scope"] != "project" and one["folder"] in here for one in covering)


def _start(conversation: Conversation, event: dict) -> dict:
    source, known = event.get("source"), conversation.file("json").exists()
    past = {}
    if source in ("startup", "clear") and not known:
        past = {"inherited": False, "resumed": False}
    elif source != "compact":
        past = {"resumed": True}
    conversation.set(transcript=event.get("transcript_path") or "", sent_to=0, left=False, **past)
    try:
        conversation.deliver_reports()
        text, warning = context.fetch(conversation)
    except Trouble as trouble:
        text = context.opening(conversation) + "It couldn't be loaded. Try get_context later."
        warning = f"Claude is starting without its memory. {trouble}"
        if not conversation.state["session"]:
            conversation.remember_outside("No session could be opened when the conversation began.")
            warning += " What it saves in this conversation will be marked."
    complaint = outbox.take_complaint(conversation.connection)
    if outbox.tickets(conversation.connection):
        outbox.start_sender()
    return _warning(warning, complaint) | _specific("SessionStart", additionalContext=text)


def _prompted(conversation: Conversation, event: dict) -> dict:
    """Have the prompt sent.

    Answer nothing, as Claude Code would add that to the model's context.
    """
    if event.get("prompt_id") and not event.get("agent_id"):
        conversation.set(transcript=event.get("transcript_path") or "")
        outbox.start_sender(conversation.id, str(event["prompt_id"]))
    return {}


def _before_tool(conversation: Conversation, event: dict) -> dict:
    name, arguments = event["tool_name"], event.get("tool_input") or {}
    if tools.is_ours(name):
        return _before_our_tool(conversation, event, arguments)
    if not tools.OutsideTools().include(name, arguments):
        return {}
    # Before the call, so that it also covers one that fails, and no result can get there first.
    conversation.remember_outside(f"{name} {arguments.get('url', '')}".strip())
    try:
        conversation.deliver_reports()
    except Trouble as trouble:
        outbox.add(conversation)
        return _warning(
            f"The use of {name} couldn't be reported, so Claude can't save to memory until it is. "
            f"{trouble}"
        )
    return {}


def _before_our_tool(conversation: Conversation, event: dict, arguments: dict) -> dict:
    warning, writes = "", not tools.only_reads(event["tool_name"])
    conversation.set(transcript=event.get("transcript_path") or "")
    if writes:
        prompts.wait_for_call(conversation, event)
    try:
        if conversation.state["resumed"]:
            from minutebook_client.claude_code import history

            history.look_through(conversation)
        if not conversation.state["open"]:
            conversation.open()
        conversation.deliver_reports()
        if writes:
            prompts.deliver(conversation)
    except Trouble as trouble:
        if writes:
            return _denial(f"Nothing is saved until the session's trust is up to date. {trouble}")
        warning = str(trouble)
    # With no decision beside it, the user's own permission rules still apply.
    updated = arguments | {"session": conversation.state["session"] or ""}
    return _warning(warning) | _specific("PreToolUse", updatedInput=updated)


def _send(conversation: Conversation, event: dict) -> dict:
    left = event["hook_event_name"] == "SessionEnd"
    conversation.set(transcript=event.get("transcript_path") or "", left=left)
    # Only after a turn is there sure to be someone to read it.
    complaint = event["hook_event_name"] == "Stop" and outbox.take_complaint(
        conversation.connection
    )
    outbox.add(conversation)
    outbox.start_sender()
    return _warning(complaint or "")


def _failed(event: dict, error: Exception) -> dict:
    said = f"The hook failed: {error if isinstance(error, Trouble | OSError) else repr(error)}"
    name = str(event.get("tool_name", ""))
    try:
        reads_outside = tools.OutsideTools().include(name, event.get("tool_input"))
    except OSError:
        reads_outside = True
    # A reading that was neither reported nor remembered would leave the session clean.
    if name and (tools.is_ours(name) or reads_outside):
        return _denial(said)
    return _warning(said)


def _denial(reason: str) -> dict:
    return _warning(reason) | _specific(
        "PreToolUse", permissionDecision="deny", permissionDecisionReason=f"Minutebook: {reason}"
    )


def _warning(*parts: str) -> dict:
    return {"systemMessage": " ".join(["Minutebook:", *filter(None, parts)])} if any(parts) else {}


def _specific(event_name: str, **fields: object) -> dict:
    return {"hookSpecificOutput": {"hookEventName": event_name, **fields}}


HANDLERS = {
    "SessionStart": _start,
    "UserPromptSubmit": _prompted,
    "PreToolUse": _before_tool,
    "Stop": _send,
    "PreCompact": _send,
    "SessionEnd": _send,
}
