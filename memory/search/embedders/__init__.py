"""Turning text into unit vectors, with the model that MINUTEBOOK_EMBEDDINGS names."""

import os

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from memory.search.embedders.availability import EmbedderUnavailable
from memory.search.embedders.local import REPOSITORY, LocalEmbedder
from memory.search.embedders.remote import RemoteEmbedder

__all__ = ["EmbedderUnavailable", "embed_passages", "embed_query", "model_name", "warm_up"]

_REMOTE_PREFIX = "openai:"


def model_name() -> str | None:
    """The name that vectors are stored under, or None when embeddings are off."""
    choice: str = settings.MINUTEBOOK_EMBEDDINGS
    if choice == "off":
        return None
    if choice == "local":
        return REPOSITORY
    if choice.startswith(_REMOTE_PREFIX) and choice.removeprefix(_REMOTE_PREFIX).strip():
        return choice
    raise ImproperlyConfigured(
        f'MINUTEBOOK_EMBEDDINGS must be "local", "off" or "openai:MODEL", not "{choice}".'
    )


def embed_passages(texts: list[str]) -> list[list[float]]:
    """One vector for each text, in order. For workers: it may wait for a download."""
    return _embedder().embed_passages(texts) if texts else []


def embed_query(text: str) -> list[float]:
    """For web requests: raises EmbedderUnavailable rather than wait for a download."""
    return _embedder().embed_query(text)


def warm_up() -> None:
    """Get the model ready in the background."""
    if model_name():
        _embedder().warm_up()


def _embedder() -> LocalEmbedder | RemoteEmbedder:
    name = model_name()
    if name is None:
        raise EmbedderUnavailable("Embeddings are turned off.")
    wanted = (name, settings.OPENAI_BASE_URL, settings.OPENAI_API_KEY)
    if name == REPOSITORY:
        wanted = (name, "", "")
    # Of two threads that get here at once, both use the first one's, so a model loads only once.
    return _embedders.get(wanted) or _embedders.setdefault(wanted, _build(*wanted))


def _build(name: str, base_url: str, api_key: str) -> LocalEmbedder | RemoteEmbedder:
    if name == REPOSITORY:
        return LocalEmbedder()
    return RemoteEmbedder(name.removeprefix(_REMOTE_PREFIX).strip(), base_url, api_key)


_embedders: dict[tuple[str, str, str], LocalEmbedder | RemoteEmbedder] = {}
# A child must not inherit held locks or open connections.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_embedders.clear)
