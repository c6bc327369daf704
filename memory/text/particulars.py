"""Tells a copy from the same form of words about something else.

"The price for supplier S0 is 100 pounds" and "The price for supplier S1 is 120 pounds" share a
template. They are different statements because their *particulars*, the names and figures, differ
where they stand in the same place.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import regex

from memory.text.characters import CharacterMap, normalize, plain
from memory.text.repeats import UNIT, WORDS_IN_A_RUN, fold

# The names and figures in each slot. A slot goes by the ordinary words on either side of it.
Particulars = Mapping[tuple[str, str], set[str]]

_PLAIN = CharacterMap(plain)
# A list's number, or a log's date and time, says where words were put and not what they are about.
_STAMP = regex.compile(
    r"\W*+(?:\d{1,3}[.)]\s)?(?:\W*+(?:\d{4}-\d\d-\d\dT?|\d\d?:\d\d(?::\d\d)?Z?))*"
)
_DIGIT = regex.compile(r"\p{N}")
_THOUSANDS = regex.compile(r"(?<=\d),(?=\d{3}\b)")
_ADDRESS = regex.compile(r"(?<![\w.+-])[\w.+-]++@[\w.-]+")
# As in "Dear Ann," or "Step 3:". Its first word says which slot it is.
_PREFACE = regex.compile(r"\W*+\w++ [^,:\s]{1,30}[,:]")


def of(sentences: Iterable[str]) -> Particulars:
    found: dict[tuple[str, str], set[str]] = defaultdict(set)
    for sentence in sentences:
        text = normalize("NFD", _STAMP.sub("", sentence, count=1).translate(_PLAIN))
        before, held, shouts = "", [], text.isupper()
        text = _ADDRESS.sub(lambda address: address[0].upper(), _THOUSANDS.sub("", text))
        for place, match in enumerate(UNIT.finditer(text)):
            word = match[0]
            has_capital = word[0].isupper() and word != "I" and not shouts
            # A sentence opens with a capital anyway, so that word may be a name or may not.
            is_doubtful = has_capital and place == 0 and "|" not in sentence
            if _DIGIT.search(word) or (has_capital and not is_doubtful):
                held.append(fold(word))
            elif not is_doubtful or _PREFACE.match(text):
                if held:
                    found[before, fold(word)].update(held)
                before, held = fold(word), []
        if held:
            found[before, ""].update(held)
    return dict(found)


def differ(first: Particulars, second: Particulars) -> bool:
    """Say whether some slot is filled otherwise in each. Adding or dropping one is no change.

    A whole run of names and figures, such as an address or an account, is a copy wherever it is.
    """
    return any(
        not (first[slot] <= second[slot] or second[slot] <= first[slot])
        and len(first[slot] & second[slot]) < WORDS_IN_A_RUN
        for slot in first.keys() & second.keys()
    )
