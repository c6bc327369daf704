"""Word (.docx), through mammoth and HTML. What mammoth would drop unsaid is first made text."""

import re

import mammoth
from lxml import etree  # type: ignore[import-untyped]

from ingestion.readers.sources import markdown, notation, office
from ingestion.readers.sources.formats import Format
from ingestion.readers.sources.parsed import Parsed, one_line
from ingestion.readers.sources.word_styles import NAMES, Numbering, Styles, W, text_of, value

_STYLE_MAP = "p[style-name='Title'] => h1:fresh"
_STORIES = re.compile(rb"<(?:\w+:)?(document|footnotes|endnotes|hdr|ftr|comments)[\s>]")
_UNREAD_STORIES = {b"hdr": "page headers", b"ftr": "page footers", b"comments": "comments"}
# Wrappers whose content mammoth would drop or trip over, and marks that say nothing.
_WRAPPERS = "hyperlink fldSimple dir bdo ruby rubyBase".split()
_MARKS = "bookmarkStart permStart permEnd tblPrEx rubyPr rt moveFrom".split()
_SIGNS = {"cr": "br", "br": "br", "ptab": "tab"}
_COMPATIBILITY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
_EMBEDDED = "//w:drawing | //w:pict | //w:object | //w:altChunk"
# Word draws these fields afresh each time, and stores no result.
_DRAWN_FIELD = re.compile(r"\s*(?:EQ|SYMBOL|LISTNUM|AUTONUM\w*|MACROBUTTON|GOTOBUTTON)\b", re.I)


def parse(content: bytes, limit: int) -> Parsed:
    left_out: set[str] = set()
    with office.parts_of(content, Format.WORD) as parts:
        styles = Styles(parts.get("word/styles.xml"))
        numbering = Numbering(parts.get("word/numbering.xml"), styles)
        for name, part in parts.items():
            if not (story := _STORIES.search(part[:500])):
                continue
            root = office.tree(part)
            if story[1] not in _UNREAD_STORIES:
                _prepare(root, styles, numbering, left_out)
                parts[name] = etree.tostring(root)
            elif re.search(r"[^\W\d]", re.sub(r"(?i)\b(page|of)\b", "", text_of(root))):
                left_out.add(_UNREAD_STORIES[story[1]])
        converted = mammoth.convert_to_html(
            office.zipped(parts), style_map=_STYLE_MAP, include_embedded_style_map=False
        )
    if any("was ignored" in warning.message for warning in converted.messages):
        left_out.add("symbols or parts of a kind that isn't known")
    # The items hold their numbers already.
    page = markdown.tree(re.sub("(</?)ol>", r"\1ul>", converted.value).encode())
    for number, note in enumerate(page.xpath("//li[contains(@id, 'note-')]"), 1):
        note.xpath(".//a[@href]")[-1].drop_tree()
        note.tag = "div"
        note[0].text = f"[{number}] {note[0].text or ''}"
    text, on_tables = markdown.written(page)
    # The file's own title is often its template's.
    heading = re.match("# (.+)", text)
    remark = f"{notation.remark(left_out)} {on_tables}".strip()
    return Parsed(text, one_line(heading[1]) if heading else "", remark)


def _prepare(
    root: etree._Element, styles: Styles, numbering: Numbering, left_out: set[str]
) -> None:
    # A text box is stored twice, the second time for older programs.
    for choice in list(root.iter(f"{_COMPATIBILITY}Choice")):
        if choice.getnext() is not None:
            choice.getparent().remove(choice)
    for deleted in root.xpath("//w:del[*]", namespaces=NAMES):
        deleted.clear()
    etree.strip_elements(root, *(W + tag for tag in _MARKS))
    _write_fields(root, left_out)
    etree.strip_tags(root, f"{_COMPATIBILITY}*", *(W + tag for tag in _WRAPPERS))
    left_out |= styles.apply_to(root)
    for sign in root.iter(*(W + tag for tag in _SIGNS)):
        sign.tag = W + _SIGNS[sign.tag.removeprefix(W)]
        sign.attrib.clear()
    for symbol in root.iter(f"{W}sym"):
        if not re.match("Symbol|W[a-z]+dings", symbol.get(f"{W}font", "")):
            symbol.tag, symbol.text = f"{W}t", chr(int(symbol.get(f"{W}char"), 16))
    for thing in root.xpath(_EMBEDDED, namespaces=NAMES):
        _replace_embedded(thing, left_out)
    for equation in root.xpath(
        "//m:oMathPara | //m:oMath[not(ancestor::m:oMathPara)]", namespaces=NAMES
    ):
        equation.getparent().replace(equation, _run(_linear(equation, left_out)))
    for skipped in root.xpath("//w:trPr/w:gridBefore", namespaces=NAMES):
        for _ in range(min(int(skipped.get(f"{W}val")), 63)):
            skipped.getparent().addnext(etree.Element(f"{W}tc"))
    for paragraph in root.iter(f"{W}p"):
        if label := numbering.label(paragraph):
            paragraph.insert(int(value(paragraph, "pPr") is not None), _run(f"{label} "))


def _write_fields(root: etree._Element, left_out: set[str]) -> None:
    """Write a dropdown's choice, and a placeholder for any other field with no stored result."""
    for choices in root.xpath("//w:fldChar/w:ffData/w:ddList", namespaces=NAMES):
        at = int(value(choices, "result") or value(choices, "default") or 0)
        for entry in choices.findall(f"{W}listEntry")[at : at + 1]:
            choices.getparent().getparent().addnext(_run(entry.get(f"{W}val"))[0])
    codes: list[tuple[etree._Element, list[str]]] = []
    for part in root.iter(f"{W}fldSimple", f"{W}fldChar", f"{W}instrText"):
        if part.tag != f"{W}instrText":
            codes.append((part, [part.get(f"{W}instr", "")]))
        elif codes:
            codes[-1][1].append(part.text or "")
    for field, code in codes:
        if _DRAWN_FIELD.match("".join(code)):
            left_out.add("fields")
            run = _run(notation.unread("field", "".join(code)))
            field.addprevious(run if field.tag == f"{W}fldSimple" else run[0])


def _replace_embedded(thing: etree._Element, left_out: set[str]) -> None:
    """Leave a text box's text, and a placeholder for anything else."""
    boxes = thing.findall(f".//{W}txbxContent")
    kind = "picture" if thing.xpath(".//*[local-name()='pic' or local-name()='imagedata']") else ""
    if thing.tag in (f"{W}object", f"{W}altChunk"):
        kind = "embedded item"
    elif thing.xpath(".//*[local-name()='chart' or local-name()='relIds']"):
        kind = "chart"
    described = thing.xpath("string(.//@descr)")
    thing.clear()
    thing.tag = f"{W}pict"
    thing.extend(boxes)
    if kind:
        left_out.add(f"{kind}s")
        thing.addprevious(_run(notation.unread(kind, described)))


def _linear(part: etree._Element, left_out: set[str]) -> str:
    """Write an equation on one line, with a placeholder for what has no such form."""
    kind = etree.QName(part).localname
    if kind == "r":
        text = "".join(part.itertext("{*}t"))
        return notation.struck(text) if value(part, "rPr/strike") else text
    if kind.endswith("Pr") or kind == "del":
        return ""
    inner = [_linear(child, left_out) for child in part if not child.tag.endswith("Pr")]
    whole = [one if re.fullmatch(r"[\w.]+", one) else f"({one})" for one in inner]
    match kind, inner:
        case (("oMath" | "e" | "num" | "den" | "sup" | "sub" | "deg" | "ins"), _):
            return "".join(inner)
        case "oMathPara", _:
            return "; ".join(inner)
        case "f", [_, _] if not part.xpath("m:fPr/m:type[@m:val='noBar']", namespaces=NAMES):
            return f"({whole[0]}/{whole[1]})"
        case "sSup", [base, power]:
            return base + notation.raised(power)
        case "sSub", [base, index]:
            return base + notation.lowered(index)
        case "rad", ["", radicand]:
            return f"√({radicand})"
        case "d", [enclosed] if part.find("{*}dPr/{*}begChr") is None:
            return f"({enclosed})"
    left_out.add("equations")
    return notation.unread("equation")


def _run(text: str) -> etree._Element:
    run = etree.Element(f"{W}r")
    etree.SubElement(run, f"{W}t").text = text
    return run
