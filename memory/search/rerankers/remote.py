"""Scores from the operator's /rerank endpoint."""

import logging
import math
from time import monotonic
from typing import Any

from memory.search.inference.availability import BackOff, ModelUnavailable
from memory.search.inference.endpoint import Endpoint, ErrorStatus
from memory.search.inference.quoting import without_quote
from memory.text.cleaning import clean

logger = logging.getLogger(__name__)

SCORE_SECONDS = 3.0
PREPARE_SECONDS = 60.0
# Characters of the query and of each text. Small models read 512 tokens: the usual lengths fit
# that in English, and the short ones in most scripts.
USUAL_LENGTHS = (400, 1400)
SHORT_LENGTHS = (100, 350)
# The most that Text Embeddings Inference takes by default.
TEI_BATCH = 32
REFUSALS = (400, 413, 422)
# Keeps the log-odds of 0 and 1 finite.
MARGIN = 1e-9


class RemoteReranker:
    def __init__(self, url: str, model: str, key: str) -> None:
        self._model = model
        self._endpoint = Endpoint("reranking endpoint", url, key)
        self._back_off = BackOff(first_seconds=15, max_seconds=120)
        self._is_tei = False

    def score(self, query: str, texts: list[str]) -> list[float]:
        self._back_off.check()
        try:
            scores = self._score_what_fits(query, texts, monotonic() + SCORE_SECONDS)
        except ModelUnavailable as error:
            logger.warning("Searching without reranking. %s", error)
            # A refusal may be about this search alone, and costs the next one little.
            if not (isinstance(error, ErrorStatus) and error.status in REFUSALS):
                self._back_off.failed(without_quote(str(error)))
            raise
        self._back_off.succeeded()
        return _log_odds(scores)

    def prepare(self) -> None:
        self._score("Ready?", ["Ready."], monotonic() + PREPARE_SECONDS)

    def _score_what_fits(self, query: str, texts: list[str], deadline: float) -> list[float]:
        usual, short = _cut(query, texts, *USUAL_LENGTHS), _cut(query, texts, *SHORT_LENGTHS)
        try:
            return self._score(*usual, deadline)
        except ErrorStatus as error:
            # llama.cpp answers 500 to a pair that is too long.
            if error.status not in (*REFUSALS, 500) or short == usual:
                raise
        return self._score(*short, deadline)

    def _score(self, query: str, texts: list[str], deadline: float) -> list[float]:
        is_tei = self._is_tei
        try:
            return self._ask(query, texts, deadline, is_tei)
        except ErrorStatus as error:
            # That is how Text Embeddings Inference answers a request in the other shape.
            if error.status != 422:
                raise
        scores = self._ask(query, texts, deadline, not is_tei)
        self._is_tei = not is_tei
        return scores

    def _ask(self, query: str, texts: list[str], deadline: float, is_tei: bool) -> list[float]:
        body: dict[str, Any]
        if not is_tei:
            body = {"query": query, "documents": texts, "top_n": len(texts)}
            if self._model:
                body["model"] = self._model
            return _scores(self._endpoint.post(body, [query, *texts], deadline), len(texts))
        scores: list[float] = []
        while batch := texts[len(scores) : len(scores) + TEI_BATCH]:
            body = {"query": query, "texts": batch, "truncate": True}
            scores += _scores(self._endpoint.post(body, [query, *batch], deadline), len(batch))
        return scores


def _cut(query: str, texts: list[str], query_length: int, length: int) -> tuple[str, list[str]]:
    def start(text: str, length: int) -> str:
        # Some servers refuse an empty text.
        return clean(text[:length]).strip() or "."

    return start(query, query_length), [start(text, length) for text in texts]


def _scores(answer: Any, count: int) -> list[float]:
    unusable = ModelUnavailable("The reranking endpoint didn't send a score for each text.")
    try:
        if isinstance(answer, list):
            found = {item["index"]: item["score"] for item in answer}
        else:
            found = {item["index"]: item["relevance_score"] for item in answer["results"]}
        scores = [float(found[index]) for index in range(count)]
    except (LookupError, TypeError, ValueError, OverflowError):
        raise unusable from None
    if not all(map(math.isfinite, scores)):
        raise unusable
    return scores


def _log_odds(scores: list[float]) -> list[float]:
    """Most servers send probabilities. Some send logits, as local models do."""
    if not all(0 <= score <= 1 for score in scores):
        return scores
    return [math.log((score + MARGIN) / (1 - score + MARGIN)) for score in scores]
