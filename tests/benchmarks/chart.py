"""The manual's chart of recall."""

from html import escape

_ROW, _LABELS, _BARS = 30, 170, 420


def drawn(recalls):
    """`recalls` gives each system's recall, from 0 to 1."""
    marks = [_text(_LABELS, 22, "Evidence recall@10 on LoCoMo, %", 'font-weight="600"')]
    for number, (name, recall) in enumerate(sorted(recalls.items(), key=lambda row: -row[1])):
        top, width = 38 + number * _ROW, round(recall * _BARS)
        colour = "#2563eb" if name.startswith("Minutebook") else "#94a3b8"
        marks += [
            _text(_LABELS - 10, top + 15, name, 'text-anchor="end"'),
            f'<rect x="{_LABELS}" y="{top}" width="{width}" height="20" fill="{colour}"/>',
            _text(_LABELS + width + 6, top + 15, f"{100 * recall:.1f}"),
        ]
    size = f'width="{_LABELS + _BARS + 20}" height="{46 + len(recalls) * _ROW}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} style="font: 13px sans-serif">'
    return "\n".join([opening, f'<rect {size} fill="#fff"/>', *marks, "</svg>\n"])


def _text(x, y, words, more=""):
    return f'<text x="{x}" y="{y}" fill="#0f172a" {more}>{escape(words)}</text>'
