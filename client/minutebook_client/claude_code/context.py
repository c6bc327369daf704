"""The context that a conversation starts with, within what a hook may add."""

from minutebook_client.claude_code.conversation import Conversation

# Beyond this, Claude Code shows the model only a preview and the path of a file.
CAP = 10_000
LABEL = "Minutebook memory for conversation "
_CALL_FOR_THE_REST = (
    "These standing instructions are cut short, because they are longer than a hook may add. "
    "Call Minutebook's get_context tool and read them all before you do anything else.\n\n"
)


def opening(conversation: Conversation) -> str:
    return f"{LABEL}{conversation.id}.\n\n"


def fetch(conversation: Conversation) -> tuple[str, str]:
    """The text for the model, and any warning for the person."""
    start = opening(conversation)
    room = budget = CAP - len(start)
    context = conversation.open(budget)
    while _length(context["text"]) > room and not context["over_budget"]:
        budget = len(context["text"]) * room // _length(context["text"]) - 100
        context = conversation.open(budget)
    if _length(context["text"]) <= room:
        return start + (context["text"] or "Memory has nothing for this yet."), ""
    kept, room = "", room - len(_CALL_FOR_THE_REST)
    # Whole lines only, since half a rule can say the opposite.
    for line in context["instructions"].splitlines(keepends=True):
        if (room := room - _length(line)) < 0:
            break
        kept += line
    warning = (
        f"What this agent must always read is {_length(context['text']):,} characters, and a hook "
        f"may add {CAP:,}. Claude was told to fetch the rest. To mend this, shorten the profile, "
        "the constraints, business_context.md, AGENTS.md or MEMORY.md."
    )
    return start + _CALL_FOR_THE_REST + kept, warning


def _length(text: str) -> int:
    """As JavaScript counts, with two for an emoji."""
    return len(text.encode("utf-16", "surrogatepass")) // 2 - 1
