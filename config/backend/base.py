"""Django's PostgreSQL backend, taught to start the embedded server and to outlive a restart."""

import select
from collections.abc import Iterable
from typing import Any

from django.db.backends.postgresql import base, client
from psycopg import Connection

from config import embedded
from config.embedded.programs import packaged_programs
from governance.lib import locks


class DatabaseClient(client.DatabaseClient):
    # The machine may have no psql of its own, or one too old for the server.
    executable_name = str(packaged_programs() / "psql")

    def runshell(self, parameters: Iterable[str]) -> None:
        self.connection.ensure_connection()
        super().runshell(parameters)


class DatabaseWrapper(base.DatabaseWrapper):
    client_class = DatabaseClient

    def get_new_connection(self, conn_params: dict[str, Any]) -> Connection:
        if not self.pool:
            if self.settings_dict["EMBEDDED"]:
                embedded.server().ensure_running()
            return super().get_new_connection(conn_params)
        # After a database restart, every connection in the pool is dead.
        for _ in range(self.pool.max_size):
            connection = super().get_new_connection(conn_params)
            if not _hung_up(connection):
                return connection
            connection.close()
            self.pool.putconn(connection)
        return super().get_new_connection(conn_params)

    def _configure_connection(self, connection: Connection) -> bool:
        """Bound a web process's waits for rows, also where it has taken none of our own locks.

        Behind a pooler, which gives a process id of its own, the setting would reach other clients.
        """
        if self.pool:
            connection.execute(
                "SELECT set_config('lock_timeout', %s, false) WHERE pg_backend_pid() = %s",
                [locks.timeout_setting(), connection.info.backend_pid],
            )
        return bool(super()._configure_connection(connection))  # type: ignore[misc]


def _hung_up(connection: Connection) -> bool:
    """An idle connection has nothing to read but a goodbye, so this needs no round trip."""
    poller = select.poll()
    poller.register(connection.fileno(), select.POLLIN)
    return bool(poller.poll(0))
