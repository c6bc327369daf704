import tempfile
from pathlib import Path

import pytest

from tests.installs.installed import UV, uv
from tests.running import ROOT


@pytest.fixture(scope="session")
def wheels(tmp_path_factory):
    if not UV:
        pytest.skip("uv isn't installed.")
    folder = tmp_path_factory.mktemp("wheels")
    # By way of the source archive, so that both are tried.
    uv("build", "--out-dir", folder, ROOT)
    uv("build", "--out-dir", folder, ROOT / "client")
    return {path.name.partition("-")[0]: path for path in folder.glob("*.whl")}


@pytest.fixture
def folder():
    # Not under pytest's tmp_path, which other users can't enter.
    with tempfile.TemporaryDirectory(prefix="minutebook-install-") as name:
        yield Path(name)
