"""The connection pool of a web process."""

from typing import Any, Self

from django.db import connection
from psycopg import Connection

from config import embedded


class EmbeddedConnection(Connection):
    """The pool connects on its own threads, out of the backend's sight."""

    @classmethod
    def connect(cls, *args: Any, **kwargs: Any) -> Self:
        embedded.server().ensure_running()
        return super().connect(*args, **kwargs)


def use_pool(size: int) -> None:
    """Make this process's threads share at most `size` connections from now on."""
    # A pool would hide the reason for a failure behind a timeout, so connect directly once.
    connection.ensure_connection()
    connection.close()
    shared_settings = connection.settings_dict
    shared_settings.update(CONN_MAX_AGE=0, CONN_HEALTH_CHECKS=False)
    shared_settings["OPTIONS"]["pool"] = {
        "connection_class": EmbeddedConnection if shared_settings["EMBEDDED"] else Connection,
        "min_size": 2,
        "max_size": size,
        "timeout": 10,
        # Retries back off for this long, then start afresh: a long outage still ends promptly.
        "reconnect_timeout": 4,
    }
