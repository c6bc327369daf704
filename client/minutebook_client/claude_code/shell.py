"""Whether a shell command runs a program that fetches a stranger's words."""

import re

_FETCHERS = "curl|wget|gh|invoke-webrequest|invoke-restmethod|iwr|irm"
_FETCHER = rf"(?i)(?<![\w.$-])(?:{_FETCHERS})(?:\.exe)?(?![\w./-])"
# These run none of their arguments. Any other program may, as ssh, xargs and `docker run` do.
_ONLY_MENTION = frozenset(
    "apk apt apt-get brew cat cd chmod cp diff dnf dpkg echo egrep find git grep head ls man "
    "mkdir mv printf rg rm sed tail tee test touch type wc whereis which yum [ [[".split()
)
# With one of these, git and find do run their arguments.
_RUNNING = frozenset("--exec -exec -execdir -ok -okdir bisect foreach rebase".split())
_RUN_THEIR_INPUT = frozenset("bash dash eval fish iex ksh pwsh sh ssh zsh".split())
_BEFORE_THE_PROGRAM = frozenset("! { do elif else if sudo then time until while".split())
_HERE_DOCUMENT = r"""<<-?[ \t]*(['"\\]?)([\w.-]+)['"]?"""


def fetches(script: str) -> bool:
    """Say whether any command in the script fetches. One that can't be read is taken to."""
    if not _names_fetcher(script):
        return False
    try:
        commands = _Reader(script).commands()
    except (ValueError, RecursionError):
        return True
    if any(_program(words) in _RUN_THEIR_INPUT for words in commands):
        return True  # What another command only prints may be run by this one.
    return any(_names_fetcher(" ".join(words)) and not _only_mentions(words) for words in commands)


def _names_fetcher(text: str) -> bool:
    unquoted = re.sub(r"""['"\\]""", "", text)
    return bool(re.search(_FETCHER, text) or re.search(_FETCHER, unquoted))


def _program(words: list[str]) -> str:
    return next((word for word in words if word not in _BEFORE_THE_PROGRAM), "").rpartition("/")[2]


def _only_mentions(words: list[str]) -> bool:
    if "command -v " in " ".join(words[:4]) and _program(words) == "command":
        return True
    return _program(words) in _ONLY_MENTION and _RUNNING.isdisjoint(words)


class _Reader:
    """Splits a script into simple commands, those in substitutions included.

    Words keep their quotes, and a here-document is a word of its command. `shlex` won't do: it
    knows neither those nor substitutions.
    """

    def __init__(self, script: str) -> None:
        self._script, self._at = script, 0
        self._found: list[list[str]] = []

    def commands(self) -> list[list[str]]:
        self._list(closer="")
        return self._found

    def _take(self, pattern: str) -> re.Match[str] | None:
        if found := re.compile(pattern, re.DOTALL).match(self._script, self._at):
            self._at = found.end()
        return found

    def _list(self, closer: str) -> None:
        words: list[str] = []
        documents: list[tuple[list[str], re.Match[str]]] = []
        self._found.append(words)
        while not self._take(re.escape(closer) or r"\Z"):
            if self._take(r"[ \t]+|\\\n|#[^\n]*|<<<"):
                continue
            if opening := self._take(_HERE_DOCUMENT):
                documents.append((words, opening))
            elif self._take(r"[<>]&?"):
                continue
            elif separator := self._take(r"[;&|\n(]"):
                while separator[0] == "\n" and documents:
                    self._document(*documents.pop(0))
                if separator[0] == "(":
                    self._list(")")
                self._found.append(words := [])
            else:
                words.append(self._word(closer))

    def _word(self, closer: str) -> str:
        start = self._at
        while not (closer and self._script.startswith(closer, self._at)):
            if self._take('"'):
                self._expanded('"')
            elif not (self._substitution() or self._take(r"""'[^']*'|\\.|[^ \t\n;&|()<>'"\\]""")):
                break
        if self._at == start:
            raise ValueError("A quote or a bracket is unmatched.")
        return self._script[start : self._at]

    def _substitution(self) -> bool:
        if opener := self._take(r"\$\(|`"):
            self._list("`" if opener[0] == "`" else ")")
        return bool(opener)

    def _expanded(self, end: str) -> None:
        """Read text in which only substitutions run."""
        while not self._take(end):
            if not (self._substitution() or self._take(r"\\?.")):
                raise ValueError("A quote or a here-document is left open.")

    def _document(self, words: list[str], opening: re.Match[str]) -> None:
        start, end = self._at, rf"(?<=\n)\t*{re.escape(opening[2])}(?:\n|\Z)"
        if not (opening[1] and self._take(rf".*?{end}")):
            self._expanded(end)
        words.append(self._script[start : self._at])
