"""Letters that a PDF draws outside a clipping path, such as a long line's end in a narrow cell."""

from collections import Counter
from itertools import groupby

from ingestion.readers.sources import notation
from ingestion.readers.sources.pdf_drawing import Letter
from ingestion.readers.sources.pdf_phrases import stretches

CUT_OFF = "cut-off text"


def without_clipped(letters: list[Letter], flaws: set[str]) -> list[Letter]:
    """Leave out what is clipped away. Where that cuts a line short, put a placeholder in it."""
    if not any(one.is_clipped or one.is_at_edge for one in letters):
        return letters
    # A line may be drawn again for each region that it crosses, and show a part in each.
    shown = {_place(one) for one in letters if not one.is_clipped}
    copies = Counter(map(_place, letters))
    for one in letters:
        if _place(one) in shown and copies[_place(one)] > 1:
            one.is_clipped = one.is_at_edge = False
    for line in stretches(letters):
        runs = [[*run] for _, run in groupby(line, lambda one: one.is_clipped)]
        for before, run, after in zip([[], *runs], runs, [*runs[1:], []], strict=False):
            if run[0].is_clipped and any(one.text != " " for one in run):
                flaws.add(CUT_OFF)
                for one in before[-1:]:
                    one.text += notation.unread(CUT_OFF)
                for one in after[:1]:
                    one.text = notation.unread(CUT_OFF) + one.text
        if line[-1].is_at_edge and not line[-1].is_clipped:
            flaws.add(CUT_OFF)
            line[-1].text += notation.unread(CUT_OFF)
    return [one for one in letters if not one.is_clipped]


def _place(letter: Letter) -> tuple[str, int, int]:
    return letter.text, round(letter.left), round(letter.top)
