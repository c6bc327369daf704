"""Rows of metrics, with numbers as people type them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Any

from django.core.exceptions import ValidationError

from governance.admin.core.ticks import TickedForm
from governance.rules import metrics

SPARE_ROWS = 2
_LONGEST = 40
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([, ])\d{3}(?:\1\d{3})*(?:\.\d+)?", re.ASCII)
_PLAIN = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?", re.ASCII | re.IGNORECASE)


def read_number(typed: str) -> float:
    """A comma or a space may only part thousands, which is how pages write them too."""
    plain = " ".join(typed.split()).replace("\u2212", "-")
    if len(plain) > _LONGEST:
        raise ValidationError("That is too long for a number.")
    if _GROUPED.fullmatch(plain):
        plain = re.sub("[, ]", "", plain)
    if _PLAIN.fullmatch(plain):
        return int(plain) if plain.lstrip("+-").isdigit() else float(plain)
    if re.fullmatch(r"[+-]?\d[\d,. ]*", plain, re.ASCII):
        raise ValidationError(
            f"“{typed}” could be read in more than one way. "
            "Use a full stop for decimals, as in 1.5 or 1,250.75."
        )
    raise ValidationError(
        f"“{typed}” isn't a number. Type only the number, and put a unit such as % or £ in the "
        "metric's name."
    )


class WithFigures(TickedForm):
    """A form with rows of a name and a number for each of `columns`. An empty box is no figure."""

    columns: tuple[str, ...] = ("before",)
    most_rows = metrics.MOST

    def __init__(self, data: Any, *, known: Sequence[Mapping[str, float]], **options: Any) -> None:
        super().__init__(data, **options)
        self.known = known
        self.row_errors: dict[int, str] = {}

    @property
    def rows(self) -> list[dict[str, Any]]:
        filled = self._typed() if self.is_bound else _as_rows(self.known)
        spare = min(SPARE_ROWS, self.most_rows - len(filled))
        filled += [[""] * (1 + len(self.columns))] * spare
        return [
            {
                "name": name,
                "cells": list(zip(self.columns, numbers, strict=True)),
                "error": self.row_errors.get(at),
            }
            for at, (name, *numbers) in enumerate(filled)
        ]

    def figures(self) -> dict[str, dict[str, float]]:
        """By the field's name in an action. Raises if a row can't be read."""
        read: dict[str, dict[str, float]] = {column: {} for column in self.columns}
        names: set[str] = set()
        for at, (name, *numbers) in enumerate(self._typed()):
            try:
                if not name:
                    raise ValidationError("Say what this number measures.")
                if name.casefold() in names:
                    raise ValidationError(f"“{name}” is given twice.")
                names.add(name.casefold())
                if not any(numbers):
                    raise ValidationError("Give a number, or clear the name.")
                for column, typed in zip(self.columns, numbers, strict=True):
                    if typed:
                        read[column][name] = read_number(typed)
            except ValidationError as error:
                self.row_errors[at] = error.messages[0]
        if self.row_errors:
            raise ValidationError("Nothing was saved. Correct the figures below.")
        return {f"metrics_{column}": figures for column, figures in read.items()}

    def stored_words(self) -> list[Any]:
        return [*super().stored_words(), *(name for figures in self.known for name in figures)]

    def typed_words(self) -> list[Any]:
        return [*super().typed_words(), *(name for name, *_ in self._typed())]

    def keep_figures_since(self, seen: Sequence[Mapping[str, float]]) -> list[str]:
        """Put today's figure in each box left as it was `seen`. Return the metrics both changed."""
        then, now = ({name: row for name, *row in _as_rows(one)} for one in (seen, self.known))
        empty, typed = [""] * len(self.columns), self._typed()
        named = {name for name, *_ in typed}
        merged, contested = [], []
        for name, *row in [*typed, *([name, *empty] for name in now if name not in named)]:
            boxes = list(zip(row, then.get(name, empty), now.get(name, empty), strict=True))
            if any(len({*box}) == len(box) for box in boxes):
                contested.append(name)
            kept = [theirs if mine == old else mine for mine, old, theirs in boxes]
            if any(kept) or name not in then:
                merged.append([name, *kept])
        data: Any = self.data
        self.data = data = data.copy()
        for at, column in enumerate(("metric", *self.columns)):
            data.setlist(column, [row[at] for row in merged])
        # Errors go by position, and rows may have moved.
        self.row_errors = {}
        with suppress(ValidationError):
            self.figures()
        return contested

    def _typed(self) -> list[list[str]]:
        data: Any = self.data
        columns = (data.getlist(name) for name in ("metric", *self.columns))
        rows = ([cell.strip() for cell in row] for row in zip_longest(*columns, fillvalue=""))
        return [row for row in rows if any(row)]


def _as_rows(columns: Sequence[Mapping[str, float]]) -> list[list[str]]:
    names = sorted({name for figures in columns for name in figures})
    return [[name, *(str(one.get(name, "")) for one in columns)] for name in names]
