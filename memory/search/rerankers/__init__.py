"""Scoring texts against a query, with the model that MINUTEBOOK_RERANKER names."""

import os
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from memory.search.inference.availability import RerankerUnavailable, raising
from memory.search.inference.files import Folder
from memory.search.rerankers.local import BUILT_IN, LocalReranker
from memory.search.rerankers.remote import RemoteReranker

__all__ = ["RerankerUnavailable", "name", "prepare", "score"]


def name() -> str | None:
    """What to call the reranker, or None when it is off. It holds no path or address."""
    setting: str = settings.MINUTEBOOK_RERANKER
    if setting == "off":
        return None
    if setting == "local":
        return BUILT_IN.repository
    if _folder(setting):
        return "folder"
    if _is_url(setting):
        return settings.MINUTEBOOK_RERANKER_MODEL or "endpoint"
    # The value isn't quoted: a mistyped address may hold a password.
    raise ImproperlyConfigured(
        'MINUTEBOOK_RERANKER must be "local", "off", "folder:PATH", or the http(s) URL of a '
        "/rerank endpoint."
    )


def score(query: str, texts: list[str]) -> list[float]:
    """The log-odds that each text is relevant, in order: higher is better, and 0 is even.

    For web requests: raises RerankerUnavailable rather than wait long.
    """
    with raising(RerankerUnavailable):
        return _reranker().score(query, texts) if texts else []


def prepare() -> None:
    """Wait until the reranker is ready, or raise RerankerUnavailable."""
    with raising(RerankerUnavailable):
        _reranker().prepare()


def _folder(setting: str) -> str:
    kind, _, path = setting.partition(":")
    return path.strip() if kind == "folder" else ""


def _is_url(setting: str) -> bool:
    try:
        parts = urlsplit(setting)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _reranker() -> LocalReranker | RemoteReranker:
    if name() is None:
        raise RerankerUnavailable("Reranking is turned off.")
    key = (
        settings.MINUTEBOOK_RERANKER,
        settings.MINUTEBOOK_RERANKER_MODEL,
        settings.MINUTEBOOK_RERANKER_KEY,
    )
    # Of two threads that get here at once, both use the first one's, so a model loads only once.
    return _rerankers.get(key) or _rerankers.setdefault(key, _build(*key))


def _build(setting: str, model: str, key: str) -> LocalReranker | RemoteReranker:
    if setting == "local":
        return LocalReranker(BUILT_IN)
    if folder := _folder(setting):
        return LocalReranker(Folder(folder, "MINUTEBOOK_RERANKER"))
    return RemoteReranker(setting, model, key)


_rerankers: dict[tuple[str, str, str], LocalReranker | RemoteReranker] = {}
# A child must not inherit held locks, threads or open connections.
os.register_at_fork(after_in_child=_rerankers.clear)
