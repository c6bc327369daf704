"""Four rules that a file holds in turn, and which of them an agent is told to follow."""

OLD, NEW = "Refund up to €50 unasked.", "Refund up to €20 unasked."
GONE, KEPT = "Offer free shipping.", "Sign off as Sam."


def instructions(cast):
    said = cast.support.context(work="A refund and shipping")["instructions"]
    return {text for text in (OLD, NEW, GONE, KEPT) if text in said}
