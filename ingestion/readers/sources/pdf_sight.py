"""Which of a PDF page's letters someone who looks at it can see.

Places and colours only raise a suspicion, as a shape may be clipped, hollow or transparent.
The page is then painted with and without the letters, to see whether they make a difference.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import reduce
from io import BytesIO
from itertools import groupby
from math import inf
from typing import Any, cast

import pypdfium2
from PIL import Image, ImageChops, ImageFilter
from pypdfium2 import raw as pdfium

from ingestion.readers.sources import notation
from ingestion.readers.sources.pdf_drawing import THIN, Drawing, Letter, box
from ingestion.readers.sources.pdf_phrases import Phrase, Shape, stretches

RECOGNISED, COVERED, HIDDEN = "recognised text", "covered text", "hidden text"
# The longer side of a painted page, in pixels, and the height of a strip of it, in points.
PIXELS, STRIP = 1400, 10


def judge(drawing: Drawing, letters: list[Letter], notes: list[Shape]) -> dict[Letter, str]:
    """Return the letters that can't be seen, each with the reason. `notes` lie over the page."""
    page, verdicts = drawing.page, dict[Letter, str]()
    scans = {
        one["order"]
        for one in drawing.pictures
        if one["width"] * one["height"] > 0.7 * page.width * page.height
    }
    # An old price and the new one on top are painted apart: more shapes lie over the old one.
    layers: dict[int, list[Letter]] = defaultdict(list)
    stacks = dict(_stacks(drawing, letters, notes))
    for letter, stack in stacks.items():
        depth = sum(one["order"] > letter.order for one in stack)
        if not letter.is_in(*page.cropbox):
            verdicts[letter] = HIDDEN
        elif letter.is_inkless:
            is_shown = drawing.has_outlines or any(map(_is_picture, stack))
            verdicts[letter] = RECOGNISED if is_shown else HIDDEN
        elif (
            depth
            or drawing.has_clear_ink
            or letter.may_be_clipped
            or _blends(letter, stack)
            or any(map(_is_picture, stack))
        ):
            layers[min(depth, 5)].append(letter)
    for layer in layers.values():
        verdicts |= {one: _reason(one, stacks[one], scans) for one in _unseen(drawing, layer)}
    # A browser paints a gradient through a mask of the words, and puts them on top in clear ink.
    clear = [
        one
        for one in layers[0]
        if drawing.has_clear_ink and one in verdicts and not any(map(_is_picture, stacks[one]))
    ]
    for letter in set(clear).difference(_unseen(drawing, clear, by_outline=True)):
        del verdicts[letter]
    recognised = {one: stacks[one] for one, verdict in verdicts.items() if verdict == RECOGNISED}
    return verdicts | dict.fromkeys(_covered_on_scan(drawing, recognised, scans), COVERED)


def _reason(letter: Letter, stack: list[Shape], scans: set[int]) -> str:
    """Say why a letter that was drawn in ink doesn't show."""
    below = [one for one in stack if one["order"] < letter.order]
    above = stack[len(below) :]
    # Some text recognition draws its words in clear ink, or draws the scan over them.
    nearest = above[:1] or below[-1:]
    if any(one["order"] in scans for one in nearest) and not (above and _blends(letter, below)):
        return RECOGNISED
    is_on_paper = _ground(below) >= 0.9 and not above
    return (
        HIDDEN if is_on_paper and (_blends(letter, below) or not letter.may_be_clipped) else COVERED
    )


def _covered_on_scan(
    drawing: Drawing, stacks: dict[Letter, list[Shape]], scans: set[int]
) -> list[Letter]:
    """Return the recognised letters whose picture is covered, by a shape or a later picture."""
    last = max([*scans, *(one.order for one in stacks)]) if scans else inf
    pictures = {one["order"] for one in drawing.pictures if one["order"] <= last}
    letters = [one for one, stack in stacks.items() if stack and stack[-1]["order"] not in pictures]
    return _unseen(drawing, letters, len(pictures))


def patched(letters: list[Phrase], covered: set[Letter]) -> list[Phrase]:
    """Put in the place of covered words what was written on top of them, or else a placeholder."""
    # A space goes with the covered words only if they are on both sides of it.
    marks = [one in covered for one in letters]
    for at in range(1, len(letters) - 1):
        marks[at] |= letters[at].text == " " and marks[at - 1] and marks[at + 1]
    pieces = [
        (is_covered, run)
        for is_covered, pairs in groupby(zip(marks, letters, strict=True), lambda pair: pair[0])
        for run in stretches([letter for _, letter in pairs])
    ]
    kept: list[Phrase] = []
    moved: set[Phrase] = set()
    for at, (is_covered, run) in enumerate(pieces):
        if not is_covered:
            kept += [one for one in run if one not in moved]
            continue
        first, right = run[0], max(one.right for one in run)
        place = first.left, first.top, right, first.top + first.size
        on_top = [
            letter
            for is_gone, later in pieces[at + 1 :]
            if not is_gone and any(one.is_in(*place) for one in later)
            if later[0].size < 2 * first.size
            for letter in later
        ]
        drop = first.baseline - on_top[0].baseline if on_top else 0
        kept += [
            replace(one, top=one.top + drop, baseline=one.baseline + drop, order=first.order)
            for one in on_top
            if one not in moved
        ]
        moved.update(on_top)
        kept += [] if on_top else [replace(first, text=notation.unread(COVERED), right=right)]
    return kept


def _stacks(
    drawing: Drawing, letters: list[Letter], notes: list[Shape]
) -> Iterator[tuple[Letter, list[Shape]]]:
    """Give each letter with the shapes at its place, from the lowest up."""
    strips = defaultdict(list)
    _, head, _, foot = drawing.page.mediabox
    for shape in drawing.shapes + notes:
        pen = shape["linewidth"] / 2 if shape.get("stroke") else 0
        left, top, right, bottom = box(shape)
        if 2 * pen > THIN or (shape.get("fill", True) and min(right - left, bottom - top) > THIN):
            place = left - pen, top - pen, right + pen, bottom + pen
            first, last = max(top - pen, head), min(bottom + pen, foot, head + 14_400)
            for strip in range(int(first // STRIP), int(last // STRIP) + 1):
                strips[strip].append((place, shape))
    for letter in letters:
        if letter.text != " ":
            near = strips.get(int(letter.middle // STRIP), ())
            yield letter, [shape for place, shape in near if letter.is_in(*place)]


def _is_picture(shape: Shape) -> bool:
    return shape.get("object_type") == "image"


def _blends(letter: Letter, stack: list[Shape]) -> bool:
    return abs(_lightness(letter.colour) - _ground(stack)) < 0.1


def _ground(stack: list[Shape]) -> float:
    """Return how light the topmost shape is. Paper and pictures count as white."""
    top = stack[-1] if stack else {}
    return _lightness(top.get("non_stroking_color" if top.get("fill") else "stroking_color", 1))


def _lightness(colour: Any) -> float:
    match colour:
        case float() | int():
            return colour
        case (red, green, blue):
            return float(red + green + blue) / 3
        case (cyan, magenta, yellow, black):
            return float(1 - (cyan + magenta + yellow) / 3) * float(1 - black)
    return 0.5  # A pattern.


def _unseen(
    drawing: Drawing, letters: list[Letter], pictures: int = 0, *, by_outline: bool = False
) -> list[Letter]:
    """Return the letters of which under half shows, counting the first `pictures` as their ink.

    With `by_outline`, a letter shows if the page has its outline even when no text is painted.
    """
    if not letters:
        return []
    source = drawing.page
    with closing(pypdfium2.PdfDocument(cast(BytesIO, source.pdf.stream).getvalue())) as document:
        page = document[source.page_number - 1]
        page.set_cropbox(*source.page_obj.mediabox)
        things = [one for one in page.get_objects() if one.type != pdfium.FPDF_PAGEOBJ_FORM]
        strings = [one for one in things if one.type == pdfium.FPDF_PAGEOBJ_TEXT]
        if len(strings) != drawing.strings:
            return letters  # The two libraries disagree on a damaged page, so nothing clears them.
        own = {strings[one.string] for one in letters}
        own.update([one for one in things if one.type == pdfium.FPDF_PAGEOBJ_IMAGE][:pictures])
        scale = PIXELS / max(source.width, source.height)

        def paint(shown: set[pypdfium2.PdfObject], with_notes: bool = True) -> Image.Image:
            for one in things:
                pdfium.FPDFPageObj_SetIsActive(one, one in shown)
            return cast(Image.Image, page.render(scale, draw_annots=with_notes).to_pil())

        if by_outline:
            change = _edges(paint({*things} - {*strings}))
        else:
            change = ImageChops.difference(paint({*things}), paint({*things} - own))
        for one in own:
            pdfium.FPDFPageObj_SetFillColor(one, 0, 0, 0, 255)
        alone = paint(own, with_notes=False).convert("L")
    seen = change.convert("L").point(lambda difference: difference > 12)
    if by_outline:
        outline = _edges(alone).point(lambda difference: difference > 24)
        seen, ink = ImageChops.darker(seen, outline), ImageChops.lighter(seen, outline)
    else:
        ink = alone.point(lambda light: light < 160)

    def count(pixels: Image.Image, letter: Letter) -> int:
        left, top = letter.left - source.mediabox[0], letter.top - source.mediabox[1]
        place = left, top, left + letter.right - letter.left, top + letter.size
        x0, y0, x1, y1 = (min(max(edge * scale, 0), PIXELS) for edge in place)
        return pixels.crop((x0, y0, x1, y1)).histogram()[1]

    # What is clipped away has no ink even when it is painted alone.
    return [
        one for one in letters if 2 * count(seen, one) < (count(ink, one) or one.may_be_clipped)
    ]


def _edges(picture: Image.Image) -> Image.Image:
    """Return how much each pixel differs from those around it, in the colour that differs most."""
    return reduce(
        ImageChops.lighter,
        ImageChops.difference(picture, picture.filter(ImageFilter.BoxBlur(1))).split(),
    )
