"""Embeddings from the operator's OpenAI-compatible endpoint."""

import json
import logging
import math
import re
import threading
from functools import cached_property
from time import monotonic
from typing import TYPE_CHECKING

from memory.search.embedders.availability import BackOff, EmbedderUnavailable
from memory.text.cleaning import clean

if TYPE_CHECKING:
    import openai

logger = logging.getLogger(__name__)

OPENAI_URL = "https://api.openai.com/v1"
QUERY_SECONDS = 2.0
BATCH_SECONDS = 60.0
MAX_BATCH = 64
MAX_CHARACTERS = 8000
# An endpoint that refuses a text this short has some other complaint.
MIN_CHARACTERS = 64

_ABOUT_SIZE = re.compile(r"too (?:large|long|many)|context (?:length|size)|batch size")


class _Refused(EmbedderUnavailable):
    """The endpoint may take a smaller request."""


class RemoteEmbedder:
    def __init__(self, model: str, base_url: str, api_key: str) -> None:
        self._model = model
        self._base_url = base_url
        self._api_key = api_key.strip()
        self._back_off = BackOff(first_seconds=15, max_seconds=120)

    def embed_passages(self, texts: list[str]) -> list[list[float]]:
        vectors: list[list[float]] = []
        size = MAX_BATCH
        while batch := texts[len(vectors) : len(vectors) + size]:
            if len(batch) == 1:
                vectors.append(self._embed_one(batch[0], BATCH_SECONDS))
                size = 2  # The trouble may have been this text alone.
                continue
            try:
                vectors += self._request(batch, BATCH_SECONDS)
            except _Refused:
                size = len(batch) // 2
            else:
                size = min(size + 1, MAX_BATCH)
        return vectors

    def embed_query(self, text: str) -> list[float]:
        self._back_off.check()
        try:
            vector = self._embed_one(text, QUERY_SECONDS)
        except EmbedderUnavailable as error:
            logger.warning("Searching by keyword only for a while. %s", error)
            self._back_off.failed(str(error))
            raise
        self._back_off.succeeded()
        return vector

    def warm_up(self) -> None:
        threading.Thread(target=lambda: self._client, name="embedder-warm-up", daemon=True).start()

    @cached_property
    def _client(self) -> "openai.OpenAI":
        import openai

        # The client wants a key even for a server that doesn't.
        return openai.OpenAI(
            base_url=self._base_url or OPENAI_URL, api_key=self._api_key or "none", max_retries=0
        )

    def _embed_one(self, text: str, seconds: float) -> list[float]:
        """The vector of the text, or of as much of its start as the endpoint takes."""
        text = text[:MAX_CHARACTERS]
        while True:
            started = monotonic()
            try:
                return self._request([text], seconds)[0]
            except _Refused:
                seconds -= monotonic() - started
                if len(text) <= MIN_CHARACTERS or seconds <= 0:
                    raise
                text = text[: len(text) // 2]

    def _request(self, texts: list[str], seconds: float) -> list[list[float]]:
        if not self._base_url and not self._api_key:
            raise EmbedderUnavailable("Embeddings need OPENAI_API_KEY or OPENAI_BASE_URL.")
        import httpx2
        import openai

        try:
            response = self._client.embeddings.with_raw_response.create(
                model=self._model,
                # OpenAI refuses an empty text.
                input=[clean(text[:MAX_CHARACTERS]).strip() or "." for text in texts],
                encoding_format="float",
                timeout=seconds,
            )
        except openai.APIStatusError as error:
            status = error.status_code
            # Local servers answer 500 to an input that is too large.
            refused = status in (400, 413, 422) or (
                status == 500 and _ABOUT_SIZE.search(str(error.body).lower())
            )
            failure = _Refused if refused else EmbedderUnavailable
            # Not chained: the server's words may quote the key or the text.
            raise failure(f"The embedding endpoint answered HTTP {status}.") from None
        except openai.APITimeoutError as error:
            raise EmbedderUnavailable("The embedding endpoint took too long.") from error
        except (openai.APIConnectionError, httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise EmbedderUnavailable("The embedding endpoint couldn't be reached.") from error
        return _unit_vectors(response.http_response.content, len(texts))


def _unit_vectors(body: bytes, count: int) -> list[list[float]]:
    unusable = EmbedderUnavailable("The embedding endpoint didn't send a vector for each text.")
    try:
        items = sorted(json.loads(body)["data"], key=lambda item: item.get("index") or 0)
        vectors = [item["embedding"] for item in items]
        lengths = [math.hypot(*vector) for vector in vectors]
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise unusable from error
    if len(vectors) != count or len(set(map(len, vectors))) != 1:
        raise unusable
    if not all(0 < length < math.inf for length in lengths):
        raise unusable
    return [[x / length for x in vector] for vector, length in zip(vectors, lengths, strict=True)]
