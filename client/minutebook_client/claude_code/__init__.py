"""Claude Code: `connecting` edits its settings, and `hooks` answers its events.

A hook runs before every tool call, so what `hooks` imports must be cheap: no httpx, `http.client`,
`typing`, `dataclasses` or `subprocess`.
"""


class Trouble(Exception):
    """A failure to tell the user of.

    Its message is for the person at the keyboard. `status` and `code` are the server's.
    """

    def __init__(self, message: str, *, status: int = 0, code: str = "") -> None:
        super().__init__(message)
        self.status, self.code = status, code
