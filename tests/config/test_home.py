import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from config import home
from config.errors import SetupError


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MINUTEBOOK_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def test_racing_callers_get_the_same_secret():
    with ThreadPoolExecutor(16) as pool:
        assert len(set(pool.map(home.secret, ["signing"] * 16))) == 1


def test_secrets_differ_and_are_private(folder):
    assert home.secret("signing") != home.secret("encryption")
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in folder.rglob("*")}
    assert modes == {"secrets": 0o700, "signing": 0o600, "encryption": 0o600}


def test_an_emptied_secret_is_refused(folder):
    home.secret("signing")
    (folder / "secrets" / "signing").write_text("")
    with pytest.raises(SetupError, match="is empty"):
        home.secret("signing")
