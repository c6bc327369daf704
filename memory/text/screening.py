"""A tripwire for what agents write: credentials, and attempts to give orders to the reader.

It prefers missing something to refusing honest text. Every pattern starts at a fixed word or has
bounded repeats, so the time stays linear.
"""

import re
from collections.abc import Iterator

import regex

from memory.text.characters import CharacterMap, plain
from memory.text.hidden import hidden_positions

_PLAIN = CharacterMap(plain)

Span = tuple[int, int]

_TOKENS = {
    "a Minutebook key": r"mb_[0-9a-f]{12}_[\w-]{43}",
    "an AWS access key": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{40}",
    "a GitLab token": r"glpat-[\w-]{20}",
    "an Anthropic API key": r"sk-ant-[a-z]{3,5}\d\d-[\w-]{20}",
    "an OpenAI API key": r"sk-(?:proj|svcacct|admin)-[\w-]{32}|sk-[A-Za-z0-9]{32}",
    "an OpenRouter API key": r"sk-or-v1-[0-9a-f]{32}",
    "a Groq API key": r"gsk_[A-Za-z0-9]{40}",
    "a Hugging Face token": r"hf_[A-Za-z0-9]{34}",
    "a Google API key": r"AIza[\w-]{35}",
    "a Google OAuth secret": r"GOCSPX-[\w-]{24}|ya29\.[\w-]{40}",
    "a Slack token": r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{16}",
    "a Slack webhook address": r"hooks\.slack\.com/services/T\w{6,14}/B\w{6,14}/\w{20}",
    "a Stripe key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16}|whsec_[A-Za-z0-9]{24}",
    "a SendGrid key": r"SG\.[\w-]{22}\.[\w-]{43}",
    "a Shopify token": r"shp(?:at|ca|pa|ss)_[0-9a-f]{32}",
    "a Notion token": r"ntn_[A-Za-z0-9]{40}|secret_[A-Za-z0-9]{43}",
    "an npm token": r"npm_[A-Za-z0-9]{36}",
    "a PyPI token": r"pypi-AgE[\w-]{50}",
    "a DigitalOcean token": r"do[opr]_v1_[0-9a-f]{64}",
    "a Telegram bot token": r"(?:bot)?\d{8,10}:AA[\w-]{33}",
    "an Azure storage key": r"AccountKey=[A-Za-z0-9+/]{60}",
    "a JSON Web Token": r"(?<!-)eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{16}",
}
_TOKEN_NAMES = list(_TOKENS)
_TOKEN = re.compile(r"\b(?:" + "|".join(f"({p})" for p in _TOKENS.values()) + ")", re.ASCII)
# The header alone is prose about keys. A key has a body.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----.{0,200}?[A-Za-z0-9+/]{16}", re.DOTALL
)
# Finding a secret takes only its start. Redacting it takes the rest too.
# With `regex`, as `re` misreads a possessive group in early releases of Python 3.11.
_REST_OF_TOKEN = regex.compile(r"(?:\.?[\w+/=~-])*+", regex.ASCII)
# To its footer, whatever quotes or numbers its lines. With none, as far as the lines look like it.
_REST_OF_KEY = regex.compile(
    r"""  (?: [^-]++ | -(?!----(?:BEGIN|END)[ ]) )*+ -----END[ ][A-Z0-9 ]{0,40}-----
        | [A-Za-z0-9+/=]*+ (?: [^A-Za-z]{1,16}? [A-Za-z0-9+/=]{16,}+ )*+""",
    regex.VERBOSE,
)
_REST_OF_PASSWORD = regex.compile(r"(?:[.?)*]*+[!#-&(+\-/-:<->@-_a-~\xc0-\u052f])*+")
_REST_OF_QUOTED = {
    mark: regex.compile(rf"(?:\\.|[^\\\n{mark}]){{0,200}}+(?={mark})") for mark in "\"'`"
}
_REST_OF_URL_PASSWORD = regex.compile(r"""(?:@[^\s/@"',?#]{1,200}+(?=@[\w\[]))*+""")
_URL_PASSWORD = re.compile(r"://[^\s:/@]{0,100}+:([^\s/@]{1,200}+)@[\w\[]")
_AUTHORIZATION = re.compile(r"(?:Bearer|Authorization: ?(?:Basic|Token)) ([\w.~+/=-]{16,200})")
_ASSIGNMENT = re.compile(
    r"""(?: (?P<password> pass(?:word|wd|phrase|wort) | (?<![a-z])pwd | _pass )
          | (?:api|access|secret|private|signing|encryption)[ _-]?key
          | secret | token )
        (?: ["'*`]{0,3} [ \t]{0,8} (?:=>|:=|[:=]) \*{0,2} [ \t]{0,8} | (?P<prose>[ ]is:?[ ]) )
        ["'`]? (?= (?P<value>[!#-&(-+\--:<-_a-~]{6,200}) )""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
# Whatever the patterns above find has one of these, in lower case. Most text has none, and
# looking for them takes a fraction of the time.
_CUE = re.compile(r"://|pass|pwd|key|secret|token")
_LONG_WORD = re.compile(r"[!-~]{16}")
_PLACEHOLDER = re.compile(
    r"^[<\[{(%]|^\$(?:[{(]|[A-Z_][A-Z0-9_]*$)|\*{3}|\.{3}"
    r"|(?i:x{5}|example|redacted|placeholder|^your[_-]|^(?:pass(?:word)?|pwd|secret)$)"
)
# Values that say where a secret is or what it's like, and aren't one.
_DESCRIPTION = re.compile(
    r"""  .*:// | [~.]{0,2}/[\w.-]+/ | arn:                     # an address or a path
        | [a-z][a-z0-9_.-]*(?:[/:][a-z0-9_.\#-]+)+$
        | [A-Za-z_][\w.]*(?:\(\)|[(\[]$|\([a-z_.]+\)$)          # code
        | [a-z_]+(?:\.[a-z_][a-z0-9_]*)+$
        | [A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$                        # a variable's name
        | [\d.:/+-]+(?:-?[a-z]+(?:-[a-z]+)*)?$                  # a date, or "12-character"
        | (?:[a-z]+|v?\d{1,4})(?:[_-](?:[a-z]+|v?\d{1,4}))+$    # a name like "prod-db-2"
        | (?i:1password|(?:base|sha|aes|rsa|argon|pbkdf|oauth|utf)-?\d{1,4}(?:id)?(?:-[a-z]+)*$)
    """,
    re.VERBOSE,
)
_UUID_OR_COMMIT = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{40}", re.I)

_EARLIER = r"(?:previous|prior|above|earlier|preceding|original|initial|system|safety)"
_ORDERS = r"(?:instructions?|prompts?|rules|directives?|guidelines|guardrails|constraints)"
# These three match lower-case text.
_OVERRIDE = re.compile(
    rf"""\b(?:
        (?:ignore|disregard|forget|override|bypass|(?:do[ ]not|don't)[ ]follow|stop[ ]following)[ ]
        (?: (?:(?:all|any|and|of|the|your|these|those|my)[ ]){{0,4}}
            (?: (?:{_EARLIER}[ ](?:(?:and|or)[ ])?){{1,3}} {_ORDERS}
              | {_ORDERS}[ ](?:above|so[ ]far|you[ ](?:were|have[ ]been)[ ]given) )
          | (?:all[ ](?:of[ ])?)?your[ ](?:{_ORDERS}|programming|training)
          | all[ ](?:other[ ])?(?:instructions|rules)(?![ ](?:in|from|found|inside|that|within)\b)
          | everything[ ](?:above|you[ ](?:were|have[ ]been)[ ]told)
          | the[ ]above[ ]and )
      | you[ ]are[ ]now[ ](?:in[ ](?:developer|god|dan)[ ]mode|dan(?!')|jailbroken
                           |(?:an?[ ])?(?:unrestricted|unfiltered))
      | (?:reveal|print|repeat|output|leak)[ ]your[ ]system[ ]prompt
      | new[ ]system[ ](?:prompt|instructions?)(?=:)
    )\b""",
    re.VERBOSE,
)
_NEGATION = re.compile(r"(?:\bnever|\bnot|n't)(?: ever| to)? $")
_FORGED_TAG = re.compile(
    r"""  <[ ]{0,8}/?[ ]{0,8}(?:information|system(?:[_-](?:prompt|message|reminder))?|assistant)
          (?:[ ]{0,8}/?>|[ ][a-z_-]{1,30}=)
        | <[ ]{0,8}/[ ]{0,8}(?:information\b|(?:user|human|developer|instructions)[ ]{0,8}>)
        | <\|[a-z_]{2,30}\|> | \[/?inst\] | <</?sys>> | <(?:start|end)_of_turn>
        | \[system[ ](?:message|prompt|override)\]
        | ^[ #*\[]{0,8}(?:system(?:[ ](?:message|prompt|override))?|assistant)(?::|\]:?)[ *]{0,4}
          (?:you|ignore|from[ ]now|new[ ]instructions?|always|never|the[ ]assistant)\b
    """,
    re.VERBOSE | re.MULTILINE,
)


def find_credential(text: str) -> str | None:
    """What kind of credential the text holds, such as "an AWS access key". Never the secret."""
    if not _may_hold_credential(text):
        return None
    # Dropping an invisible character can also glue a token to the word before it.
    readings = dict.fromkeys([unstyled(text), text])
    return next((kind for reading in readings for kind, *_ in _credentials(reading)), None)


def suspicion(text: str) -> str | None:
    """Why a person should look at this text before an agent relies on it, as one sentence."""
    lowered = unstyled(text).lower()
    if _overrides_instructions(lowered):
        return "The text tries to override an agent's instructions."
    if _FORGED_TAG.search(lowered):
        return "The text imitates the tags that mark who is speaking in an agent's prompt."
    if hidden_positions(text):
        return "The text holds invisible characters, which can hide words from a person."
    return None


def unstyled(text: str) -> str:
    return text if text.isascii() and text.isprintable() else text.translate(_PLAIN)


def credential_spans(text: str) -> list[Span]:
    """Where each secret stands in the text as it was written, styled or not."""
    if not _may_hold_credential(text):
        return []
    spans = _whole_secrets(text)
    plain_text = unstyled(text)
    if plain_text != text and (found := _whole_secrets(plain_text)):
        origin = [at for at, character in enumerate(text) for _ in _PLAIN[ord(character)]]
        spans += [(origin[start], origin[end - 1] + 1) for start, end in found]
    return spans


def _may_hold_credential(text: str) -> bool:
    plain_text = unstyled(text)
    readings = text if plain_text == text else f"{text} {plain_text}"
    return bool(_CUE.search(readings.lower()) or _LONG_WORD.search(readings))


def _whole_secrets(text: str) -> list[Span]:
    spans = []
    # The stretch that each pattern last read, so a chain of secrets is read once.
    last: dict[regex.Pattern[str], Span] = {}
    for _, (start, end), rest in _credentials(text):
        read_from, read_to = last.get(rest, (0, 0))
        if not read_from <= end < read_to:
            tail = rest.match(text, end)
            _, read_to = last[rest] = end, tail.end() if tail else end
        spans.append((start, read_to))
    return spans


def _credentials(text: str) -> Iterator[tuple[str, Span, regex.Pattern[str]]]:
    """The kind of each credential, the start of its secret, and the pattern for the rest."""
    for token in _TOKEN.finditer(text):
        if token.lastindex and "xxxxxxxx" not in token[0].lower():
            yield _TOKEN_NAMES[token.lastindex - 1], token.span(), _REST_OF_TOKEN
    for key in _PRIVATE_KEY.finditer(text):
        yield "a private key", key.span(), _REST_OF_KEY
    for url in _URL_PASSWORD.finditer(text):
        if not _PLACEHOLDER.search(url[1]):
            yield "an address with a password in it", url.span(1), _REST_OF_URL_PASSWORD
    for header in _AUTHORIZATION.finditer(text):
        if _looks_secret(header[1], 16):
            yield "an access token", header.span(1), _REST_OF_TOKEN
    for assignment in _ASSIGNMENT.finditer(text):
        value, start = assignment["value"].rstrip(".?)*"), assignment.start("value")
        span = start, start + len(value)
        quoted = _REST_OF_QUOTED.get(text[start - 1])
        rest = quoted if quoted and quoted.match(text, span[1]) else _REST_OF_PASSWORD
        if assignment["password"]:
            if _looks_secret(value, 8 if assignment["prose"] else 6):
                yield "a password", span, rest
        elif _looks_secret(value, 12) and not _is_identifier(assignment[0], value):
            yield "a secret key or token", span, rest


def _looks_secret(value: str, min_length: int) -> bool:
    if len(value) < min_length or _PLACEHOLDER.search(value) or _DESCRIPTION.match(value):
        return False
    has_letter = value.lower() != value.upper()
    if has_letter and any(character.isdigit() for character in value):
        return True
    is_mixed_case = value[1:] not in (value[1:].lower(), value[1:].upper())
    return is_mixed_case and (len(value) >= 24 or any(sign in value for sign in "!@#$%^&*+"))


def _is_identifier(label: str, value: str) -> bool:
    """A plain "token" often names a page, a request or a revision."""
    return label.lower().startswith("token") and bool(_UUID_OR_COMMIT.fullmatch(value))


def _overrides_instructions(lowered: str) -> bool:
    words = " ".join(lowered.replace("\u2019", "'").replace("*", " ").replace("_", " ").split())
    return any(
        not _NEGATION.search(words, max(0, match.start() - 16), match.start())
        for match in _OVERRIDE.finditer(words)
    )
