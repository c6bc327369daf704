"""Tells a value that could be a secret from a name, a placeholder or a description of one."""

import re

_SAMPLE = re.compile(r"x{8}|example", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"^%(?:[({]|[a-z]$|%?[\w.]+%+$|[A-Z_]+$|3[Cc].*%3[Ee]$)"
    r"|^[<\[{(]|^\$(?:[{(]|[A-Z_][A-Z0-9_]*$|[a-z_]+$)|\*{3}|\.{3}|^[A-Z]+(?:_[A-Z]+)+$"
    r"|^(?:PASS|TOKEN|KEY)$|(?i:x{5}|example|redacted|placeholder|[_-]here$"
    r"|^your(?:[a-z]*|[a-z]*[_ .-][\w .-]*)$"
    r"|^(?:(?:my|api|app|auth|access|client)[_-]?){1,2}(?:pass(?:word)?|secret|token|key)$"
    r"|^(?:password|passwd|pwd?|secret|token|change[_-]?me)$)"
)
# Values that say where a secret is or what it's like, and aren't one.
_DESCRIPTION = re.compile(
    r"""  .*:// | [~.]{0,2}/[A-Z]?[a-z0-9_.-]+/ | arn:          # an address or a path
        | [\w.+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}$
        | [a-z][a-z0-9_.-]*(?:[/:][a-z0-9_.\#-]+)+$
        | [A-Za-z_][\w.]*(?:\(\)|[(\[]$|\([a-z_.]+\)?$)         # code
        | [A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+[(\[] | [a-z_]+\[(?:-?\d|[A-Za-z_.]+)\]
        | [a-z_]\w*\([a-z_.]+[(\[] | [A-Za-z_]+\(\d{1,4}$
        | [a-z_]+(?:\.[A-Za-z_]+\d?)+$ | [a-z_]+(?:\.[a-z_][a-z0-9_]*)+$
        | [A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$                        # a variable's name
        | (?=.*[.:/+-])[\d.:/+-]+(?:[a-z]+(?:-[a-z]+)*)?$       # a date, or "12-character"
        | \d{1,6}[a-z]{2,12}$
        | (?:[a-z]+|v?\d{1,4})(?:[_-](?:[a-z]+|v?\d{1,4}))+$    # a name like "prod-db-2"
        | [A-Z]{2,6}-\d{1,6}$                                   # a ticket
    """,
    re.VERBOSE,
)
# Such as "HMAC-SHA256", "Argon2id" and "2FA-protected".
_TECHNIQUE = re.compile(
    r"""  1password
        | (?:[a-z]{2,6}-)?
          (?:(?:base|sha|md|aes|rsa|[rhe]s|argon|pbkdf|oauth|utf|iso|fips|tls)-?\d{1,5}[a-z]{0,3}|2fa)
          (?:-[a-z]+\d*|-\d+)*$""",
    re.VERBOSE | re.IGNORECASE,
)
_WORDS_AND_A_NUMBER = re.compile(
    r"(?:[a-z]{3,30}[_-]){1,6}\d{2,6}(?:[_-][a-z]{3,30})?|\d{2,6}_?[a-z]{4,30}"
)
_MEASURE = re.compile(r"\d[_-]?(?:char|digit|letter|bit|byte|sec|min|hour|day|week|month|year)")
# What forms, schemas and messages put beside the word "password", and what code calls one.
_OF_A_FORM = re.compile(
    r"(?i:pass(?:word|w[do]|phrase)|pwd|^(?:string|required|optional|hidden|invalid|incorrect|wrong"
    r"|expired|missing|unknown|disabled|enabled|default|secure|prompt|forgot(?:ten)?|confirm|please"
    r"|should|cannot|minimum)(?![a-z]))"
)
# What became of a password, and perhaps when.
_A_STATE = re.compile(
    r"(?:reset|changed|rotated|updated|renewed|expire[sd]|revoked|rejected|refused|denied|accepted"
    r"|b?locked|leaked|stolen|compromised)(?:[_-]20\d\d)?"
)
_CODE_FOR_ONE = re.compile(r"[a-z]+(?:[A-Z][a-z]+)*(?:Password|Secret|Token|Key|Hash)\d?")
_NAME = re.compile(r"[a-z]+\d*(?:[A-Z][a-z]*\d*|[._-][A-Z]?[a-z]+\d*|[._-]\d+[a-z]?)+")
_STANDARD = re.compile(r"[A-Z]{2,8}[\d.-]{1,12}[A-Za-z]?")
_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?:0x)?[0-9a-f]{40}", re.IGNORECASE)
_HEX = re.compile("[0-9a-f]+", re.IGNORECASE)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_WORD = re.compile(r"(?=.*[aeiouy])(?!.*[^aeiouy]{5})(?!.*q[^ul])[a-z]{3,15}")
_CHANGE_OF_CASE = re.compile(r"[a-z][A-Z0-9]")
_NUMBER = re.compile(r"\d+")


def is_a_sample(token: str) -> bool:
    """Say whether a token of a provider's shape is one from a manual."""
    return bool(_SAMPLE.search(token))


def is_a_placeholder(value: str) -> bool:
    return not value or bool(_PLACEHOLDER.search(value))


def is_a_literal(value: str) -> bool:
    """Say whether it could be a password in a place that holds one, digits or none."""
    is_wording = _OF_A_FORM.search(value) or _A_STATE.fullmatch(value)
    return len(value) >= 6 and not (_says_nothing(value) or is_wording)


def is_a_password(value: str, shortest: int) -> bool:
    """Say whether it is unlike any word that a sentence would have there."""
    if len(value) < shortest or _says_nothing(value) or _CODE_FOR_ONE.fullmatch(value):
        return False
    if _NUMBER.search(value):
        return True
    is_mixed_case = value[1:] not in (value[1:].lower(), value[1:].upper())
    has_a_sign = any(sign in value for sign in "!@#$%^&*+")
    return (is_mixed_case and has_a_sign) or is_random(value, 10)


def is_surely_a_password(value: str, shortest: int) -> bool:
    """Judge a value that only stands near its label, where a standard's name may stand too."""
    return is_a_password(value, shortest) and not _STANDARD.fullmatch(value)


def is_words_and_a_number(value: str) -> bool:
    """Say whether it is like "2024summer" or "hunter_2024". Of a key, that would be its name."""
    if len(value) < 8 or not _WORDS_AND_A_NUMBER.fullmatch(value) or _A_STATE.fullmatch(value):
        return False
    return not (is_a_placeholder(value) or _MEASURE.search(value) or _TECHNIQUE.match(value))


def is_drawn_from_both_cases(value: str) -> bool:
    """Say whether its case changes as often as chance would have it, as no name's does."""
    return len(_CHANGE_OF_CASE.findall(value)) > len(value) / 10 and is_random(value, 0)


def is_random(value: str, shortest: int) -> bool:
    """Say whether a machine drew it, as against a name such as "colorPrimary500"."""
    if len(value) < shortest or _says_nothing(value) or not (pieces := _PIECE.findall(value)):
        return False
    numbers = len(_NUMBER.findall(value))
    in_words = sum(len(piece) for piece in pieces if _WORD.fullmatch(piece.lower()))
    share = in_words / sum(map(len, pieces))
    if not numbers and len(value) < 16:
        return share < 0.4 and len(pieces) > 4
    return share < 0.7 or numbers > 2 or (len(value) >= 16 and bool(_HEX.fullmatch(value)))


def is_an_access_token(value: str, *, is_announced: bool) -> bool:
    """Judge what follows "Authorization:" or "Bearer". After both, a name is unlikely."""
    if is_announced:
        return is_random(value, 12) or is_a_password(value, 8)
    return is_random(value, 16 if value.isalnum() else 20)


def is_a_name(value: str) -> bool:
    """Say whether it is written as code names a thing, like "shopLoginV2" or "shop-db2"."""
    return bool(_NAME.fullmatch(value)) and not is_random(value, 12)


def is_an_id(value: str, *, any_hash: bool = False) -> bool:
    """Say whether it is a UUID, a commit or a contract's address."""
    return bool(_ID.fullmatch(value) or (any_hash and _HEX.fullmatch(value)))


def _says_nothing(value: str) -> bool:
    return is_a_placeholder(value) or bool(_DESCRIPTION.match(value) or _TECHNIQUE.match(value))
