"""One run of an agent. Its calls take its trust, project and subject."""

from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, Self
from uuid import uuid4

from minutebook_client import inputs, replies
from minutebook_client.calls import AsyncCalls, given
from minutebook_client.errors import MinutebookError, Refused, Unavailable, warn
from minutebook_client.reports import Owed
from minutebook_client.transport import Transport, aware, encode, only_reads

_BATCH_MESSAGES = 500
_BATCH_BYTES = 1_500_000  # A request may have 2 MB.


class AsyncSession(AsyncCalls):
    """Get one from `open_session`. Leaving its `async with` block ends it."""

    def __init__(
        self,
        transport: Transport,
        owed: Owed,
        *,
        fail_open: bool,
        opening: inputs.Opening | None = None,
        id: str | None = None,
    ) -> None:
        self.id = id
        """None while a session that failed open has yet to reach the server."""
        self.context = replies.Context.empty()
        """As it was when the session opened. `get_context` gives the present one."""
        self.state: replies.SessionState | None = None
        """As the server last described the session. `refresh` asks again."""
        self.fail_open = fail_open
        self._has_context = False
        self._transport = transport
        self._owed = owed
        self._opening = given(opening or {})
        self._opening_key = str(uuid4())

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: object, failure: BaseException | None, trace: object) -> None:
        never_began = self.id is None and not self.owes_report
        if never_began or (self.state and self.state.ended_at and not self.owes_report):
            return
        try:
            await self.end()
        except MinutebookError as error:
            # A session that stays open does no harm, but the server can't learn of a report.
            bearable = self.fail_open and isinstance(error, Unavailable) and not self.owes_report
            if not (failure or bearable):
                raise
            warn(f"{error} The session wasn't ended.")

    @property
    def subject(self) -> str | None:
        return self.state.subject if self.state else self._opening.get("subject")

    @property
    def owes_report(self) -> bool:
        """Outside content was read, and the server doesn't know yet. No write goes before that."""
        return bool(self._owed.by(self._names()))

    async def open(self) -> str:
        """Open it on the server, unless that is done. Every call does this first."""
        if self.id is None:
            opened = await self._transport.send(
                "POST", "sessions", self._opening, idempotency_key=self._opening_key
            )
            self.context, self._has_context = replies.Context(opened.pop("context")), True
            self.state = replies.SessionState(opened)
            self.id = self.state.id
        return self.id

    async def load_context(self) -> replies.Context:
        """`context`, fetched first if the session failed open or was opened elsewhere."""
        try:
            await self.open()
            if not self._has_context:
                self.context = await self._post(replies.Context, "context", {})
                self._has_context = True
        except Unavailable as error:
            self._go_on_without("context", error)
        return self.context

    async def refresh(self) -> replies.SessionState:
        self.state = replies.SessionState(await self.request("GET", await self._route()))
        return self.state

    async def report_outside_content(self, description: str, *, at: datetime | None = None) -> None:
        """Say that the agent read a stranger's words. Its writes from `at` on are marked.

        If this raises, the report is kept, and goes before the session's next write.
        """
        self._owed.add(self._names(), str(description), aware(at or datetime.now(UTC)))
        await self.send_reports()

    async def send_reports(self) -> None:
        """Send the reports that failed earlier. Every write does this first."""
        while owed := self._owed.by(self._names()):
            report = owed[0]
            try:
                reply = await self._transport.send(
                    "POST",
                    await self._route("/outside-content"),
                    {"description": report.description, "at": report.at},
                    idempotency_key=report.idempotency_key,
                )
            except MinutebookError as error:
                error.add_note("This session writes nothing until its outside content is reported.")
                raise
            self.state = replies.SessionState(reply)
            self._owed.settle(report)

    async def add_messages(
        self, messages: Iterable[inputs.NewMessage]
    ) -> list[replies.StoredMessage]:
        """Any number, sent in batches. Give each an `external_id` to make resending safe."""
        unsent, stored = list(messages), list[replies.StoredMessage]()
        began = datetime.now(UTC)
        try:
            for batch in _batches(unsent):
                route = await self._route("/messages")
                reply = await self.request("POST", route, {"messages": batch})
                stored += map(replies.StoredMessage, reply["results"])
        except BaseException as error:
            # A batch that didn't land marked nothing, yet the agent has read it.
            if times := [_time_of(m, began) for m in unsent[len(stored) :] if self._is_outside(m)]:
                self._owed.add(self._names(), "a message that couldn't be stored", min(times))
                if isinstance(error, Refused):
                    await self.send_reports()
            raise
        return stored

    async def messages(
        self, *, around: str | datetime | None = None, limit: int = 200
    ) -> AsyncIterator[replies.Message]:
        route = await self._route("/messages")
        async for row in self.rows(route, around=around, limit=limit):
            yield replies.Message(row)

    async def checkpoint(
        self, summary: str, notes: Sequence[inputs.CheckpointNote] = ()
    ) -> replies.Checkpoint:
        """Save a summary and up to 50 notes. A refused note is in `results`, and warned of."""
        body = {"summary": summary, "notes": [given(note) for note in notes]}
        saved = await self._post(replies.Checkpoint, await self._route("/checkpoint"), body)
        for number, result in enumerate(saved.results, 1):
            if result.outcome == "refused":
                warn(f"Note {number} of the checkpoint was refused: {result.detail}")
        return saved

    async def end(self, summary: str | None = None) -> replies.SessionState:
        route = await self._route("/end")
        self.state = await self._post(replies.SessionState, route, {"summary": summary})
        return self.state

    async def _send(
        self, method: str, path: str, body: Mapping[str, Any] | None, **options: Any
    ) -> Any:
        session = await self.open()
        if not only_reads(method, path):
            await self.send_reports()
        return await self._transport.send(method, path, body, session=session, **options)

    async def _route(self, ending: str = "") -> str:
        return f"sessions/{await self.open()}{ending}"

    def _names(self) -> frozenset[str]:
        external_id = self.state.external_id if self.state else None
        names = {self._opening_key, self.id, external_id, self._opening.get("external_id")}
        return frozenset(filter(None, names))

    def _is_outside(self, message: inputs.NewMessage) -> bool:
        role = message.get("role")
        return bool(message.get("outside", role == "tool" or (role == "user" and self.subject)))


def _batches(messages: Iterable[inputs.NewMessage]) -> Iterator[list[dict[str, Any]]]:
    batch: list[dict[str, Any]] = []
    size = 0
    for message in map(given, messages):
        its_size = len(encode(message)) + 2
        if batch and (len(batch) == _BATCH_MESSAGES or size + its_size > _BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(message)
        size += its_size
    if batch:
        yield batch


def _time_of(message: inputs.NewMessage, otherwise: datetime) -> datetime:
    at = message.get("at")
    if isinstance(at, datetime):
        return aware(at)
    try:
        written = datetime.fromisoformat(str(at))
    except ValueError:
        return otherwise
    return written if written.tzinfo else written.replace(tzinfo=UTC)
