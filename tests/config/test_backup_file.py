import pytest

from config import backups
from config.errors import SetupError


def test_an_empty_install_never_replaces_a_backup(db, tmp_path):
    """As when someone on a new machine types `backup` for `restore`."""
    path = tmp_path / "minutebook.zip"
    path.write_bytes(b"The only copy.")
    with pytest.raises(SetupError, match=r"holds nothing.*use `restore`"):
        backups.write(path)
    assert path.read_bytes() == b"The only copy."
