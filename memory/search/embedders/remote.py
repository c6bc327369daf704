"""Embeddings from the operator's OpenAI-compatible endpoint."""

import logging
import math
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any
from urllib.parse import urlencode

from memory.search.embedders.meaning import Meaning
from memory.search.inference import addresses
from memory.search.inference.availability import BackOff, ModelUnavailable
from memory.search.inference.endpoint import Endpoint, ErrorStatus, TooSlow
from memory.search.inference.quoting import without_quote
from memory.text.cleaning import clean

logger = logging.getLogger(__name__)

QUERY_SECONDS = 2.0
BATCH_SECONDS = 60.0
MAX_BATCH = 64
MAX_CHARACTERS = 8000
# An endpoint that refuses a text this short has some other complaint.
MIN_CHARACTERS = 64
# An endpoint that refuses this refuses everything.
PROBE = "Hello."
# Filters answer 403 to some texts, and local servers 500 to those that they can't process.
# An error inside a 200 may be either.
REFUSALS = (200, 400, 403, 413, 422, 500)

# Gives the time by which the next request must be over.
Deadline = Callable[[], float]


class _Refused(ModelUnavailable):
    """The endpoint may take another request."""


class RemoteEmbedder:
    def __init__(self, model: str, base_url: str, api_key: str) -> None:
        self._model = model
        self._is_set_up = bool(base_url or api_key.strip())
        query = urlencode(addresses.query_of(base_url))
        url = f"{addresses.base_of(base_url)}/embeddings?{query}".removesuffix("?")
        self._endpoint = Endpoint("embedding endpoint", url, api_key)
        self._back_off = BackOff(first_seconds=15, max_seconds=120)
        # Some servers need `encoding_format`, and some refuse it.
        self._names_format = True
        self._batch_size = MAX_BATCH

    def read_passages(self, texts: list[str]) -> list[Meaning | None]:
        return [Meaning(vector) if vector else None for vector in self._embed_passages(texts)]

    def read_query(self, text: str) -> Meaning:
        return Meaning(self._embed_query(text))

    def _embed_passages(self, texts: list[str]) -> list[list[float] | None]:
        def deadline() -> float:
            return monotonic() + BATCH_SECONDS

        vectors: list[list[float] | None] = []
        while batch := texts[len(vectors) : len(vectors) + self._batch_size]:
            try:
                if len(batch) == 1:
                    vectors.append(self._embed_one(batch[0], deadline))
                else:
                    vectors += self._request(batch, deadline, self._names_format)
            except _Refused:
                self._probe(deadline)
                self._batch_size = len(batch) // 2
            except TooSlow:
                # Or a slow server would be sent the same batch for ever.
                self._batch_size = max(1, len(batch) // 4)
                raise
            else:
                self._batch_size = min(self._batch_size + 1, MAX_BATCH)
        return vectors

    def _embed_query(self, text: str) -> list[float]:
        self._back_off.check()
        end = monotonic() + QUERY_SECONDS
        try:
            vector = self._embed_one(text, lambda: end)
        except ModelUnavailable as error:
            logger.warning("Searching by keyword only for a while. %s", error)
            self._back_off.failed(without_quote(str(error)))
            raise
        self._back_off.succeeded()
        if vector is None:
            # The endpoint works, so one odd query doesn't cost everyone else their vectors.
            raise ModelUnavailable("The embedding endpoint refused this text.")
        return vector

    def warm_up(self) -> None:
        self._endpoint.start()

    def _embed_one(self, text: str, deadline: Deadline) -> list[float] | None:
        """The vector of as much of the text's start as the endpoint takes, if it takes any."""
        text = text[:MAX_CHARACTERS]
        with suppress(_Refused):
            return self._request([text], deadline, self._names_format)[0]
        self._probe(deadline)
        # The whole text again first: the refusal may have been a passing fault.
        while True:
            with suppress(_Refused):
                return self._request([text], deadline, self._names_format)[0]
            if len(text) <= MIN_CHARACTERS:
                break
            text = text[: len(text) // 2]
        # A text gets the blame only if the endpoint worked both before and after.
        self._probe(deadline)
        logger.warning("The embedding endpoint refuses one text, however short it is cut.")
        return None

    def _probe(self, deadline: Deadline) -> None:
        """Find a form of request that the endpoint takes, or fail."""
        for names_format in (self._names_format, not self._names_format):
            try:
                self._request([PROBE], deadline, names_format)
            except _Refused as error:
                reason = str(error)
            else:
                self._names_format = names_format
                return
        raise ModelUnavailable(reason)

    def _request(
        self, texts: list[str], deadline: Deadline, names_format: bool
    ) -> list[list[float]]:
        if not self._is_set_up:
            raise ModelUnavailable("Embeddings need OPENAI_API_KEY or OPENAI_BASE_URL.")
        # OpenAI refuses an empty text.
        inputs = [clean(text[:MAX_CHARACTERS]).strip() or "." for text in texts]
        body = {
            "model": self._model,
            "input": inputs,
            **({"encoding_format": "float"} if names_format else {}),
        }
        try:
            return _unit_vectors(self._endpoint.post(body, inputs, deadline()), len(texts))
        except ErrorStatus as error:
            if error.status in REFUSALS:
                raise _Refused(str(error)) from error
            raise


def _unit_vectors(answer: Any, count: int) -> list[list[float]]:
    # A refusal, because some servers answer so to one text or to any batch.
    unusable = _Refused("The embedding endpoint didn't send a vector for each text.")
    try:
        items = sorted(answer["data"], key=lambda item: item.get("index") or 0)
        vectors = [item["embedding"] for item in items]
        lengths = [math.hypot(*vector) for vector in vectors]
    except (LookupError, TypeError, AttributeError, OverflowError) as error:
        raise unusable from error
    if len(vectors) != count or len(set(map(len, vectors))) != 1:
        raise unusable
    if not all(0 < length < math.inf for length in lengths):
        raise unusable
    return [[x / length for x in vector] for vector, length in zip(vectors, lengths, strict=True)]
