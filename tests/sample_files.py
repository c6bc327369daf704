"""Small PDF, Word and Excel files, built in memory. The same arguments give the same text."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from docx import Document
from openpyxl import Workbook
from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    DecodedStreamObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    TextStringObject,
)

# In place of a page's text: a page that holds only a picture.
SCAN = object()


def pdf(*pages, title=None, password=None):
    """Each page is text in Windows-1252, set line for line, or SCAN."""
    writer = PdfWriter()
    for text in pages:
        page = writer.add_blank_page(595, 842)
        resources, drawing = _picture(writer) if text is SCAN else _lines(text)
        page[NameObject("/Resources")] = resources
        page.replace_contents(_stream(drawing))
    if title:
        writer.add_metadata({"/Title": title})
    if password is not None:
        writer.encrypt(password, owner_password="owner", algorithm="AES-128")
    file = BytesIO()
    writer.write(file)
    return file.getvalue()


def drawn_pdf(*pages, notes=(), states=None):
    """Each page is a list of drawing commands. `notes` are the first page's annotations.

    `states` are graphics states by name, such as one for transparency.
    """
    writer = PdfWriter()
    for commands in pages:
        page = writer.add_blank_page(595, 842)
        resources = _lines("")[0]
        resources.update(_picture(writer)[0] | _dictionary(ExtGState=states or {}))
        page[NameObject("/Resources")] = resources
        page.replace_contents(_stream(" ".join(commands).encode()))
    writer.pages[0][NameObject("/Annots")] = ArrayObject(_dictionary(**one) for one in notes)
    file = BytesIO()
    writer.write(file)
    return file.getvalue()


def text_at(x, y, text, size=11):
    return f"BT /F {size} Tf {x} {y} Td <{text.encode('cp1252').hex()}> Tj ET"


def scanned_pdf(pages=1):
    return pdf(*[SCAN] * pages)


def encrypted_pdf(*pages, password="secret"):
    return pdf(*pages or ["Refunds take five days."], password=password)


def docx(*paragraphs):
    """Each is text, a (style, text) pair, or a table as a list of rows."""
    document = Document()
    for paragraph in paragraphs:
        if isinstance(paragraph, list):
            table = document.add_table(len(paragraph), len(paragraph[0]))
            for row, texts in zip(table.rows, paragraph, strict=True):
                for cell, text in zip(row.cells, texts, strict=True):
                    cell.text = text
        elif isinstance(paragraph, tuple):
            document.add_paragraph(paragraph[1], style=paragraph[0])
        else:
            document.add_paragraph(paragraph)
    file = BytesIO()
    document.save(file)
    return file.getvalue()


def xlsx(*rows, change=None):
    """One sheet, named Prices. `change` is given it before it is saved."""
    book = Workbook()
    book.active.title = "Prices"
    for row in rows:
        book.active.append(row)
    if change:
        change(book.active)
    file = BytesIO()
    book.save(file)
    return file.getvalue()


def zipped(parts):
    content = BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return content.getvalue()


def unzipped(content):
    with ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _lines(text):
    font = _dictionary(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
    font.update(_dictionary(Encoding="/WinAnsiEncoding"))
    shown = " ".join(f"<{(line or ' ').encode('cp1252').hex()}> Tj T*" for line in text.split("\n"))
    return _dictionary(Font=_dictionary(F=font)), f"BT /F 11 Tf 14 TL 50 790 Td {shown} ET".encode()


def _picture(writer):
    image = _stream(b"\x80")
    image.update(_dictionary(Type="/XObject", Subtype="/Image", ColorSpace="/DeviceGray"))
    image.update(_dictionary(Width=1, Height=1, BitsPerComponent=8))
    pictures = _dictionary(Scan=writer._add_object(image))
    return _dictionary(XObject=pictures), b"q 595 0 0 842 0 0 cm /Scan Do Q"


def _stream(data):
    stream = DecodedStreamObject()
    stream.set_data(data)
    return stream


def _dictionary(**entries):
    return DictionaryObject({NameObject(f"/{key}"): _object(one) for key, one in entries.items()})


def _object(value):
    if type(value) is str:
        return NameObject(value) if value.startswith("/") else TextStringObject(value)
    if type(value) is list:
        return ArrayObject(map(_object, value))
    if type(value) is dict:
        return _dictionary(**value)
    return NumberObject(value) if type(value) is int else value
