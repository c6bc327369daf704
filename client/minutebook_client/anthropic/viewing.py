"""Files and directories as the model sees them."""

from collections.abc import Mapping

from minutebook_client import wording
from minutebook_client.anthropic.paths import ROOT
from minutebook_client.replies import Document

_MOVED = "[marked: see the information below]"


def directory(name: str, files: Mapping[str, Document]) -> str:
    plain = [f"The files in {ROOT}/{name}, with their sizes in characters:"]
    marked: list[str] = []
    for file, document in sorted(files.items()):
        entry = f"{len(document.text)}\t{wording.quoted(f'{ROOT}/{file}')}"
        (marked if document.path_marked else plain).append(entry)
    return wording.parted(plain, marked) if files else f"{ROOT} has no files yet."


def file(document: Document, first: int = 1, last: int = -1) -> str:
    """Marked lines keep their numbers, so that the model can still edit round them."""
    lines, clean = document.text.split("\n"), _clean_lines(document)
    plain, marked = ["The file, with line numbers:"], []
    for number, line in list(enumerate(lines, 1))[first - 1 : None if last == -1 else last]:
        shown = f"{number:>6}\t{wording.quoted(line)}"
        if number in clean or not line.strip():
            plain.append(shown)
        else:
            plain.append(f"{number:>6}\t{_MOVED}")
            marked.append(shown)
    return wording.parted(plain, marked)


def _clean_lines(document: Document) -> set[int]:
    """Any line that can't be traced to an unmarked paragraph counts as marked."""
    clean: set[int] = set()
    text, offset, number = document.text, 0, 1
    for paragraph in document.paragraphs:
        start = text.find(paragraph.text, offset)
        if start < 0:
            break
        first = number + text.count("\n", offset, start)
        offset, number = start + len(paragraph.text), first + paragraph.text.count("\n")
        if paragraph.marked:
            clean.discard(first)
        else:
            clean.update(range(first, number + 1))
    return clean
