"""The Python client for Minutebook.

Names load on first use, because hooks in this package must start in a few milliseconds.
"""

TYPE_CHECKING = False  # Importing `typing` for this would cost more than the rest of the file.
if TYPE_CHECKING:
    from minutebook_client.blocking import Minutebook, Session
    from minutebook_client.client import AsyncMinutebook
    from minutebook_client.errors import (
        Conflict,
        Forbidden,
        Invalid,
        MinutebookError,
        MinutebookWarning,
        NeedsProposal,
        NotConfigured,
        NotFound,
        Refused,
        TooFast,
        Unauthenticated,
        Unavailable,
    )
    from minutebook_client.session import AsyncSession

__all__ = [
    "AsyncMinutebook",
    "AsyncSession",
    "Conflict",
    "Forbidden",
    "Invalid",
    "Minutebook",
    "MinutebookError",
    "MinutebookWarning",
    "NeedsProposal",
    "NotConfigured",
    "NotFound",
    "Refused",
    "Session",
    "TooFast",
    "Unauthenticated",
    "Unavailable",
]
_MODULES = {
    "AsyncMinutebook": "client",
    "AsyncSession": "session",
    "Minutebook": "blocking",
    "Session": "blocking",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'errors')}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
