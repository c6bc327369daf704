"""What Word works out from styles and mammoth doesn't: a run's look, and an item's number."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lxml import etree  # type: ignore[import-untyped]
from mammoth.docx.dingbats import dingbats

from ingestion.readers.sources import notation, office

NAMES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
}
W = f"{{{NAMES['w']}}}"

_OFF = (None, "0", "false", "off")
_SYMBOL_FONTS = {font for font, _ in dingbats}
_POINTS = {"": 0.5, "pt": 1, "pc": 12, "pi": 12, "mm": 2.835, "cm": 28.35, "in": 72}
_NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}

# A run's properties by name, such as {"sz": "22"}.
Look = dict[str, str]


def text_of(element: etree._Element) -> str:
    return " ".join(element.itertext("{*}t"))


def value(element: etree._Element | None, path: str) -> str | None:
    """Return the value of a property such as "pPr/pStyle": "" if it has none, None if absent."""
    found = None if element is None else element.find(W + path.replace("/", f"/{W}"))
    return None if found is None else found.get(f"{W}val", "")


def _by(key: str, parent: etree._Element, tag: str) -> dict[str, etree._Element]:
    return {one.get(W + key): one for one in parent.iter(W + tag)}


class Styles:
    def __init__(self, part: bytes | None) -> None:
        root = office.tree(part or b"<none/>")
        self._styles = _by("styleId", root, "style")
        self._defaults = _look(next(root.iter(f"{W}rPrDefault"), root))
        self._normal = root.xpath(
            "string(w:style[@w:type='paragraph'][@w:default='1']/@w:styleId)", namespaces=NAMES
        )
        self._looks: dict[str | None, Look] = {}

    def lineage(self, name: str | None) -> Iterator[etree._Element]:
        """Give a style, and then those that it is based on."""
        seen = set()
        while name is not None and name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = value(self._styles[name], "basedOn")

    def apply_to(self, root: etree._Element) -> set[str]:
        """Leave each run only the formatting that has a meaning. Drop and name hidden text."""
        left_out = set()
        paragraphs: dict[etree._Element | None, dict[etree._Element, Look]] = defaultdict(dict)
        for run in list(root.iter(f"{W}r", f"{{{NAMES['m']}}}r")):
            paragraph, own = next(run.iterancestors(f"{W}p"), None), _look(run)
            inherited = self._look_of(value(paragraph, "pPr/pStyle") or self._normal)
            look = self._defaults | inherited | self._look_of(own.get("rStyle")) | own
            if look.get("vanish") in _OFF:
                paragraphs[paragraph][run] = look
            else:
                left_out |= {"hidden text"} if text_of(run).strip() else set()
                run.getparent().remove(run)
        for looks in paragraphs.values():
            # The line's own text is the largest of that which is moved least.
            line = min(
                (look for run, look in looks.items() if text_of(run).strip()),
                key=lambda look: (abs(_points(look, "position")), -_points(look, "sz")),
                default={},
            )
            for run, look in looks.items():
                _simplify(run, look, line)
        return left_out

    def _look_of(self, name: str | None) -> Look:
        if name not in self._looks:
            looks = reversed([*map(_look, self.lineage(name))])
            self._looks[name] = {key: said for look in looks for key, said in look.items()}
        return self._looks[name]


def _simplify(run: etree._Element, look: Look, line: Look) -> None:
    run[:] = [child for child in run if child.tag != f"{W}rPr"]
    run.attrib.clear()
    if (font := look.get("rFonts", "")) in _SYMBOL_FONTS:
        for text in run.iterfind("{*}t"):
            text.text = "".join(_symbol(font, ord(one)) for one in text.text or "")
    kept = {}
    if look.get("vertAlign") in ("superscript", "subscript"):
        kept["vertAlign"] = look["vertAlign"]
    elif shift := _shift(look, line, len(text_of(run).strip())):
        kept["vertAlign"] = "superscript" if shift > 0 else "subscript"
    if look.get("strike") not in _OFF or look.get("dstrike") not in _OFF:
        kept["strike"] = "1"
    # Bold marks a table's header. Around other marks, it would only split them.
    if look.get("b") not in _OFF and not kept:
        kept["b"] = "1"
    if kept:
        run.insert(0, properties := etree.Element(f"{W}rPr"))
        properties.extend(etree.Element(W + tag, {f"{W}val": kept[tag]}) for tag in kept)


def _shift(look: Look, line: Look, length: int) -> float:
    """Return how far a run was raised by hand to make a power or an index, and 0 for a nudge."""
    shift = _points(look, "position") - _points(line, "position")
    size, usual = (_points(one, "sz") or 10 for one in (look, line))
    is_small = size <= 0.85 * usual and abs(shift) >= 1
    return shift if is_small or (length < 5 and abs(shift) > 0.15 * usual) else 0


def _points(look: Look, name: str) -> float:
    length = re.fullmatch(r"(-?\d+(?:\.\d+)?)([a-z]*)", look.get(name, ""))
    return float(length[1]) * _POINTS.get(length[2], 0) if length else 0


def _look(holder: etree._Element) -> Look:
    look = {one.tag.removeprefix(W): one.get(f"{W}val", "") for one in holder.iterfind(f"{W}rPr/*")}
    look.pop("rFonts", None)
    for fonts in holder.iterfind(f"{W}rPr/{W}rFonts"):
        if font := fonts.get(f"{W}asciiTheme") or fonts.get(f"{W}ascii") or fonts.get(f"{W}hAnsi"):
            look["rFonts"] = font
    return look


def _symbol(font: str, code: int) -> str:
    """Return what a symbol font draws for a letter, which Word may store from U+F000 up."""
    return chr(dingbats.get((font, code - 0xF000 if code >= 0xF000 else code), code))


class Numbering:
    """Counts numbered paragraphs, which have to be given in order."""

    def __init__(self, part: bytes | None, styles: Styles) -> None:
        root = office.tree(part or b"<none/>")
        self._styles = styles
        self._lists, self._kinds = (
            _by("numId", root, "num"),
            _by("abstractNumId", root, "abstractNum"),
        )
        self._counts: dict[etree._Element, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str, int]] = set()

    def label(self, paragraph: etree._Element) -> str:
        """Return what Word prints before a paragraph, such as "4.2" or "(b)". A bullet has none."""
        holders = [paragraph, *self._styles.lineage(value(paragraph, "pPr/pStyle"))]
        list_id, depth = (
            next(filter(None, (value(one, f"pPr/numPr/{name}") for one in holders)), "0")
            for name in ("numId", "ilvl")
        )
        is_gone = any(value(paragraph, f"pPr/rPr/{mark}") not in _OFF for mark in ("del", "vanish"))
        if (kind := self._kind(list_id)) is None or (
            is_gone and paragraph.find(f".//{W}t") is None
        ):
            return ""
        changes = _by("ilvl", self._lists[list_id], "lvlOverride")
        levels = _by("ilvl", kind, "lvl") | _by("ilvl", self._lists[list_id], "lvl")
        at, counts, level = int(depth), self._counts[kind], levels.get(depth)
        restart = (
            None if (list_id, at) in self._begun else value(changes.get(depth), "startOverride")
        )
        self._begun.add((list_id, at))
        for above in range(min(at, 9)):
            counts.setdefault(above, int(value(levels.get(str(above)), "start") or 0))
        is_first = restart or at not in counts
        counts[at] = int(restart or value(level, "start") or 0) if is_first else counts[at] + 1
        for deeper in [one for one in counts if one > at]:
            if value(levels.get(str(deeper)), "lvlRestart") != "0":
                del counts[deeper]
        if value(level, "numFmt") == "bullet":
            return ""

        def numeral(place: re.Match[str]) -> str:
            of = int(place[1]) - 1
            style = value(levels.get(str(of)), "numFmt") if value(level, "isLgl") in _OFF else ""
            written = notation.numeral(counts.get(of, 1), _NUMERALS.get(style or "", ""))
            return "" if style == "none" else written.zfill(2 if style == "decimalZero" else 1)

        return re.sub(r"%(\d)", numeral, value(level, "lvlText") or "")

    def _kind(self, list_id: str) -> etree._Element | None:
        """Return a list's definition, which may only name a style that has the real one."""
        kind = self._kinds.get(value(self._lists.get(list_id), "abstractNumId") or "")
        if link := value(kind, "numStyleLink"):
            return next(
                (one for one in self._kinds.values() if value(one, "styleLink") == link), None
            )
        return kind
