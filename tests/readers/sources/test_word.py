import pytest

from ingestion.sources.reader import file
from tests.readers.sources.refusals import refusal
from tests.sample_files import zipped

pytestmark = pytest.mark.usefixtures("in_process")

SCHEMAS = "http://schemas.openxmlformats.org"
NAMES = (
    f'xmlns:w="{SCHEMAS}/wordprocessingml/2006/main" xmlns:m="{SCHEMAS}/officeDocument/2006/math" '
    f'xmlns:r="{SCHEMAS}/officeDocument/2006/relationships" '
    f'xmlns:mc="{SCHEMAS}/markup-compatibility/2006" xmlns:x="urn:x"'
)
PICTURE = '<w:r><w:drawing><x:docPr descr="A map"/><x:pic r:embed="gone"/></w:drawing></w:r>'


def word(body, **parts):
    parts["document"] = f"<w:body>{body}</w:body>"
    return {
        f"word/{name}.xml": f"<w:{name} {NAMES}>{xml}</w:{name}>" for name, xml in parts.items()
    }


def read(body, **parts):
    return file("a.docx", zipped(word(body, **parts)))


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def p(*runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(runs)}</w:p>"


def field(*codes, data=""):
    begin = f'<w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar>'
    parts = [begin, *(f"<w:instrText>{code}</w:instrText>" for code in codes)]
    return "".join(f"<w:r>{one}</w:r>" for one in [*parts, '<w:fldChar w:fldCharType="end"/>'])


def dropdown(chosen):
    entries = '<w:listEntry w:val="14"/><w:listEntry w:val="30"/>'
    return field("FORMDROPDOWN", data=f"<w:ddList>{chosen}{entries}</w:ddList>")


def equation_run(text, look):
    return f"<m:oMath><m:r><w:rPr>{look}</w:rPr><m:t>{text}</m:t></m:r></m:oMath>"


def math(tag, **parts):
    inner = (f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>" for name, text in parts.items())
    return f"<m:oMath><m:{tag}>{''.join(inner)}</m:{tag}></m:oMath>"


@pytest.mark.parametrize(
    ("inside", "shown"),
    [
        (run("3", '<w:vertAlign w:val="superscript"/>'), "³"),
        (run("n", '<w:vertAlign w:val="superscript"/>'), "^(n)"),
        (run("th", '<w:vertAlign w:val="superscript"/>'), "th"),
        (run("2", '<w:vertAlign w:val="subscript"/>'), "₂"),
        (run("3", '<w:position w:val="8"/>'), "³"),
        (run("3", '<w:rStyle w:val="Child"/>'), "³"),
        (run("5", "<w:strike/>") + run("0", "<w:dstrike/>"), "~~50~~"),
        (run("5", '<w:vanish w:val="0"/>'), "5"),
        (f'<w:fldSimple w:instr="REF fee">{run("5")}</w:fldSimple>', "5"),
        (f'<w:hyperlink r:id="gone">{run("5")}</w:hyperlink>', "5"),
        (
            f"<w:moveFrom>{run('1')}</w:moveFrom><w:del>{PICTURE}</w:del><w:ins>{run('5')}</w:ins>",
            "5",
        ),
        (f"<w:sdt><w:sdtContent>{run('5')}</w:sdtContent></w:sdt>", "5"),
        ('<w:r><w:br w:type="page"/><w:t>5</w:t></w:r>', "\n5"),
        ('<w:r><w:noBreakHyphen/><w:sym w:font="Symbol" w:char="F0B1"/></w:r>', "-±"),
        (run("m£\uf0b3", '<w:rFonts w:ascii="Symbol"/>'), "μ≤≥"),
        (run("m", '<w:rFonts w:ascii="Arial" w:cs="Symbol"/>'), "m"),
        (run("3", '<w:position w:val="3pt"/>'), "³"),
        (run("3", '<w:position w:val="-1.5mm"/>'), "₃"),
        (dropdown('<w:result w:val="1"/>'), "30"),
        (dropdown(""), "14"),
        (math("rad", deg="", e="4") + run("5"), "√(4)5"),
        (equation_run("80", "<w:strike/>"), "~~80~~"),
        (math("f", num="1", den="a+b"), "(1/(a+b))"),
        (math("sSup", e="×10", sup="-3"), "×10⁻³"),
    ],
)
def test_formatting_that_has_a_meaning_survives(inside, shown):
    styles = (
        '<w:style w:type="character" w:styleId="Child"><w:basedOn w:val="Up"/></w:style>'
        '<w:style w:type="character" w:styleId="Up">'
        '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>'
    )
    found = read(p(run("Pay 20"), inside, run(" now.")), styles=styles)
    assert (found.text, found.remark) == (f"Pay 20{shown} now.", "")


@pytest.mark.parametrize(
    ("inside", "shown", "named"),
    [
        (math("nary", sub="1", sup="9", e="x"), "[not read: equation] ", "equations"),
        (PICTURE, "[not read: picture, “A map”] ", "pictures"),
        ("<w:r><w:object/></w:r>", "[not read: embedded item] ", "embedded items"),
        (field(" E", r"Q \f(1,2)"), r"[not read: field, “EQ \f(1,2)”] ", "fields"),
        ('<w:fldSimple w:instr="SYMBOL 163"/>', "[not read: field, “SYMBOL 163”] ", "fields"),
        (equation_run("0", "<w:vanish/>"), "", "hidden text"),
        (run("nothing", "<w:vanish/>"), "", "hidden text"),
    ],
)
def test_what_isnt_read_is_named(inside, shown, named):
    found = read(p(run("Pay "), inside, run(" now.")))
    assert (found.text, found.remark) == (f"Pay {shown}now.", f"Not read: {named}.")


def test_a_document_of_only_pictures_is_refused():
    said = refusal(read, p(PICTURE))
    assert said == "empty: This file holds no text. Not read: pictures."


def test_a_footnote_is_marked_and_follows_the_text():
    found = read(
        p(run("It costs $70"), '<w:r><w:footnoteReference w:id="8"/></w:r>'),
        footnotes=f'<w:footnote w:id="8">{p(run("Before tax."))}</w:footnote>',
        hdr=p(run("Draft")),
    )
    assert found.text == "It costs $70[1]\n\n[1] Before tax."
    assert found.remark == "Not read: page headers."


def test_a_text_box_is_read_once():
    box = f"<w:txbxContent>{p(run('Boxed.'))}</w:txbxContent>"
    twice = (
        f"<mc:Choice><w:drawing>{box}</w:drawing></mc:Choice>"
        f"<mc:Fallback><w:pict>{box}</w:pict></mc:Fallback>"
    )
    body = p(run("Open."), f"<w:r><mc:AlternateContent>{twice}</mc:AlternateContent></w:r>")
    assert read(body).text == "Open.\n\nBoxed."


def test_merged_and_skipped_cells_keep_each_value_in_its_column():
    def cell(text, merge=""):
        return f"<w:tc><w:tcPr>{merge}</w:tcPr>{p(run(text))}</w:tc>"

    rows = [
        cell("Item") + cell("Box") + cell("Fee"),
        cell("Voucher", '<w:gridSpan w:val="2"/>') + cell("9", '<w:vMerge w:val="restart"/>'),
        cell("Tea") + cell("S") + cell("", "<w:vMerge/>"),
        '<w:trPr><w:gridBefore w:val="2"/></w:trPr>' + cell("18"),
    ]
    table = '<w:bookmarkStart w:name="b"/>' + "".join(f"<w:tr>{row}</w:tr>" for row in rows)
    assert read(f"<w:tbl>{table}</w:tbl>").text.split("\n")[2:] == [
        "| Voucher |  | 9 |",
        "| Tea | S | 9 |",
        "|  |  | 18 |",
    ]


def test_items_have_the_numbers_that_word_prints():
    def item(text, depth=0, list_id=1):
        place = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'
        return p(run(text), properties=place)

    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{style}"/>'
        f'<w:lvlText w:val="{label}"/></w:lvl>'
        for depth, start, style, label in [
            (0, 4, "decimal", "%1."),
            (1, 1, "lowerLetter", "%1(%2)"),
        ]
    )
    again = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{number}"><w:abstractNumId w:val="0"/>{change}</w:num>'
        for number, change in [(1, ""), (2, again)]
    )
    body = [item("Weigh"), item("Net", 1), item("Gross", 1), p(run("Then:")), item("Pack")]
    body += [item("Seal", 1), item("Start", 0, 2), item("Go on", 0, 2)]
    assert read("".join(body), numbering=numbering).text == (
        "4. Weigh\n   - 4(a) Net\n   - 4(b) Gross\n\nThen:\n\n"
        "5. Pack\n   - 5(a) Seal\n1. Start\n2. Go on"
    )


def test_strict_open_xml_reads_the_same():
    [(name, xml)] = word(p(run("Five"), run(" not", "<w:vanish/>"), run(" days."))).items()
    strict = xml.replace(
        f"{SCHEMAS}/wordprocessingml/2006", "http://purl.oclc.org/ooxml/wordprocessingml"
    )
    assert file("a.docx", zipped({name: strict})).text == "Five days."


def moved(text, by, size=22, look=""):
    return run(text, f'<w:position w:val="{by}"/><w:sz w:val="{size}"/>{look}')


@pytest.mark.parametrize(
    ("runs", "shown"),
    [
        ([moved("Pay ", 0), moved("25", -2), moved(" EUR", 3)], "Pay 25 EUR"),
        ([moved("Pay ", -8), moved("25", -8), moved(" ", 0), moved("EUR", -9)], "Pay 25 EUR"),
        ([moved("Pay ", 0, 72), moved("25", 6, 72)], "Pay 25"),
        ([moved("CO", 0), moved("2", -2, 14)], "CO₂"),
        ([moved("10", 0), moved("5", 4)], "10⁵"),
        ([moved("10", -4), moved("5", -4, look='<w:vertAlign w:val="superscript"/>')], "10⁵"),
        ([moved("2", 0), moved("10000", 8, 14)], "2¹⁰⁰⁰⁰"),
    ],
)
def test_a_run_is_raised_or_lowered_only_if_it_stands_clear_of_its_line(runs, shown):
    assert read(p(*runs)).text == shown


def test_a_runs_size_is_compared_with_the_documents_default():
    default = '<w:rPrDefault><w:rPr><w:sz w:val="28"/></w:rPr></w:rPrDefault>'
    styles = f"<w:docDefaults>{default}</w:docDefaults>"
    assert read(p(run("CO"), moved("2", -2, 20)), styles=styles).text == "CO₂"
