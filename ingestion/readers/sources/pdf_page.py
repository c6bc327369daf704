"""What stands where on a PDF page: its phrases, form values, pictures and ruled tables."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from math import inf
from typing import Any

from pdfminer.pdftypes import resolve1
from pdfplumber.page import Page
from pdfplumber.table import Table
from pdfplumber.utils import resolve_and_decode

from ingestion.readers.sources import grids, notation, pdf_cut_off, pdf_overprint, pdf_sight
from ingestion.readers.sources.parsed import one_line
from ingestion.readers.sources.pdf_drawing import SMALL, THIN, UNNAMED, Drawing, Letter, box
from ingestion.readers.sources.pdf_phrases import SPACE, Joiner, Phrase, Shape, Span, has_spaces
from ingestion.readers.sources.pdf_sight import COVERED, HIDDEN

# In points: taller boxes side by side frame columns of prose.
TALLEST_LONE_ROW = 80


class Reading:
    """One page's phrases, and the kinds of thing on it that the reviewer must be told of."""

    def __init__(self, page: Page) -> None:
        self.flaws: set[str] = set()
        self._page, drawing = page, Drawing(page)
        self.is_drawn = bool(drawing.pictures) or drawing.has_outlines
        self._rules = [
            one
            for one in drawing.shapes
            if one["object_type"] in ("line", "rect")
            and (one["stroke"] or min(one["width"], one["height"]) < THIN)
        ]
        self._strokes: dict[int, list[Shape]] = defaultdict(list)
        for rule in (one for one in self._rules if max(one["height"], one["linewidth"]) < THIN):
            self._strokes[round(rule["top"] + rule["height"] / 2)].append(rule)
        self._covers: list[Shape] = []
        values = list(self._annotations())
        drawing.letters = pdf_cut_off.without_clipped(drawing.letters, self.flaws)
        drawn, verdicts = pdf_overprint.judged_once_each(drawing, self._covers)
        self.flaws.update(verdicts.values())
        covered = {one for one, verdict in verdicts.items() if verdict == COVERED}
        shown = [one for one in drawn if verdicts.get(one) != HIDDEN]
        if any(one.text == UNNAMED for one in shown):
            self.flaws.add(f"letters that their font doesn't name, shown as {UNNAMED}")
        level = [one for one in shown if not one.turn and one not in verdicts]
        aside = {*pdf_overprint.watermarks(level), *(one for one in shown if one.turn)}
        self.flaws.update(
            f"the layout of {'turned' if one.turn else 'overlapping'} text"
            for one in aside
            if one.text != " "
        )
        self.text_aside = _as_drawn([one for one in shown if one in aside], covered)
        letters: list[Phrase] = [one for one in shown if one not in aside]
        if covered:
            letters = pdf_sight.patched(letters + values, covered)
            values = [one for one in values if one in letters]
            letters = [one for one in letters if one not in values]
        letters = [one for one in letters if not _is_a_filled_blank(one, values)]
        self._joiner = Joiner(has_spaces(letters), self._strokes)
        self.phrases = [*self._with_tables(letters, values, drawing)]

    def _annotations(self) -> Iterator[Phrase]:
        """Give what was filled into a form or typed on the page, and note what was struck out."""
        for note in self._page.annots:
            data, size = note["data"], min(note["height"], 12)
            kind, text = resolve_and_decode(data.get("Subtype")), ""
            if data.get("F", 0) & 0b100010:  # It isn't shown.
                continue
            if kind not in ("Link", "Popup", "Widget"):
                self._covers.append(note | {"order": inf})
            if kind == "StrikeOut":
                corners = data.get("QuadPoints") or data["Rect"] * 2
                for at in range(0, len(corners), 8):
                    xs, ys = corners[at : at + 8 : 2], corners[at + 1 : at + 8 : 2]
                    stroke = {"x0": min(xs), "x1": max(xs)}
                    self._strokes[round(self._page.height - sum(ys) / 4)].append(stroke)
            elif kind in ("Widget", "FreeText"):
                text = (
                    _value(data) if kind == "Widget" else resolve_and_decode(data.get("Contents"))
                )
            elif data.get("Contents") and kind != "Link":
                self.flaws.add("comments")
            if text:
                top = note["top"] + (min(note["height"], 24) - size) / 2
                yield Phrase(
                    one_line(text), note["x0"], note["x1"], top, size, baseline=top + 0.8 * size
                )

    def _with_tables(
        self, letters: list[Phrase], extras: list[Phrase], drawing: Drawing
    ) -> Iterator[Phrase]:
        for picture in drawing.pictures:
            is_ground = any(one.is_in(*box(picture)) for one in letters[::5])
            if min(picture["width"], picture["height"]) > SMALL and not is_ground:
                self.flaws.add("pictures")
                top = picture["top"] + picture["height"] / 2 - SMALL / 2
                extras.append(
                    Phrase(notation.unread("picture"), picture["x0"], picture["x1"], top, SMALL)
                )
        settings = {
            **dict.fromkeys(("vertical_strategy", "horizontal_strategy"), "explicit"),
            **dict.fromkeys(("explicit_vertical_lines", "explicit_horizontal_lines"), self._rules),
        }
        tables = self._page.find_tables(settings) if len(self._rules) > 1 else []
        for table in sorted(tables, key=lambda one: one.bbox[2] - one.bbox[0]):
            left, top, right, bottom = frame = table.bbox
            rows, columns = self._rows(table, letters, extras)
            if rows:
                first = min((one.order for one in letters if one.is_in(*frame)), default=-1)
                letters, extras = (
                    [one for one in some if not one.is_in(*frame)] for some in (letters, extras)
                )
                yield Phrase("", left, right, top, bottom - top, first, rows=rows, columns=columns)
        # Browsers draw a list's bullets, and a form's tick boxes, as shapes.
        marks = [
            one
            for one in drawing.shapes
            if abs(one["width"] - one["height"]) < 0.5 < one["width"] < 16
            and one["object_type"] != "image"
        ]
        for phrase in self._joiner.phrases(letters):
            widths = [
                one["width"]
                for one in marks
                if 0 < phrase.left - one["x1"] < 1.5 * phrase.size
                and abs(one["top"] + one["height"] / 2 - phrase.middle) < phrase.size / 2
                and not any(other.is_in(*box(one)) for other in chain(letters, extras))
            ]
            if widths and max(widths) > SMALL:
                self.flaws.add("drawn marks, such as tick boxes")
                phrase.text = f"{notation.unread('mark')} {phrase.text}"
            elif widths:
                phrase.text = f"• {phrase.text}"
            yield phrase
        yield from extras

    def _rows(
        self, table: Table, letters: list[Phrase], extras: list[Phrase]
    ) -> tuple[grids.Rows, list[Span]]:
        """Return none for a mere frame, or a table whose rules don't part all of its cells."""
        left, top, right, bottom = frame = table.bbox
        xs, ys = (sorted({cell[axis] for cell in table.cells}) for axis in (0, 1))
        if (len(ys) == 1 and bottom - top > TALLEST_LONE_ROW) or any(
            top < rule["top"] < bottom
            and rule["height"] < THIN
            and (rule["x0"] + 9 < left < rule["x1"] + 2 or rule["x0"] - 2 < right < rule["x1"] - 9)
            for rule in self._rules
        ):
            return [], []
        inside = [one for one in letters if one.is_in(*frame)]
        cells: dict[tuple[int, int], str] = {}
        for (high, low), row in groupby(
            sorted(table.cells, key=lambda c: c[1::2]), lambda c: c[1::2]
        ):
            level = [one for one in inside if high <= one.middle < low]
            for cell in row:
                found = self._joiner.phrases([one for one in level if one.is_in(*cell)])
                found += [one for one in extras if one.is_in(*cell)]
                if sum(grids.is_figure(one.text) for one in found) > 1:
                    return [], []
                across = range(xs.index(cell[0]), sum(x < cell[2] for x in xs))
                down = range(ys.index(high), sum(y < low for y in ys))
                cells.update(grids.spread(" ".join(one.text for one in found), down, across))
        edges = [*xs, right]
        filled = sorted({column for (_, column), text in cells.items() if text})
        return grids.as_rows(cells) if len(filled) > 1 else [], [
            (edges[at], edges[at + 1]) for at in filled
        ]


def _is_a_filled_blank(letter: Phrase, values: list[Phrase]) -> bool:
    return letter.text == "_" and any(
        letter.is_in(one.left - 5, one.top - 5, one.right + 5, one.top + one.size + 5)
        for one in values
    )


def _value(widget: dict[str, Any]) -> str:
    """Return what a form's field shows. With several widgets, their parent has the value."""
    field = (resolve1(widget.get("Parent")) or {}) | widget
    kind, value, state, flags, options = (
        resolve_and_decode(field.get(key)) for key in ("FT", "V", "AS", "Ff", "Opt")
    )
    if kind == "Btn":
        is_push_button = (flags or 0) & 1 << 16
        return "" if is_push_button else "[ ]" if (state or value or "Off") == "Off" else "[x]"
    labels = dict(option for option in options or [] if isinstance(option, list))
    values = value if isinstance(value, list) else [value]
    return ", ".join(labels.get(one, one) for one in values if isinstance(one, str))


def _as_drawn(letters: list[Letter], covered: set[Letter]) -> str:
    text = ""
    for before, one in pairwise([*letters[:1], *letters]):
        across = max(one.left - before.right, before.left - one.right)
        down = max(one.top - before.top - before.size, before.top - one.top - one.size)
        is_apart = max(across, down) > SPACE * max(one.right - one.left, one.size)
        if one not in covered:
            text += " " * (is_apart or one.turn != before.turn) + one.text
        elif not text.rstrip().endswith(placeholder := notation.unread(COVERED)):
            text += placeholder
    return one_line(text)
