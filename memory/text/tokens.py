"""Token counts without a tokenizer, which would differ by model and need a download."""

_TWENTIETHS = 20


def _cost(byte: int) -> int:
    """What a byte of UTF-8 costs, in twentieths of a token. A character's first byte pays."""
    if byte == ord(" "):
        return 4
    if ord("a") <= byte <= ord("z"):
        return 6
    if byte < 0x80:  # Capitals, digits and punctuation: in codes, each can be a token.
        return 20
    if byte < 0xC0:
        return 0
    if byte < 0xE0:  # Accented Latin, Greek, Cyrillic, Hebrew, Arabic
        return 20
    if byte < 0xF0:  # Chinese, Japanese, Korean, Indic, Thai
        return 36
    return 60  # Emoji and rare ideographs


_COSTS = bytes(_cost(byte) for byte in range(256))


def estimate_tokens(text: str) -> int:
    """A high estimate. The estimates of a text's parts never add up to less than the whole's."""
    cost = sum(text.encode("utf-8", "surrogatepass").translate(_COSTS))
    return -(-cost // _TWENTIETHS)
