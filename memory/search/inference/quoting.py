"""Making a provider's words fit to show and to store.

A job's error is read by people and agents who may not see the prompt, and no erasure reaches it.
"""

import re
from collections.abc import Iterable

from memory.text.cleaning import clean
from memory.text.hidden import without_hidden
from memory.text.redaction import REDACTED, redact
from memory.text.repeats import places, repeated_spans

SHOWN_LENGTH = 400
_READ_LENGTH = 2000
_LEAD = " It said: "
# This much of a key gives it away, and so do the last characters by which providers name one.
_FRAGMENT, _ENDING = 8, 4
_ESCAPE = re.compile(r"\\+(?:u[0-9a-fA-F]{4}|[nrt])")
# A key that the provider has half hidden, or the id of an account.
_IDENTIFIER = re.compile(r"\*{3}|(?=[A-Za-z]{0,40}\d)[A-Za-z0-9]{16}|\borg[-_][A-Za-z0-9]{12}")
# Encoded words can't be compared with the prompt's.
_ENCODED = re.compile(r"(?<![^\s<>])[^\s<>]*(?:%|\\x)[0-9a-fA-F]{2}[^\s<>]*")
_GAPS = re.compile(r"…(?:\W*…)+")
# What errors are made of. A prompt that also has one of these isn't given away by it.
_ORDINARY = frozenset(
    """a about access account add after again all allowed an and another any api are as at
    available bad balance be because been before billing blocked but by can cannot capacity check
    code com completion contact content context could credit credits current currently d data
    deployment details did disabled do docs does doesn down due during error exceed exceeded
    exceeds exist expired failed filter filtered find flagged for format found from go had has have
    help here high http https i id if in incorrect information input insufficient internal invalid
    is it its json key large later least length less limit limits ll long low m management max
    maximum may message messages min minute minutes missing model models moderation modify more
    most must name need new no not of on only or organization our out output overloaded parameter
    pass per permission plan plans please policy processing project prompt provided provider
    purchase quota rate re reached read redacted reduce refused region request requested requests
    required requires resource response retry returned s safety schema second seconds see server
    service settings should so support supported t temporarily text than that the there this time
    timed timeout to token tokens too try type unavailable unknown up upgrade upstream usage use
    used valid value ve visit wait was we were when which while will with you your""".split()
)


def quotable(said: str, secrets: Iterable[str], prompts: Iterable[str] = ()) -> str:
    """Return the start of what was said as one line, with no secret and nothing of the prompts."""
    text = without_hidden(clean(said[:_READ_LENGTH]))
    text = " ".join(_ESCAPE.sub(" ", text).split())
    text = _without_echoes(_without_secrets(text, secrets), "\n".join(prompts))
    return text if len(text) <= SHOWN_LENGTH else f"{text[:SHOWN_LENGTH]}…"


def with_quote(sentence: str, quoted: str) -> str:
    return f"{sentence}{_LEAD}“{quoted}”" if quoted else sentence


def without_quote(message: str) -> str:
    """Return our own sentence alone, to tell to others than the one whose text was answered."""
    return message.partition(_LEAD)[0]


def _without_secrets(text: str, secrets: Iterable[str]) -> str:
    pieces = set()
    for word in (word for secret in secrets for word in secret.split() if len(word) >= _ENDING):
        starts = range(max(1, len(word) - _FRAGMENT + 1))
        pieces |= {word[start : start + _FRAGMENT] for start in starts}
        if len(word) >= 2 * _FRAGMENT:
            pieces.add(word[-_ENDING:])
    return " ".join(
        REDACTED if _IDENTIFIER.search(word) or any(one in word for one in pieces) else word
        for word in redact(text).split()
    )


def _without_echoes(text: str, prompt: str) -> str:
    """Leave out each run of the prompt's words, and each word of it that isn't an ordinary one."""
    if not prompt:
        return text
    folded = prompt.casefold()
    spans = [*repeated_spans(text, prompt), *(word.span() for word in _ENCODED.finditer(text))]
    for start, end in places(text):
        word = text[start:end].casefold()
        # Even as a part of a word, since providers shorten what they quote.
        if word not in _ORDINARY and word in folded:
            spans.append((start, end))
    echoed = {at for start, end in spans for at in range(start, end)}
    return _GAPS.sub("…", "".join("…" if at in echoed else one for at, one in enumerate(text)))
