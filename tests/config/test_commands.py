"""Commands run on their own, with no `up`."""

import socket
import subprocess

import pytest

from tests.config.processes import processes_of
from tests.running import free_port, temporary_home


@pytest.fixture
def home():
    with temporary_home() as home:
        yield home
        assert processes_of(home) == []


def failure_of(home, *arguments, **env):
    result = home.manage(*arguments, check=False, env=env)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    return result.stderr


def test_check_and_help_leave_the_database_alone(home):
    home.manage("check")
    home.manage("up", "--help")
    assert not (home.path / "postgres").exists()


def test_two_commands_can_migrate_a_new_home_at_once(home):
    script = "from config.migrate import migrate_if_needed; migrate_if_needed()"
    both = [home.start("shell", "-v0", "-c", script, stdout=subprocess.PIPE) for _ in range(2)]
    assert [(process.communicate()[0], process.returncode) for process in both] == [("", 0)] * 2
    query = "SELECT count(*) > 0 AND count(*) = count(DISTINCT (app, name)) FROM django_migrations"
    assert home.manage("dbshell", "--", "-XAtc", query).stdout == "t\n"


def test_a_taken_port_is_explained(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} on 127.0.0.1 is already" in failure_of(home, "up", f"--port={port}")


def test_an_unreachable_database_is_explained(home):
    url = f"postgresql://ann:hunter2@127.0.0.1:{free_port()}/books"
    message = failure_of(home, "web", "--port=0", DATABASE_URL=url)
    assert "DATABASE_URL" in message
    assert "hunter2" not in message


def test_an_unwritable_home_is_explained(home):
    (home.path / "file").touch()
    message = failure_of(home, "migrate", MINUTEBOOK_HOME=str(home.path / "file" / "home"))
    assert "Set MINUTEBOOK_HOME" in message
