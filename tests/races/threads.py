"""Runs calls on threads and connections of their own, in the order most likely to go wrong.

Nothing here depends on timing: a call is held at a chosen SQL statement until each of the others
is held too, is waiting for a lock in PostgreSQL, or has finished.
"""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from django.db import connection

# Counting a key's requests isn't part of the call's own work.
WRITE = re.compile(r"\s*(INSERT|UPDATE|DELETE)\b(?! INTO governance_keyuse)", re.IGNORECASE)
# Only so that a deadlock fails the test rather than hanging it.
PATIENCE = 60


class _Runner:
    def __init__(self, call, holds_at, release):
        self.call, self.holds_at, self.release = call, holds_at, release
        self.pid, self.held = None, False

    def __call__(self):
        try:
            connection.ensure_connection()
            self.pid = connection.connection.info.backend_pid
            with connection.execute_wrapper(self._execute):
                return self.call()
        finally:
            connection.close()

    def _execute(self, execute, sql, params, many, context):
        if not self.release.is_set() and self.holds_at(sql):
            self.held = True
            self.release.wait(PATIENCE)
        return execute(sql, params, many, context)

    def is_blocked(self):
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_blocking_pids(%s)", [self.pid or 0])
            return bool(cursor.fetchone()[0])


def at_once(*calls):
    """Every call reads all that it can before any of them writes. Returns their results."""
    return _run([(call, WRITE.match) for call in calls])[0]


def interleavings(prepare):
    """Yields the results of two calls, with the second run before each statement of the first.

    `prepare` gives a fresh pair of calls for each round.
    """
    for position in count():
        first, second = prepare()
        results, was_held = _run([(first, _statement(position)), (second, lambda sql: False)])
        if not was_held:
            assert position, "The first call ran no SQL."
            return
        yield results


def _statement(position):
    seen = count()
    return lambda sql: next(seen) == position


def _run(calls):
    release = threading.Event()
    runners = [_Runner(call, holds_at, release) for call, holds_at in calls]
    futures = []
    with ThreadPoolExecutor(len(runners)) as pool:
        try:
            for runner in runners:
                futures.append(pool.submit(runner))
                give_up = time.monotonic() + PATIENCE
                for tick in count(1):
                    # Asking the database on every tick would slow the call that is being watched.
                    if runner.held or futures[-1].done() or (tick % 8 == 0 and runner.is_blocked()):
                        break
                    assert time.monotonic() < give_up, "A call neither stopped nor finished."
                    time.sleep(0.002)
        finally:
            release.set()
        return [future.result(PATIENCE) for future in futures], runners[0].held
