"""Writes forms and reads downloads. Unlike Django's encoders, these let broken text through."""

import io
import zipfile
from typing import NamedTuple
from urllib.parse import urlencode

FORM = "application/x-www-form-urlencoded"
BOUNDARY = "between-the-parts"


class File(NamedTuple):
    name: str
    content: str | bytes


def encoded(values):
    return urlencode(values, doseq=True, errors="surrogatepass")


def has_file(values):
    return any(isinstance(value, File) for value in values.values())


def form_of(values):
    """The body and its content type."""
    if not has_file(values):
        return encoded(values), FORM
    parts = [_part(name, value) for name, value in values.items()]
    return b"".join(
        [*parts, _bytes(f"--{BOUNDARY}--")]
    ), f"multipart/form-data; boundary={BOUNDARY}"


def unpacked(download):
    """A zip becomes its files' text, so that tests can look for words in it."""
    if not download.startswith(b"PK"):
        return download
    with zipfile.ZipFile(io.BytesIO(download)) as folder:
        return b"\n".join(map(folder.read, folder.namelist()))


def _part(name, value):
    head = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="{name}"'
    if isinstance(value, File):
        head, value = f'{head}; filename="{value.name}"', value.content
    return _bytes(f"{head}\r\n\r\n") + _bytes(value) + b"\r\n"


def _bytes(value):
    return value if isinstance(value, bytes) else str(value).encode(errors="surrogatepass")
