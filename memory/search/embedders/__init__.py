"""Turning text into unit vectors, with the model that MINUTEBOOK_EMBEDDINGS names."""

import logging
import os
from dataclasses import dataclass

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from memory.search.embedders.local import BUILT_IN, LocalEmbedder
from memory.search.embedders.meaning import Meaning
from memory.search.embedders.remote import RemoteEmbedder
from memory.search.inference.availability import EmbedderUnavailable, ModelUnavailable, raising
from memory.search.inference.files import HubModel, ModelFiles, in_folder

__all__ = [
    "EmbedderUnavailable",
    "embed_passages",
    "embed_query",
    "embed_with_default",
    "gives_token_signs",
    "model_name",
    "read_passages",
    "read_query",
    "warm_up",
]

logger = logging.getLogger(__name__)

UNREADABLE_FOLDER = "folder:unreadable"


@dataclass(frozen=True)
class _Choice:
    name: str
    # None for an endpoint.
    source: HubModel | ModelFiles | None = None


def model_name() -> str | None:
    """The name that vectors are stored under, or None when embeddings are off."""
    try:
        choice = _choice()
    except ModelUnavailable:
        # Saves ask for the name, and must outlive a missing folder. Embedding gives the cause.
        return UNREADABLE_FOLDER
    return choice.name if choice else None


def read_passages(texts: list[str]) -> list[Meaning | None]:
    """Return each text's meaning, in order, or None for one that a working model won't take.

    For workers: it may wait for a download.
    """
    with raising(EmbedderUnavailable):
        return _embedder().read_passages(texts) if texts else []


def read_query(text: str) -> Meaning:
    """For web requests: raises EmbedderUnavailable rather than wait for a download."""
    with raising(EmbedderUnavailable):
        return _embedder().read_query(text)


def embed_passages(texts: list[str]) -> list[list[float] | None]:
    return [meaning.vector if meaning else None for meaning in read_passages(texts)]


def embed_query(text: str) -> list[float]:
    return read_query(text).vector


def gives_token_signs() -> bool:
    """Say whether the embedder runs here, so that it has each token's vector."""
    return model_name() is not None and not settings.MINUTEBOOK_EMBEDDINGS.startswith("openai:")


def embed_with_default(texts: list[str]) -> list[list[float] | None]:
    """Return vectors as `embed_passages` does, from the default model whatever the setting is."""
    key = ("local", BUILT_IN["local"].repository)
    embedder = _embedders.get(key) or _embedders.setdefault(key, LocalEmbedder(BUILT_IN["local"]))
    with raising(EmbedderUnavailable):
        return [one.vector if one else None for one in embedder.read_passages(texts)]


def warm_up() -> None:
    """Get the model ready in the background."""
    try:
        if _choice():
            _embedder().warm_up()
    except ModelUnavailable as error:
        logger.warning("Searching by keyword only. %s", error)


def _choice() -> _Choice | None:
    setting: str = settings.MINUTEBOOK_EMBEDDINGS
    if setting == "off":
        return None
    if model := BUILT_IN.get(setting):
        return _Choice(model.repository, model)
    kind, _, rest = setting.partition(":")
    if kind == "openai" and rest.strip():
        return _Choice(setting)
    if kind == "folder" and rest.strip():
        files = in_folder(rest.strip(), "MINUTEBOOK_EMBEDDINGS")
        return _Choice(f"folder:{files.digest[:16]}", files)
    raise ImproperlyConfigured(
        'MINUTEBOOK_EMBEDDINGS must be "local", "multilingual", "off", "folder:PATH" or '
        f'"openai:MODEL", not "{setting}".'
    )


def _embedder() -> LocalEmbedder | RemoteEmbedder:
    choice = _choice()
    if choice is None:
        raise EmbedderUnavailable("Embeddings are turned off.")
    endpoint = () if choice.source else (settings.OPENAI_BASE_URL, settings.OPENAI_API_KEY)
    key = (settings.MINUTEBOOK_EMBEDDINGS, choice.name, *endpoint)
    if embedder := _embedders.get(key):
        return embedder
    # Of two threads that get here at once, both use the first one's, so a model loads only once.
    embedder = _embedders.setdefault(key, _build(choice, *endpoint))
    # A folder's new model takes the place of its old one.
    for stale in [other for other in list(_embedders) if other[0] == key[0] and other != key]:
        old = _embedders.pop(stale, None)
        if isinstance(old, LocalEmbedder) and old.is_warm:
            embedder.warm_up()
    return embedder


def _build(choice: _Choice, *endpoint: str) -> LocalEmbedder | RemoteEmbedder:
    if choice.source:
        return LocalEmbedder(choice.source)
    return RemoteEmbedder(choice.name.removeprefix("openai:").strip(), *endpoint)


_embedders: dict[tuple[str, ...], LocalEmbedder | RemoteEmbedder] = {}
# A child must not inherit held locks or open connections.
os.register_at_fork(after_in_child=_embedders.clear)
