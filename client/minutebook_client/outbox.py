"""Messages that wait to be stored, and the worker that sends them in the background."""

import asyncio
import atexit
import threading
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from minutebook_client import inputs
from minutebook_client.errors import MinutebookError, Unavailable, warn
from minutebook_client.transport import Transport, finish

if TYPE_CHECKING:
    from minutebook_client.session import AsyncSession

_Store = Callable[[list[inputs.NewMessage]], Awaitable[None]]

_FIRST_PAUSE, _LONGEST_PAUSE = 1, 60
_unfinished: set["Outbox"] = set()


class _Queue:
    """One session's messages, oldest first. One sender at a time takes from it."""

    def __init__(self, session: "AsyncSession", store: _Store) -> None:
        self.session = session
        self.store = store
        self.messages: list[inputs.NewMessage] = []
        self.emptied = threading.Event()
        self.afterwards: Callable[[], Awaitable[None]] | None = None
        self.sending = threading.Lock()
        self.sending_in = WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock]()


class Outbox:
    """Kept by the client, so that every handle on a session waits for the same messages.

    The worker is a thread for a blocking client and a task for an async one, and lives only while
    there is something to send. Every message has an `external_id`, so a repeat does no harm.
    """

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._queues: list[_Queue] = []
        self._lock = threading.Lock()
        self._worker: threading.Thread | asyncio.Task[None] | None = None

    def add(
        self, session: "AsyncSession", messages: list[inputs.NewMessage], store: _Store
    ) -> None:
        if not messages:
            return
        with self._lock:
            queue = next(iter(self._of(session)), None)
            if queue is None:
                self._queues.append(queue := _Queue(session, store))
            queue.messages += messages
            _unfinished.add(self)
            self._start()

    def waiting(self, session: "AsyncSession | None" = None) -> list[inputs.NewMessage]:
        with self._lock:
            return [message for queue in self._of(session) for message in queue.messages]

    def defers(
        self, session: "AsyncSession", action: Callable[[], Awaitable[None]], *, after: float
    ) -> bool:
        """Wait so long for the session's messages, and if some are left, take over the action."""
        with self._lock:
            queue = next(iter(self._of(session)), None)
        if queue is None or queue.emptied.wait(after):
            return False
        with self._lock:
            queue.afterwards = action
            return not queue.emptied.is_set()

    async def flush(self, session: "AsyncSession | None" = None) -> None:
        """Send what waits, for one session or all. If this raises `Unavailable`, it still waits."""
        with self._lock:
            queues = self._of(session)
        for queue in queues:
            if self._transport.blocks:
                with queue.sending:
                    await self._empty(queue)
            else:
                async with queue.sending_in.setdefault(asyncio.get_running_loop(), asyncio.Lock()):
                    await self._empty(queue)

    async def close(self) -> None:
        """Try once more, and warn of what is lost."""
        try:
            await self.flush()
        except Unavailable as error:
            self._give_up(str(error))
        if isinstance(self._worker, asyncio.Task) and self._is_working():
            self._worker.cancel()
            self._worker = None

    def close_at_exit(self) -> None:
        if not self._queues:
            return
        if self._transport.make_blocking():
            finish(self.close())
        else:
            self._give_up("The client wasn't closed before its event loop.")

    def _of(self, session: "AsyncSession | None") -> list[_Queue]:
        return [one for one in self._queues if not session or one.session.names & session.names]

    def _is_working(self) -> bool:
        if isinstance(self._worker, asyncio.Task):
            return not self._worker.done() and self._worker.get_loop().is_running()
        return self._worker is not None and self._worker.is_alive()

    def _start(self) -> None:
        if self._is_working():
            return
        if self._transport.blocks:
            self._worker = threading.Thread(
                target=lambda: finish(self._work()), name="minutebook-outbox", daemon=True
            )
            self._worker.start()
        else:
            self._worker = asyncio.create_task(self._work())

    async def _work(self) -> None:
        pause: float = _FIRST_PAUSE
        while queues := self._next_round():
            failure = None
            for queue in queues:
                try:
                    await self.flush(queue.session)
                except Unavailable as error:
                    failure = error
                    if error.status != 500:  # Only that may be down to one session's messages.
                        break
            if failure is None:
                pause = _FIRST_PAUSE
                continue
            warn(f"{failure} The conversation will be sent again.")
            if self._transport.blocks:
                time.sleep(failure.retry_after or pause)
            else:
                await asyncio.sleep(failure.retry_after or pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _next_round(self) -> list[_Queue]:
        with self._lock:
            if not self._queues:
                self._worker = None
            return list(self._queues)

    async def _empty(self, queue: _Queue) -> None:
        while True:
            with self._lock:
                messages, action = list(queue.messages), queue.afterwards
                if not (messages or action):
                    queue.emptied.set()
                    return self._drop([queue])
            if messages:
                await self._deliver(queue.store, messages)
            elif action:
                await action()
                queue.afterwards = None
            done = set(map(id, messages))
            with self._lock:
                queue.messages = [one for one in queue.messages if id(one) not in done]

    async def _deliver(self, store: _Store, messages: list[inputs.NewMessage]) -> None:
        """Store these, bar any that the server refuses: one of those mustn't cost the others."""
        try:
            await store(messages)
        except Unavailable:
            raise
        except MinutebookError as error:
            is_one_message = error.status == 413 or "messages" in error.errors
            if is_one_message and (half := len(messages) // 2):
                await self._deliver(store, messages[:half])
                await self._deliver(store, messages[half:])
            else:
                warn(f"{len(messages)} message(s) of the conversation weren't stored. {error}")

    def _give_up(self, why: str) -> None:
        lost = len(self.waiting())
        with self._lock:
            self._drop(list(self._queues))
        warn(f"{why} {lost} message(s) of the conversation never reached Minutebook.")

    def _drop(self, queues: Iterable[_Queue]) -> None:
        for queue in queues:
            with suppress(ValueError):
                self._queues.remove(queue)
        if not self._queues:
            _unfinished.discard(self)


@atexit.register
def _close_all() -> None:
    for outbox in list(_unfinished):
        outbox.close_at_exit()
