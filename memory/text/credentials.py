"""Finds credentials: by a provider's prefix, or by a label and a value that could be its secret.

Every pattern starts at a fixed word or has bounded repeats, so the time stays linear.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import regex

from memory.text import labelled_cells, provider_keys
from memory.text import secret_values as values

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
# A closing tag, or an address's next parameter.
_VALUE_END = re.compile(r"</|&(?=[a-z_]{2,30}=)")
_REST_OF_PASSWORD = regex.compile(
    rf"(?:(?!{_VALUE_END.pattern})[.?)*]*+[!#-&(+\-/-:<->@-_a-~\xc0-\u052f])*+"
)
_REST_OF_QUOTED = {
    mark: regex.compile(rf"(?:\\.|[^\\\n{mark}]){{0,200}}+(?={mark})") for mark in "\"'`"
}
_REST_OF_URL_PASSWORD = regex.compile(r"""(?:@[^\s/@"',?#]{1,200}+(?=@[\w\[]))*+""")
_NO_REST = regex.compile("")
_URL_PASSWORD = re.compile(r"://[^\s:/@]{0,100}+:(?!pass@)([^\s/@]{1,200}+)@[\w\[]")

# The patterns from here on read lower-case text, which lets `re` skip ahead to their first word.
_IN_A_VALUE = r"[!#-&(-+\--:<-_a-~]"
_VALUE = rf"""(?P<quote>\\?["'`\u201c\u2018])? (?= (?P<value>{_IN_A_VALUE}{{4,200}}) )"""
_SET_TO = r"""\\?["'*`\]]{0,3} [ \t]{0,8}
    (?P<sign> =>|:=|[:=\uff1a]|value= | (?<=["']),(?=[ ]?["']) | \((?=["'][^\s"']{6,200}["']\)) )
    \*{0,2} [ \t]{0,8} (?: \n(?=\S{6,200}(?:\n|$)) )?"""
# "For the admin account", "that we agreed on", or "(case matters)".
_WHICH_ONE = r"""(?:
    ,?[ ](?: for|of|on|to|in|at|from|that|which|i|we|you|he|she|they
           | del?|d[aiou]|della|para|per|pour|f[üö]r|vo[mn]|zu[mr]|voor|van|till?|dla|от|для )
    (?:[ ][\w.@'-]{1,30}){1,6}? ,?
  | [ ]\([^()\n]{1,40}\) )"""
_SAID_TO_BE = r"""(?:
    (?:[ ](?:is|was|has[ ]been))?(?:[ ](?:set|reset|changed|rotated|updated))?[ ]to[ ]
  | [ ](?:is|was|are|ist|lautet|est|es|[éè]|är|er|je|là|adalah|это)(?:[ ](?:now|still))?[ ]?:?[ ]
  | (?:[,.]?[ ]it)?['\u2019]s[ ] | [ ]?:[ ] | [ ]?[是为為は는은][ ]? )"""
_PASSWORD_WORDS = """password, passwd, passphrase, passcode, passwort, passord, pass, pwd, pw, psk,
    requirepass, recovery codes, recovery code, kennwort, wachtwoord, contraseña, contrasena,
    clave de acceso, senha, mot de passe, mdp, hasło, heslo, jelszó, lösenord, adgangskode,
    salasana, şifre, kata sandi, mật khẩu, пароль, סיסמה, كلمة المرور, كلمة السر, पासवर्ड,
    รหัสผ่าน, 密码, 密碼, パスワード, 비밀번호"""
_API_KEY_WORDS = "api-schlüssel, clé api, clé d'api, clave api, clave de api, chave de api, 密钥"
_PASSWORDS = re.split(r",\s+", _PASSWORD_WORDS)
_KEYS = ["secret", "token", "key", "auth", *_API_KEY_WORDS.split(", ")]
_LABELS = "|".join(
    map(re.escape, sorted([*_PASSWORDS, *_KEYS, "credentials", "pin"], key=len, reverse=True))
)
_LABEL = re.compile(_LABELS)
# Not any word: "Wrong password" heads an error's code, and "Show password" a shortcut.
_WHOSE = (
    "admin|root|user|guest|wi-?fi|network|vpn|db|database|e?mail|login|account|client|portal"
    "|new|current|initial|temp|temporary|default|shared"
)
_HEADS_A_CELL = re.compile(
    rf"(?:(?:{_WHOSE})[ _]){{0,2}}"
    rf"(?P<label>(?!pass\b)(?:{'|'.join(_PASSWORDS)})|secret|(?:api|access)[ _]?(?:key|token))"
    r"(?: \([\w ]{1,30}\))?:?"
)
# A column's type in a schema, a way of signing in, an amount, a date or a clause's number.
_DESCRIBES_ONE = re.compile(
    r"(?i)^[a-z]+\d?\([\d,-]+\)$|\b(?:[2m]fa|sso|wpa\d|office365)\b|^\d+\+?[a-z]+$"
    r"|^(?:[a-z]\.)?[\W\d]+$|^\d\d?-[a-z]{3}-\d+$"
)
# Both are tried at each label, as "password to X" may give the value, or only say which password.
# The second's empty groups let them be read alike.
_LABELLED = [
    re.compile(rf"(?P<label>{_LABELS}) {joint} {_VALUE}", re.VERBOSE)
    for joint in (
        rf"""(?:_base)? (?: {_SET_TO} | (?P<prose>{_SAID_TO_BE})
                          | (?P<gap>[ ](?:[-\u2013\u2014][ ])?) | >(?=[^<]{{6,200}}</) )""",
        rf"(?P<prose>{_WHICH_ONE}{_SAID_TO_BE}) (?P<sign>)(?P<gap>)",
    )
]
# "X is the admin password", but not "X is the password manager".
_VALUE_FIRST = re.compile(
    rf"""(?<!\S) ["'`]? (?P<value>{_IN_A_VALUE}{{8,200}}+) ["'`]?
         [ ](?:is|as)[ ](?:the|my|your|his|her|our|their) (?:[ ][\w-]{{1,20}}){{0,2}}
         [ ](?P<label>password|passphrase|secret|token|api[ ]key)
         (?=[ ](?:for|to|of|on|and)\b|[.,;!)]|\n|$)""",
    re.VERBOSE,
)
# A user's name, and then a password with no label of its own.
_AFTER_A_USER = re.compile(
    rf"""(?: \b(?:admin|root)[ ]/[ ]
           | (?:login|creds|credentials)(?::|[ ]is|[ ]are)[ ]\S{{1,60}}[ ]/[ ]
           | (?:login|auth|credentials?)[ ]?=?[ ]?\(["'][^\s"']{{1,60}}["'],[ ]?(?=["']) )
         {_VALUE}""",
    re.VERBOSE,
)
# A slash also means "or". Before a name such as "Office365", it takes a user who signs in.
_A_PROPER_NAME = re.compile(r"[A-Z][a-z]+\d{1,3}(?:-[a-z]+)?")
_SIGNING_IN = re.compile(
    r"(?i:^|[\n:(=]|\b(?:with|as|is|are|use|using|try|login|default|(?:re)?set to))"
    r""" *(?:(?![A-Z][a-z]+ )\S+|Admin|Root) / $|["'`]$"""
)
_AUTHORIZATION = re.compile(
    rf"""(?: (?<!prior[ ])(?<!payment[ ])(?<!return[ ]) authorization {_SET_TO} \\?["'`]?
             (?P<scheme>(?:bearer|basic|token|bot|ssws|(?:api-?)?key)[ ]{{1,8}})?
           | bearer[ ]{{1,8}} )
         (?P<value>[\w.~+/=-]{{8,200}})""",
    re.VERBOSE | re.ASCII,
)
_ON_THE_LINE = r"(?:[^\n|;&]|(?<=\\)\n){0,300}?"
_USER = r"""["']?[^\s:%,/"']{1,100}"""
# Commands, and what leads from each to a place where nothing but a password can stand.
_COMMANDS = {
    "curl": rf"""{_ON_THE_LINE} [ ](?:-[a-z]{{0,4}}u[ ]?|--(?:proxy-)?user[ =])
                 ["']?[^\s:"']{{1,100}}:""",
    "http -a": rf"[ ]{_USER}:",
    "mysql": rf"{_ON_THE_LINE} [ ]-p(?!\d{{2,5}}\b)",
    "mariadb": rf"{_ON_THE_LINE} [ ]-p(?!\d{{2,5}}\b)",
    "sshpass": r"[ ]-p[ ]?",
    "redis-cli": rf"{_ON_THE_LINE} [ ]-a[ ]",
    **dict.fromkeys(["docker login", "az login", "sqlcmd"], rf"{_ON_THE_LINE} [ ]-p[ ]"),
    "ldap": rf"[a-z]{{3,6}} {_ON_THE_LINE} [ ]-w[ ](?=[^\s=]{{0,60}}\d)",
    "smbclient": rf"{_ON_THE_LINE} [ ]-u[ ]{_USER}%",
    "lftp": rf"{_ON_THE_LINE} [ ]-u[ ]{_USER},",
    "sqlplus": rf"[ ]{_USER}/(?!pass(?:word|wd)?@)",
    "htpasswd": r"[ ]-[a-z]{0,3}b[a-z]{0,3}(?:[ ][^\s-]\S{0,100}){2}[ ]",
    "echo": rf"""[ ]{_USER}:(?=\S{{4,200}}[ ]?\|[ ]?(?:sudo[ ])?chpasswd)""",
    "convertto-securestring": r"""(?:[ ]-string)?[ ](?=["'])""",
    **dict.fromkeys(["-storepass", "-keypass"], r"[ ]"),
    "-pass": r"(?:in|out)?[ ]pass:",
    "identified by": r"[ ](?=')",
}
_ARGUMENTS = {
    command: re.compile(re.escape(command) + lead + _VALUE, re.VERBOSE)
    for command, lead in _COMMANDS.items()
}
_COOKIE = re.compile(rf"(?:sess(?:ion)?(?:_?id)?|remember_?me|auth|sid)= {_VALUE}", re.VERBOSE)
# What stands before a label says what it labels.
_GRANTS_ACCESS = re.compile(
    r"(?:api|access|secret|private|signing|encryption|auth|bearer|refresh|session|bot|client|master"
    r"|subscription|admin|jwt|webhook|app)[ _-]?$"
)
_OPENS_NOTHING = re.compile(
    r"(?:page|next|continuation|sync|cursor|pagination|design|public|publishable|site|cache"
    r"|idempotency|partition|primary|foreign|sort|object|row|routing|dedup|pub|host"
    r"|resume|hardware|gpg signing|gpg)[ _-]?$"
)
# "The fee for a new PIN is 1500" gives the fee.
_ANY_ONE = re.compile(r"\bthe (?:\w+ ){1,3}(?:for|of) an? (?:\w+ )?$")
_A_TICKET = re.compile(r"\b(?:boarding|season|day|parking|travel|bus|rail|gym) $")
# "Reset password jdoe7" says whose.
_TO_BE_REPLACED = re.compile(r"\b(?:reset|forgot(?:ten)?|lost|expired) $")
_AN_ACCOUNT = re.compile(r"[a-z]+\d{1,4}")
_CHANGING = re.compile(r"\b(?:(?:re)?set|chang|updat|rotat)")
_NAMES_A_USER = re.compile(r"\b(?:user(?:name)?|login)\b")
_INDENTED = re.compile(r"\n +\w*$")
_LAST_WORD = re.compile(r"[a-z]{8,64}$", re.MULTILINE)
_VARIABLE = re.compile(r"[A-Z_]{2}$")
# As in an INI file or a connection string. An argument in code has "," or ")" after it.
_IN_A_PAIR = re.compile(r"""(?<==)[a-z]{8,64}(?![^\s;&'"])""")
# The end of a sentence, and no year.
_DIGITS = re.compile(r"(?!(?:19|20)\d\d\b)\d{4,8}(?=[.,;!]?$|[.,;!]\s)", re.MULTILINE)
# A form's own wording, such as "Forgotten it?" or "Passwort".
_WORDING = re.compile(rf"""[A-Z][a-z]+[ \xc0-\u036f]|(?i:{_LABELS})["']""")

# Whatever these patterns find has a cue in its lower case, or else a long word. Most text has
# neither, and looking for them takes a fraction of the time.
_CUES = {"://", " / ", "cookie", "login", "credential", *_PASSWORDS, *_KEYS, *_COMMANDS}
_CUES = {cue for cue in _CUES if not any(other in cue for other in _CUES - {cue})}
# As a cue, "pin" would be in every "shipping".
_PIN = re.compile(r"pin\b")
_LONG_WORD = re.compile(r"[!-~]{16}")


class Credential(NamedTuple):
    kind: str
    # The start of its secret, and the pattern for the rest.
    span: tuple[int, int]
    rest: regex.Pattern[str]


def may_be_in(text: str) -> bool:
    lowered = text.lower()
    has_a_cue = any(map(lowered.__contains__, _CUES))
    return has_a_cue or bool(_PIN.search(lowered) or _LONG_WORD.search(text))


def found_in(text: str) -> Iterator[Credential]:
    for kind, span in provider_keys.found_in(text) if _LONG_WORD.search(text) else ():
        yield Credential(kind, span, _REST_OF_TOKEN)
    for key in _PRIVATE_KEY.finditer(text):
        yield Credential("a private key", key.span(), _REST_OF_KEY)
    for url in _URL_PASSWORD.finditer(text):
        if not values.is_a_placeholder(url[1]):
            yield Credential("an address with a password in it", url.span(1), _REST_OF_URL_PASSWORD)
    # The dotted I alone has a longer lower case, which would shift every place after it.
    lowered = text.replace("\u0130", "i").lower()
    for header in _AUTHORIZATION.finditer(lowered):
        value = text[slice(*header.span("value"))].rstrip(".")
        if values.is_an_access_token(value, is_announced=bool(header["scheme"])):
            yield Credential("an access token", header.span("value"), _REST_OF_TOKEN)
    yield from _by_place(text, lowered)
    yield from _by_label(text, lowered)
    yield from _in_tables(text, lowered) if _LABEL.search(lowered) else ()


def _by_place(text: str, lowered: str) -> Iterator[Credential]:
    for command, pattern in _ARGUMENTS.items():
        for argument in pattern.finditer(lowered) if command in lowered else ():
            if not values.is_a_placeholder(_value(text, argument)):
                yield _credential("a password", text, argument)
    for cookie in _COOKIE.finditer(lowered) if "cookie" in lowered else ():
        if values.is_random(_value(text, cookie), 16):
            yield _credential("a session cookie", text, cookie)
    for pair in _AFTER_A_USER.finditer(lowered):
        value, start = _value(text, pair), pair.start("value")
        is_a_name = _A_PROPER_NAME.fullmatch(value)
        if is_a_name and not _SIGNING_IN.search(text, max(0, start - 80), start):
            continue
        if values.is_surely_a_password(value, 8):
            yield _credential("a password", text, pair)


def _by_label(text: str, lowered: str) -> Iterator[Credential]:
    starts = [label.start() for label in _LABEL.finditer(lowered)]
    for labelled in filter(None, (one.match(lowered, at) for at in starts for one in _LABELLED)):
        if labelled["label"] in _KEYS:
            if _holds_a_key(text, labelled):
                yield _credential("a secret key or token", text, labelled)
        elif _holds_a_password(text, labelled):
            yield _credential("a password", text, labelled)
    for named in _VALUE_FIRST.finditer(lowered) if starts else ():
        value = _value(text, named)
        if named["label"] not in _PASSWORDS:
            if values.is_random(value, 20) and not values.is_an_id(value):
                yield _credential("a secret key or token", text, named)
        elif values.is_surely_a_password(value, 8):
            yield _credential("a password", text, named)


def _in_tables(text: str, lowered: str) -> Iterator[Credential]:
    for label, span in labelled_cells.found_in(lowered, _HEADS_A_CELL):
        value = text[slice(*span)]
        if " " in value or len(value) > 200 or _DESCRIBES_ONE.search(value):
            continue
        if label.endswith(tuple(_KEYS)):
            if values.is_random(value, 16) and not values.is_an_id(value):
                yield Credential("a secret key or token", span, _NO_REST)
        elif values.is_surely_a_password(value, 6) or values.is_words_and_a_number(value):
            yield Credential("a password", span, _NO_REST)


def _holds_a_password(text: str, labelled: re.Match[str]) -> bool:
    value, label, start = _value(text, labelled), labelled["label"], labelled.start()
    before = labelled.string[max(0, start - 60) : start]
    if label in ("pass", "pw", "pwd", "psk", "mdp", "pin") and before[-1:].isalpha():
        return False
    # A pass is more often a ticket.
    is_a_login = _NAMES_A_USER.search(before) and not _A_TICKET.search(before)
    if label == "pass" and not (before.endswith(("_", "--", '"')) or is_a_login):
        return False
    # In Polish, "to" is "is".
    is_sent = labelled[0].endswith(" to ") and label != "hasło"
    if is_sent and not _CHANGING.search(before[-30:] + labelled[0]):
        return False
    if label == "credentials":
        return not labelled["gap"] and values.is_a_password(value.partition(":")[2], 6)
    is_a_number = not labelled["gap"] and bool(_DIGITS.match(text, labelled.start("value")))
    if is_a_number and labelled["prose"] and _ANY_ONE.search(before):
        return False
    if label == "pin":
        is_a_code = text.startswith("PIN", start) or before.endswith(("my ", "card "))
        return is_a_code and is_a_number and len(value) != 6  # In India, six are a postcode.
    if labelled["gap"] and not before.endswith("--"):
        if _TO_BE_REPLACED.search(before) and _AN_ACCOUNT.fullmatch(value):
            return False
        is_sql = text.startswith("PASSWORD '", start)
        return values.is_surely_a_password(value, 6) or (is_sql and values.is_a_literal(value))
    if labelled["sign"] == ",":
        is_a_field = value.isidentifier() and not _is_a_variable(text, labelled)
        return values.is_a_password(value, 8) and not is_a_field
    # In a setting or in quotation marks, a value needs no digit to be a password.
    is_quoted = labelled["quote"] and not _WORDING.match(text, labelled.start("value"))
    if (is_quoted or _is_a_setting(text, labelled, before)) and values.is_a_literal(value):
        return True
    if (is_a_number and labelled["prose"]) or values.is_words_and_a_number(value):
        return True
    return values.is_a_password(value, 8 if labelled["prose"] and label.isascii() else 6)


def _is_a_setting(text: str, labelled: re.Match[str], before: str) -> bool:
    """Say whether it is a command's option, a variable, or a line of YAML."""
    if before.endswith("--"):
        return labelled["sign"] == "=" or " -" in before[:-3]
    if labelled["sign"] == "=":
        is_in_a_pair = _IN_A_PAIR.match(text, labelled.start("value"))
        return bool(is_in_a_pair) or _is_a_variable(text, labelled)
    is_indented = labelled["sign"] == ":" and _INDENTED.search(before)
    return bool(is_indented and _LAST_WORD.match(text, labelled.start("value")))


def _holds_a_key(text: str, labelled: re.Match[str]) -> bool:
    value, label, start = _value(text, labelled), labelled["label"], labelled.start()
    before = labelled.string[max(0, start - 20) : start]
    if label != "secret" and _OPENS_NOTHING.search(before):
        return False
    if label == "auth" and not labelled["quote"]:
        return False
    is_a_variable, grants_access = _is_a_variable(text, labelled), _GRANTS_ACCESS.search(before)
    if labelled["sign"] == "," or (labelled["gap"] and not before.endswith("--")):
        is_plain = label == "key" and not grants_access
        is_an_id = values.is_an_id(value, any_hash=is_plain)
        return values.is_random(value, 32 if is_plain else 20) and not is_an_id
    if grants_access or (is_a_variable and label != "key"):
        # A person may have chosen it.
        is_a_name = values.is_a_name(value) and not (is_a_variable or labelled["quote"])
        return values.is_a_password(value, 8 if label == "secret" else 12) and not is_a_name
    if label == "secret":
        return values.is_a_password(value, 12) and not values.is_a_name(value)
    if is_a_variable:
        return values.is_random(value, 16)
    # A plain "token" often names a colour, a page or a revision, and a plain "key" a row.
    if label == "key":
        return values.is_random(value, 24) and not values.is_an_id(value, any_hash=True)
    return values.is_random(value, 12) and not values.is_an_id(value)


def _is_a_variable(text: str, labelled: re.Match[str]) -> bool:
    """Say whether the label ends a name such as SMTP_PASSWORD."""
    start, end = labelled.span("label")
    return text[start:end].isupper() and bool(_VARIABLE.search(text, max(0, start - 2), start))


def _value(text: str, match: re.Match[str]) -> str:
    return _VALUE_END.split(text[slice(*match.span("value"))], 1)[0].rstrip(".?)*\\")


def _credential(kind: str, text: str, match: re.Match[str]) -> Credential:
    start = match.start("value")
    end = start + len(_value(text, match))
    quoted = _REST_OF_QUOTED.get(text[start - 1 : start])
    rest = quoted if quoted and quoted.match(text, end) else _REST_OF_PASSWORD
    return Credential(kind, (start, end), rest)
