"""What the other text modules need to know about Unicode."""

import unicodedata
from collections.abc import Callable
from typing import Literal

import regex

# Character classes, for patterns compiled with regex.V1.
INVISIBLE = r"[[\p{Default_Ignorable_Code_Point}\p{Cc}\ufff9-\ufffb]--[\t\n]]"
HAN_OR_KANA = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\u30fc\u3006]&&[\p{L}\p{N}]]"
SOUTHEAST_ASIAN = r"[[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&\p{L}]"
UNSPACED = f"[{HAN_OR_KANA}{SOUTHEAST_ASIAN}]"

_INVISIBLE = regex.compile(INVISIBLE, regex.V1)
_PILE_OF_MARKS = regex.compile(r"(\p{M}{30})")
_ASCII_CONTROLS = bytes(c for c in [*range(32), 127] if not chr(c).isspace())
_ASCII_WORDS = bytes(ord(chr(c).lower()) if chr(c).isalnum() else 32 for c in range(128)).ljust(256)


class CharacterMap(dict[int, str]):
    """A table for `str.translate` that works out each character when it first meets it."""

    # Text that walks through all of Unicode must not fill the process's memory.
    MAX_REMEMBERED = 20_000

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        converted = self._convert(chr(code))
        if len(self) < self.MAX_REMEMBERED:
            self[code] = converted
        return converted


def normalize(form: Literal["NFC", "NFD"], text: str) -> str:
    """`unicodedata.normalize`, which alone takes quadratic time on a long pile of accents."""
    if text.isascii():
        return text
    return "".join(unicodedata.normalize(form, part) for part in _PILE_OF_MARKS.split(text))


def plain(character: str) -> str:
    """The character without its styling (fullwidth, bold, ligature); nothing if it's invisible."""
    if _INVISIBLE.match(character) and not character.isspace():
        return ""
    return unicodedata.normalize("NFKD", character)


def caseless(character: str) -> str:
    """Like `plain`, and without case."""
    # Turkish pairs these with the plain I and i, which casefold() doesn't know.
    if character in "\u0130\u0131":
        return "i"
    return unicodedata.normalize("NFKD", plain(character).casefold())


def ascii_words(text: str) -> list[str]:
    """The caseless runs of letters and digits in ASCII text, quickly."""
    return text.encode().translate(_ASCII_WORDS, _ASCII_CONTROLS).decode().split()
