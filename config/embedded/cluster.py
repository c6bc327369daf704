"""The embedded server's files: where they are, how they are made, and how a server is launched."""

import hashlib
import os
import shutil
import stat
import subprocess
import tempfile
from functools import cached_property
from pathlib import Path

from config.embedded.programs import (
    MAJOR_VERSION,
    Account,
    copied_programs,
    packaged_programs,
    require_able_processor,
)
from config.errors import SetupError

NAME = "minutebook"  # Of both the role and the database.
PORT = "5432"  # Only names the socket file.
LONGEST_SOCKET_FOLDER = 85  # In bytes. A socket's whole path may have about 100.
LARGEST_LOG = 10 * 1024 * 1024
INITDB_OPTIONS = (
    f"--username={NAME}",
    "--auth=scram-sha-256",
    "--encoding=UTF8",
    "--locale=C",
    "--lc-ctype=C.UTF-8",
    "--locale-provider=builtin",
    "--builtin-locale=C.UTF-8",
)
SERVER_SETTINGS = {
    "listen_addresses": "",
    "port": PORT,
    # Enough for the most web processes that `up` will run.
    "max_connections": "400",
    "timezone": "UTC",
    # The default assumes spinning disks, and so passes over indexes that are faster here.
    "random_page_cost": "1.1",
    # Room for the passages and vectors of 100,000 messages. Only what is used is resident.
    "shared_buffers": "256MB",
    # Compiling a query takes longer than running any of ours.
    "jit": "off",
    # Failed statements and their details would put people's text in the log.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


class Cluster:
    def __init__(self, folder: Path, password: str) -> None:
        self.folder = folder
        self.password = password
        self.data = folder / "data"
        self.log = folder / "server.log"
        self.sockets = self._choose_socket_folder()
        # Only a database that is about to be thrown away may turn this off.
        self.durable = True

    @cached_property
    def account(self) -> Account:
        return Account.for_data(self.data)

    def launch(self, inherited_lock: int) -> subprocess.Popen[str]:
        """Start a server. The caller guarantees that none is running."""
        require_able_processor()
        programs = self._reachable_programs()
        if not self.data.exists():
            self._create(programs)
        self._require_same_version()
        # After a crash these may name a process id that has since been reused.
        (self.data / "postmaster.pid").unlink(missing_ok=True)
        (self.sockets / f".s.PGSQL.{PORT}.lock").unlink(missing_ok=True)
        settings = SERVER_SETTINGS | {
            "unix_socket_directories": '"{}"'.format(str(self.sockets).replace('"', '""')),
            "fsync": "on" if self.durable else "off",
        }
        if self.log.exists() and self.log.stat().st_size > LARGEST_LOG:
            self.log.replace(self.log.with_suffix(".log.old"))
        self.log.touch(mode=0o600)
        with self.log.open("a") as log:
            return self.account.spawn(
                *(programs / "postgres", "-D", self.data),
                *(f"--{name}={value}" for name, value in settings.items()),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[inherited_lock],
                # Ctrl-C in one terminal must not stop a server that others are using.
                start_new_session=True,
            )

    def server_pid(self) -> int | None:
        try:
            first_line = (self.data / "postmaster.pid").read_text().partition("\n")[0]
        except FileNotFoundError:
            return None
        return int(first_line) if first_line.isdigit() else None

    def claim_socket_folder(self) -> None:
        if not os.path.lexists(self.sockets):
            self.sockets.mkdir(mode=0o700)
        status = self.sockets.lstat()
        # It may be in /tmp, where anyone could have got there first.
        if not stat.S_ISDIR(status.st_mode) or status.st_uid not in (
            self.account.uid,
            os.geteuid(),
        ):
            raise SetupError(f"{self.sockets} belongs to another user. Remove it and try again.")
        if status.st_uid != self.account.uid:
            self.account.give(self.sockets)
        if stat.S_IMODE(status.st_mode) != 0o700:
            self.sockets.chmod(0o700)

    def remove_socket_folder(self) -> None:
        if self.sockets.exists():
            shutil.rmtree(self.sockets)

    def _choose_socket_folder(self) -> Path:
        inside = self.folder / "socket"
        path = os.fsencode(inside)
        # Clients read a comma as a separator between hosts.
        if len(path) <= LONGEST_SOCKET_FOLDER and b"," not in path:
            return inside
        # Not TMPDIR, on which two processes may disagree. The password makes it unguessable.
        digest = hashlib.sha256(path + self.password.encode()).hexdigest()
        return Path(f"/tmp/minutebook-{digest[:20]}")

    def _reachable_programs(self) -> Path:
        if not self.account.is_stand_in:
            return packaged_programs()
        home = self.folder.parent
        if home != Path.home() and self.account.can_enter(home.parent):
            # Passage only, and only through our own folders: what is in them stays private.
            for folder in (home, self.folder):
                folder.chmod(folder.stat().st_mode | stat.S_IXGRP | stat.S_IXOTH)
        if not self.account.can_enter(self.folder):
            raise SetupError(
                f"PostgreSQL can't run as root, and other users can't reach {home}. "
                "Set MINUTEBOOK_HOME to a folder whose parents they may enter, such as "
                "/var/lib/minutebook, or run Minutebook as an ordinary user."
            )
        return copied_programs(self.folder / "programs")

    def _create(self, programs: Path) -> None:
        # Built aside and then renamed, so an interruption never leaves half a database.
        with tempfile.TemporaryDirectory(prefix="draft-", dir=self.folder) as name:
            workspace = Path(name)
            draft, password = workspace / "data", workspace / "password"
            password.write_text(self.password)
            self.account.give(password)
            self.account.give(workspace)
            self._run(
                *(programs / "initdb", "-D", draft, f"--pwfile={password}", "--no-sync"),
                *INITDB_OPTIONS,
            )
            self._run(
                *(programs / "postgres", "--single", "-F", "-D", draft),
                *("-c", "exit_on_error=on", "postgres"),
                script=f"CREATE DATABASE {NAME}\n",
            )
            if self.durable:
                self._run(programs / "initdb", "-D", draft, "--sync-only")
            draft.rename(self.data)

    def _run(self, *command: str | Path, script: str = "") -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with self.account.spawn(*command, **pipes) as process:
            _, errors = process.communicate(script)
        if process.returncode != 0:
            raise SetupError(f"Can't create the embedded database in {self.folder}:\n{errors}")

    def _require_same_version(self) -> None:
        found = (self.data / "PG_VERSION").read_text().strip()
        if found != MAJOR_VERSION:
            raise SetupError(
                f"The database in {self.data} is from PostgreSQL {found}, "
                f"but this Minutebook has PostgreSQL {MAJOR_VERSION}."
            )
