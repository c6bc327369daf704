import struct
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from ingestion.readers.sources import word
from ingestion.sources.reader import file
from tests.readers.sources.refusals import refusal
from tests.sample_files import SCAN, docx, encrypted_pdf, pdf, scanned_pdf

pytestmark = pytest.mark.usefixtures("in_process")

OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)


def zipped(parts):
    content = BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return content.getvalue()


def test_a_pdfs_wrapped_lines_become_paragraphs_across_pages():
    first = (
        "Refunds\nA refund of over 500 euros needs the approval of\nAnn or Bo, and follows "
        "the well-\nknown steps:\n• Ask\n• Wait\nThe money arrives within five working days of\n1"
    )
    found = file("policy.txt", pdf(first, "the request.\n2", title="Policy"))
    assert found.title == "Policy"
    assert found.text.split("\n\n") == [
        "Refunds",
        "A refund of over 500 euros needs the approval of Ann or Bo, and follows the well-known "
        "steps:\n• Ask\n• Wait",
        "The money arrives within five working days of the request.",
    ]


def test_a_partly_scanned_pdf_names_its_scans():
    found = file("a.pdf", pdf("Five days.", "", SCAN, SCAN))
    assert (found.text, found.remark) == (
        "Five days.",
        "Pages 3 and 4 are scans, and have no text.",
    )


def test_a_pdf_with_an_empty_password_opens():
    assert file("a.pdf", encrypted_pdf("Five days.", password="")).text == "Five days."


def test_word_gives_headings_lists_and_tables_in_order():
    rows = [["Item", "Days"], ["Tea | coffee", "5"]]
    found = file("A.DOC", docx(("Title", "Refunds"), "", rows, ("List Bullet", "Ask"), "Done."))
    assert found.title == "Refunds"
    assert found.text == (
        "# Refunds\n\n| Item | Days |\n| --- | --- |\n| Tea \\| coffee | 5 |\n\n- Ask\n\nDone."
    )


def test_word_accepts_tracked_changes_and_reads_controls_and_footnotes():
    with ZipFile(BytesIO(docx())) as archive:
        parts = {name: archive.read(name).decode("latin-1") for name in archive.namelist()}
    run = "<w:r><w:t>{}</w:t></w:r>".format
    changed = f"<w:moveFrom>{run('Ten')}</w:moveFrom><w:ins>{run('Five')}</w:ins>"
    control = f"<w:sdt><w:sdtContent><w:p>{changed}</w:p></w:sdtContent></w:sdt>"
    schemas = "http://schemas.openxmlformats.org"
    kind = f"{schemas}/officeDocument/2006/relationships/footnotes"
    for name, before, added in [
        ("word/document.xml", "<w:sectPr", control),
        (
            "word/_rels/document.xml.rels",
            "</Rel",
            f'<Relationship Id="n" Type="{kind}" Target="n.xml"/>',
        ),
    ]:
        parts[name] = parts[name].replace(before, added + before)
    parts["word/n.xml"] = (
        f'<w:footnotes xmlns:w="{schemas}/wordprocessingml/2006/main">'
        f"<w:footnote><w:p>{run('Working days.')}</w:p></w:footnote></w:footnotes>"
    )
    content = zipped({name: part.encode("latin-1") for name, part in parts.items()})
    assert file("a.docx", content).text == "Five\n\nWorking days."


@pytest.mark.parametrize(
    ("name", "build", "expected"),
    [
        ("a.pdf", scanned_pdf, "scanned"),
        ("a.pdf", encrypted_pdf, "encrypted"),
        ("a.pdf", lambda: pdf("Five days.")[:300], "broken_file"),
        ("a.pdf", lambda: b"Five days.", "broken_file"),
        ("a.pdf", lambda: pdf(""), "empty"),
        ("a.docx", docx, "empty"),
        ("a.docx", lambda: docx("Five days.")[:3000], "broken_file"),
        ("a.docx", lambda: OFFICE + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        ("a.docx", lambda: OFFICE + "WordDocument".encode("utf-16-le"), "old Word document"),
        ("a.docx", lambda: zipped({"xl/workbook.xml": ""}), "isn't really a Word document"),
        ("a.xlsx", lambda: zipped({"xl/workbook.xml": ""}), "unsupported_file: This is a .xlsx"),
    ],
)
def test_a_refusal_names_the_cause(name, build, expected):
    assert expected in refusal(file, name, build())


def test_a_zip_bomb_is_refused_whether_or_not_it_declares_its_size(monkeypatch):
    monkeypatch.setattr(word, "UNPACKED_BYTES", 2**20)
    monkeypatch.setattr(word.docx, "Document", lambda _: pytest.fail("It was unpacked."))
    size = 3 * 2**20
    bomb = zipped({"word/document.xml": bytes(size)})
    assert refusal(file, "a.docx", bomb).startswith("too_large")
    understated = bomb.replace(struct.pack("<I", size), struct.pack("<I", 100))
    assert refusal(file, "a.docx", understated).startswith("broken_file")
