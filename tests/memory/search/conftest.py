import pytest

from memory.search import embedders, sketches


@pytest.fixture
def embedder(settings, model, monkeypatch):
    """Bag-of-words vectors from the scripted server."""
    monkeypatch.setattr(embedders, "_embedders", {})
    # Every test's company has the same id, so a sketch would outlive its rows.
    monkeypatch.setattr(sketches, "_sketches", type(sketches._sketches)())
    settings.MINUTEBOOK_EMBEDDINGS = "openai:small"
    return model
