"""The manual's chart of recall and speed."""

from html import escape

_ROW, _LABELS, _BARS = 30, 190, 220


def drawn(rows):
    """`rows` gives each system's recall, from 0 to 1, and its median milliseconds."""
    ranked = sorted(rows.items(), key=lambda row: -row[1][0])
    slowest, second = max(taken for _, taken in rows.values()), _LABELS + _BARS + 60
    marks = [
        _text(_LABELS, 22, "Evidence recall@10 (more is better)", 'font-weight="600"'),
        _text(second, 22, "Median search in ms (less is better)", 'font-weight="600"'),
    ]
    for number, (name, (recall, taken)) in enumerate(ranked):
        top = 38 + number * _ROW
        colour = "#2563eb" if name.startswith("Minutebook") else "#94a3b8"
        marks.append(_text(_LABELS - 10, top + 15, name, 'text-anchor="end"'))
        for left, share, figure in (
            (_LABELS, recall, 100 * recall),
            (second, taken / slowest, taken),
        ):
            width = round(share * _BARS)
            marks.append(
                f'<rect x="{left}" y="{top}" width="{width}" height="20" fill="{colour}"/>'
            )
            marks.append(_text(left + width + 6, top + 15, f"{figure:.1f}"))
    size = f'width="{second + _BARS + 60}" height="{46 + len(ranked) * _ROW}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} style="font: 13px sans-serif">',
            f'<rect {size} fill="#fff"/>',
            *marks,
            "</svg>\n",
        ]
    )


def _text(x, y, words, more=""):
    return f'<text x="{x}" y="{y}" fill="#0f172a" {more}>{escape(words)}</text>'
