import pytest

from ingestion.readers.sources import child, formats


@pytest.fixture(scope="module")
def in_process():
    """The same parsers, without the half second that a child takes to start."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(child, "parse", formats.parse)
        yield
