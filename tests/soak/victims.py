"""Finds what to kill, among one server's descendants and its own home's PostgreSQL."""

from contextlib import suppress

import psutil

from tests.config.processes import child_of, postgres_of
from tests.running import wait_for

WORKERS = 2
# Each queue's workers with their spares, and its monitor and pusher.
MEMBERS = (WORKERS + 1 + 2) + (WORKERS + 2 + 2)


class Victims:
    """Each method gives a list of processes."""

    def __init__(self, server, model):
        self.server, self.model = server, model
        self.turn = 0

    def web(self):
        return [wait_for(lambda: child_of(self.server, "web"))]

    def database(self):
        return [postgres_of(self.server.home)]

    def database_backend(self):
        """PostgreSQL answers the death of any one by ending them all, and recovering."""
        return _children(postgres_of(self.server.home))[-1:]

    def qcluster(self):
        return [wait_for(lambda: child_of(self.server, "qcluster"))]

    def sentinel(self):
        """Of the quick queue and the slow one in turn."""
        self.turn += 1
        return [self._sentinels()[self.turn % 2]]

    def pusher(self):
        return self._newest_cluster()[-1:]

    def monitor(self):
        return self._newest_cluster()[-2:-1]

    def idle_workers(self):
        """All of them, as one holds the queue's lock."""
        workers = self._newest_cluster()[:-2]
        return wait_for(lambda: [worker for worker in workers if not self._is_asking(worker)])

    def workers(self):
        """Of both queues, with their monitors and pushers."""
        self._newest_cluster()
        return [member for one in self._sentinels() for member in _children(one)]

    def busy_worker(self):
        def asking():
            members = [member for one in self._sentinels() for member in _children(one)]
            return list(filter(self._is_asking, members))[:1]

        return wait_for(asking)

    def _sentinels(self):
        def both():
            # A database that the `qcluster` has restarted is its child too.
            found = [one for one in _children(*self.qcluster()) if one.name() != "postgres"]
            return len(found) == 2 and found

        return wait_for(both)

    def _newest_cluster(self):
        """A new cluster starts its workers, then its monitor, then its pusher."""

        def once_whole():
            older, newer = map(_children, self._sentinels())
            return len(older) + len(newer) == MEMBERS and newer

        return wait_for(once_whole)

    def _is_asking(self, process):
        with suppress(psutil.Error):
            ports = {connection.laddr.port for connection in process.net_connections("tcp")}
            return bool(ports & self.model.callers)
        return False


def _children(process):
    """The living ones, oldest first."""
    with suppress(psutil.Error):
        living = [child for child in process.children() if child.status() != psutil.STATUS_ZOMBIE]
        return sorted(living, key=lambda child: (child.create_time(), child.pid))
    return []
