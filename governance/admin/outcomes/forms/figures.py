"""Rows of metrics, with numbers as people type them."""

import re
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

from django.core.exceptions import ValidationError

from governance.admin.core.fields import Form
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


class WithFigures(Form):
    """A form with rows of a name and a number for each of `columns`. An empty box is no figure."""

    columns: tuple[str, ...] = ("before",)
    most_rows = metrics.MOST

    def __init__(self, data: Any, *, known: Sequence[Mapping[str, float]], **options: Any) -> None:
        super().__init__(data, **options)
        self.known = known
        self.row_errors: dict[int, str] = {}

    @property
    def rows(self) -> list[dict[str, Any]]:
        filled = self._typed() if self.is_bound else self._stored()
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

    def _typed(self) -> list[list[str]]:
        data: Any = self.data
        columns = (data.getlist(name) for name in ("metric", *self.columns))
        rows = ([cell.strip() for cell in row] for row in zip_longest(*columns, fillvalue=""))
        return [row for row in rows if any(row)]

    def _stored(self) -> list[list[str]]:
        names = sorted({name for figures in self.known for name in figures})
        return [[name, *(str(one.get(name, "")) for one in self.known)] for name in names]
