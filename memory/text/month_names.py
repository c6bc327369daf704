"""Tells a month from a person or a place with its name, as in "the invoice from Jan Novak"."""

import re

from memory.text.moments import MONTH

_NAMES = frozenset("jan mar april may jun june august".split())
# These can stand before a person. "In" and "during" seldom do.
_TAKES_A_PERSON = re.compile(r"\b(?:from|of|to|before|after) $")
_OPENS_A_CLAUSE = re.compile(r"(?:^|[.,;:?!] )(?:in|during|throughout|last|this) $")
_POSSESSIVE = re.compile(r"['’]s\b")
_TEAMS = (
    "accounts|accounting|admin|billing|compliance|dispatch|engineering|facilities|finance|hr"
    "|head office|helpdesk|legal|marketing|operations|ops|payroll|procurement|purchasing|reception"
    "|sales|support"
)
_SPEAKS = re.compile(
    r" (?:about|regarding|who|says|saying|asking|[a-z]\.)(?!\w)"
    rf"| (?:at|from) (?:{_TEAMS})\b| (?:at|in|from) (?:the |our )?(?:{_TEAMS}) (?:team|department)"
)
_RUNS_ON = re.compile(
    rf" ?(?:-|to |until |till |through |thru |and ) ?(?:{MONTH}|\d|now|today)| on"
)
_NEXT_WORD = re.compile(
    r"[ -](?:(?:de|del|den|der|di|du|la|le|van|von|ten) |[OoDd]['’]){0,2}([^\W\d_]+)"
)
# After a month, these are no surname whatever their case.
_SMALL_WORDS = frozenset(
    """a about after all an and any are as at be before but by can did do does for from had has have
    he her his how i if in is it its last my next not of on only onward onwards or our please she so
    that the their then there these they this those through thru till to until up was we were what
    when where which while why will with you your""".split()
)


def is_a_name(written: str, lowered: str, start: int, end: int) -> bool:
    """Say whether the month at this place in the text is more likely to be someone's name."""
    month = lowered[start:end].rstrip(".")
    if month not in _NAMES or _RUNS_ON.match(lowered, end):
        return False
    may_be_a_person = bool(_TAKES_A_PERSON.search(lowered, max(0, start - 8), start))
    if _POSSESSIVE.match(lowered, end) or (may_be_a_person and _SPEAKS.match(lowered, end)):
        return True
    following = None if lowered[end - 1] == "." else _NEXT_WORD.match(written, end)
    if not following or following[1].lower() in _SMALL_WORDS:
        # People seldom shorten a month that stands alone.
        return month == "jan" and lowered.endswith("from ", 0, start)
    if following[1][0].isupper() and not following[1].isupper():
        return not _OPENS_A_CLAUSE.search(lowered, max(0, start - 14), start)
    # Where the month has a capital and the next word has none, that word is no surname.
    return may_be_a_person and not written[start:end].istitle()
