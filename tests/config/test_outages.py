"""What `make soak` shows with real processes, in brief."""

from types import SimpleNamespace

from config import database, embedded, home
from config.errors import SetupError


def test_a_database_that_cannot_start_is_logged_and_tried_again_later(monkeypatch, caplog):
    def fail():
        raise SetupError("It stopped while starting.")

    monkeypatch.setattr(embedded, "server", lambda: SimpleNamespace(ensure_running=fail))
    monkeypatch.setattr(database, "_next_try", 0.0)
    monkeypatch.setattr(database, "time", SimpleNamespace(monotonic=lambda: now))
    for now in (100, 101, 106):  # noqa: B007
        database.keep_running()

    assert caplog.messages == ["It stopped while starting. Trying again in 5 seconds."] * 2


def test_a_full_disk_is_named_in_place_of_the_log(monkeypatch):
    monkeypatch.setattr(home.shutil, "disk_usage", lambda path: SimpleNamespace(free=3 << 20))

    assert "is full, with 3 MB left" in str(embedded.server()._failure("stopped while starting"))
