"""The embedded server's life, seen from small processes that use it without Django."""

import os
import pwd
import stat
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.config.processes import postgres_of, processes_of
from tests.running import ROOT, Home, temporary_home

USER = """
import os, sys, psycopg
from config import embedded

server = embedded.server()
for line in sys.stdin:
    server.ensure_running()
    if line == "fork\\n":
        if os.fork() == 0:
            sys.exit()
        print(os.wait()[1], flush=True)
        continue
    with psycopg.connect(**server.connection_options()) as connection:
        cursor = connection.execute(line)
        answer = cursor.fetchone()[0] if cursor.description else "done"
    print(answer, flush=True)
"""
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="Concerns root only.")


@pytest.fixture
def home():
    with temporary_home() as home:
        yield home
        assert processes_of(home) == []


@contextmanager
def user_of(home, python=sys.executable, **options):
    """A process that answers one SQL statement at a time, and exits when the block ends."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [python, "-c", USER]
    with subprocess.Popen(
        command, env=home.env, cwd=ROOT, text=True, **pipes, **options
    ) as process:

        def ask(line):
            print(line, file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        yield ask


def test_the_server_is_private_and_durable_even_in_an_awkward_home(home):
    home.path.chmod(0o755)
    awkward = Home(home.path / ("Ann's data, " + "long " * 20 + "é"))
    with user_of(awkward) as ask:
        shown = [ask(f"SHOW {name}") for name in ("listen_addresses", "fsync", "jit")]
        assert shown == ["", "on", "off"]
        sockets = awkward.path / ask("SHOW unix_socket_directories").strip('"')
        assert stat.S_IMODE(sockets.stat().st_mode) == 0o700
    assert not sockets.exists()


def test_the_server_runs_until_its_last_user_leaves(home):
    with user_of(home) as last:
        with user_of(home) as first:
            started = first("SELECT pg_postmaster_start_time()")
            last("SELECT 1")
        assert last("fork") == "0"
        assert last("SELECT pg_postmaster_start_time()") == started != ""


def test_rows_survive_a_killed_server(home):
    with user_of(home) as ask:
        ask("CREATE TABLE kept AS SELECT 42 AS answer")
        postgres_of(home).kill()
        assert ask("SELECT answer FROM kept") == "42"


@as_root
def test_root_is_told_when_the_stand_in_cannot_reach_the_home(home):
    command = [sys.executable, "-c", USER]
    env = Home(home.path / "inside").env
    result = subprocess.run(command, env=env, cwd=ROOT, input=b"SELECT 1", capture_output=True)
    assert b"other users can't reach" in result.stderr
    assert stat.S_IMODE(home.path.stat().st_mode) == 0o700


@as_root
def test_an_ordinary_user_runs_the_packaged_programs(home):
    nobody = pwd.getpwnam("nobody")
    account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
    os.chown(home.path, nobody.pw_uid, nobody.pw_gid)
    home.env["PYTHONPATH"] = os.pathsep.join(p for p in sys.path if p.endswith("site-packages"))
    with user_of(home, python=_python_for(account, home.env), **account) as ask:
        assert ask("SELECT 1") == "1"
    assert not (home.path / "postgres" / "programs").exists()


def _python_for(account, env):
    for python in (sys.executable, "/usr/bin/python{}.{}".format(*sys.version_info)):
        probe = ["sh", "-c", '"$0" -c "import config.embedded"', python]
        if subprocess.run(probe, env=env, cwd=ROOT, capture_output=True, **account).returncode == 0:
            return python
    pytest.skip("No ordinary user can reach this interpreter and checkout.")
