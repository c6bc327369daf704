"""PostgreSQL, PgBouncer and nginx, run from a folder of their own with the examples in deploy/."""

import os
import shutil
import signal
import socket
import ssl
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg
import pytest

from config.embedded.programs import Account
from tests.running import ROOT, free_port, wait_for

PASSWORD = "pass-for-tests"
SEARCHED = f"{os.environ['PATH']}:/usr/sbin"


def program(name):
    return shutil.which(name, path=SEARCHED) or pytest.skip(f"{name} isn't on the PATH.")


def postgres_programs():
    """The folder of a PostgreSQL that has pgvector: the one on the PATH, or Debian's."""
    on_path = [Path(found).resolve().parent] if (found := shutil.which("postgres")) else []
    for folder in [*on_path, *Path("/usr/lib/postgresql").glob("*/bin")]:
        shared = subprocess.check_output([folder / "pg_config", "--sharedir"], text=True).strip()
        if Path(shared, "extension/vector.control").exists():
            return folder
    pytest.skip("There is no PostgreSQL with pgvector on the PATH.")


def example(name, changes):
    text = (ROOT / "deploy" / name).read_text()
    for old, new in changes.items():
        assert old in text, old
        text = text.replace(old, str(new))
    return text


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Servers(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.programs = postgres_programs()
        self.pgbouncer, self.nginx, self.openssl = map(program, ("pgbouncer", "nginx", "openssl"))
        self.folder = folder
        # Entered first, so that the database stops last even if it has been restarted.
        self.database = self.enter_context(ExitStack())
        self.account = Account.for_data(folder)
        self.account.give(folder)
        self.database_port, self.pooler_port = free_port(), free_port()
        self.database_url = (
            f"postgresql://minutebook:{PASSWORD}@127.0.0.1:{self.pooler_port}/minutebook"
        )

    def create_database(self):
        """As docs/scaling.md has it: Minutebook's role owns its database, and no more."""
        password = self._write("password", PASSWORD)
        options = ("--auth=scram-sha-256", "--locale=C.UTF-8", "--no-sync", f"--pwfile={password}")
        self._run(self.programs / "initdb", "-D", self.folder / "data", "-U", "postgres", *options)
        self.start_database()
        with self.connect("postgres", "postgres") as db:
            db.execute(f"CREATE ROLE minutebook LOGIN PASSWORD '{PASSWORD}'")
            db.execute(
                "CREATE DATABASE minutebook OWNER minutebook TEMPLATE template0 "
                "ENCODING 'UTF8' LOCALE 'C.UTF-8'"
            )
            db.execute("ALTER ROLE minutebook SET jit = off")
            db.execute("ALTER ROLE minutebook SET random_page_cost = 1.1")

    def start_database(self):
        server = self.account.spawn(
            *(self.programs / "postgres", "-D", self.folder / "data", "-k", ""),
            *("-h", "127.0.0.1", "-p", str(self.database_port), "-c", "timezone=Asia/Tokyo"),
        )
        self.database.enter_context(ending(server, signal.SIGINT))
        address = f"host=127.0.0.1 port={self.database_port}".encode()
        wait_for(lambda: psycopg.pq.PGconn.ping(address) == psycopg.pq.Ping.OK)

    def connect(self, user="minutebook", name="minutebook"):
        url = f"postgresql://{user}:{PASSWORD}@127.0.0.1:{self.database_port}/{name}"
        return psycopg.connect(url, autocommit=True)

    def start_pooler(self):
        changes = {
            "port=5432": f"port={self.database_port}",
            "port = 6432": f"port = {self.pooler_port}",
            "/etc/pgbouncer/userlist.txt": self._write("users", f'"minutebook" "{PASSWORD}"\n'),
        }
        self._serve(self.pgbouncer, self._write("pgbouncer.ini", example("pgbouncer.ini", changes)))
        wait_for(lambda: listens(self.pooler_port))

    def start_proxy(self, port, web_ports):
        """Gives what a client needs to trust its certificate."""
        folder = self.folder
        self._run(
            *(self.openssl, "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1"),
            *("-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1"),
            *("-keyout", folder / "key.pem", "-out", folder / "fullchain.pem"),
        )
        self.plain_port = free_port()
        changes = {
            ":8001 ": f":{web_ports[0]} ",
            ":8002 ": f":{web_ports[1]} ",
            "listen 443": f"listen 127.0.0.1:{port}",
            "listen 80": f"listen 127.0.0.1:{self.plain_port}",
            "/etc/ssl/minutebook": folder,
        }
        site = self._write("site.conf", example("nginx.conf", changes))
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        temporary = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
        main = f"daemon off; pid {folder}/pid; events {{}} http {{ {temporary} include {site}; }}"
        self._serve(self.nginx, "-e", "stderr", "-p", folder, "-c", self._write("main.conf", main))
        wait_for(lambda: listens(port))
        return ssl.create_default_context(cafile=folder / "fullchain.pem")

    def _write(self, name, text):
        (path := self.folder / name).write_text(text)
        self.account.give(path)
        return path

    def _run(self, *command):
        assert self.account.spawn(*command).wait() == 0

    def _serve(self, *command):
        self.enter_context(ending(self.account.spawn(*command)))


@contextmanager
def ending(process, stop=signal.SIGTERM):
    try:
        yield process
    finally:
        process.send_signal(stop)
        try:
            process.wait(60)
        finally:
            process.kill()
