"""Gets each prompt to the server as it is typed, and before the model can save its words.

UserPromptSubmit gives a prompt that the model scheduled just as it gives a typed one. Only the
transcript says who wrote it, and that is written once the hook has returned. So a prompt goes as
part of the transcript, which also keeps it in order and under one id, and a save waits for it.
"""

import os
import time

from minutebook_client.claude_code import Trouble, outbox, transcript_file
from minutebook_client.claude_code.conversation import Conversation

# In seconds. A hook that outlasts its 30 is killed, and the tool then runs without it.
_FOR_A_PROMPT = 10
_FOR_A_CALL = 2
_FOR_THE_SENDER = 8
# The sender may have passed a call already, but not by more than this.
_BYTES_BACK = 200_000


def queue_once_written(conversation: Conversation, prompt_id: str) -> None:
    """Put the conversation in the outbox, unless its prompt never comes, as a blocked one won't."""
    state = conversation.state
    if transcript_file.wait_for(state["transcript"], prompt_id, state["sent_to"], _FOR_A_PROMPT):
        outbox.add(conversation)


def wait_for_call(conversation: Conversation, event: dict) -> None:
    """Wait until the transcript holds this tool call, and so all that the model read before it."""
    # A subagent's calls are in a file of its own.
    if event.get("tool_use_id") and not event.get("agent_id"):
        state = conversation.state
        start = max(0, state["sent_to"] - _BYTES_BACK)
        transcript_file.wait_for(state["transcript"], event["tool_use_id"], start, _FOR_A_CALL)


def deliver(conversation: Conversation) -> None:
    """Return once the server has every prompt in the transcript, or raise `Trouble`."""
    if not _any_unsent(conversation):
        return
    outbox.add(conversation)
    sender, deadline = outbox.start_sender(), time.monotonic() + _FOR_THE_SENDER
    while not os.waitpid(sender, os.WNOHANG)[0] and time.monotonic() < deadline:
        time.sleep(0.01)
    if _any_unsent(conversation):
        why = outbox.take_complaint(conversation.connection) or "Try again in a moment."
        raise Trouble(f"The latest prompt hasn't reached Minutebook. {why}")


def _any_unsent(conversation: Conversation) -> bool:
    state = conversation.state
    return any(map(_is_prompt, transcript_file.entries(state["transcript"], state["sent_to"])))


def _is_prompt(entry: dict) -> bool:
    if entry["type"] != "user" or not isinstance(entry.get("message"), dict):
        return False
    content = entry["message"].get("content")
    blocks = content if isinstance(content, list) else [content]
    return any(isinstance(one, str) or (isinstance(one, dict) and "text" in one) for one in blocks)
