"""One run of an agent. Its calls take its trust, project and subject."""

from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, Self, Unpack
from uuid import uuid4

from minutebook_client import batching, inputs, replies
from minutebook_client.calls import AsyncCalls, given
from minutebook_client.errors import Conflict, MinutebookError, Refused, Unavailable, warn
from minutebook_client.outbox import Outbox
from minutebook_client.reports import Owed
from minutebook_client.transport import Transport, aware, only_reads

LONGEST_WORK = 2000
_OF_A_SCOPE = ("project", "subject", "task")
_OF_A_CONTEXT = ("work", "max_tokens", "max_chars")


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
        outbox: Outbox | None = None,
        joins: bool = False,
    ) -> None:
        self.id = id
        """None while a session that failed open has yet to reach the server."""
        self.context = replies.Context.empty()
        """As it was when the session opened. `get_context` gives the present one."""
        self.state: replies.SessionState | None = None
        """As the server last described the session. `refresh` asks again."""
        self.fail_open = fail_open
        self.has_context = False
        self._joins = joins
        self._outbox = outbox or Outbox(transport)
        self._transport = transport
        self._owed = owed
        self._opening = given(opening or {})
        self._opening_key = str(uuid4())

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: object, failure: BaseException | None, trace: object) -> None:
        never_began = self.id is None and not (self.owes_report or self._outbox.waiting(self))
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
    def work(self) -> str | None:
        return self._opening.get("work")

    @property
    def account(self) -> str:
        return self._transport.account

    @property
    def names(self) -> frozenset[str]:
        """All that it goes by. Two handles that share one are on the same session."""
        external_id = self.state.external_id if self.state else None
        names = {self._opening_key, self.id, external_id, self._opening.get("external_id")}
        return frozenset(filter(None, names))

    @property
    def owes_report(self) -> bool:
        """Outside content was read, and the server doesn't know yet. No write goes before that."""
        return bool(self._owed.by(self.names))

    async def open(self) -> str:
        """Open it on the server, unless that is done. Every call does this first."""
        if self.id is None:
            await (self._join() if self._joins else self._open(with_context=True))
        assert self.id is not None
        return self.id

    async def try_to_open(self) -> bool:
        """As `open`, but it fails open, and says whether it worked."""
        try:
            await self.open()
        except Unavailable as error:
            self._go_on_without("session", error)
        return self.id is not None

    async def load_context(self) -> replies.Context:
        """`context`, fetched first if the session failed open or was opened elsewhere."""
        try:
            # Opening again by the external id is what gives the context a receipt.
            if not self.has_context and (self.id is None or "external_id" in self._opening):
                await self._open(with_context=True)
            if not self.has_context:
                asked = {name: self._opening.get(name) for name in _OF_A_CONTEXT}
                self.context = await self._post(replies.Context, "context", asked)
                self.has_context = True
        except Unavailable as error:
            self._go_on_without("context", error)
        return self.context

    async def recall(self, work: str, **options: Unpack[inputs.Recalling]) -> replies.Recalled:
        """What matches a later turn and the session hasn't had, and what no longer holds.

        Only the start of a long `work` is matched.
        """
        try:
            body = {"work": work[:LONGEST_WORK], **options}
            return await self._post(replies.Recalled, await self._route("/recall"), body)
        except Unavailable as error:
            self._go_on_without("recall", error)
            return replies.Recalled.empty()

    async def refresh(self) -> replies.SessionState:
        self.state = replies.SessionState(await self.request("GET", await self._route()))
        return self.state

    async def report_outside_content(self, description: str, *, at: datetime | None = None) -> None:
        """Say that the agent read a stranger's words. Its writes from `at` on are marked.

        If this raises, the report is kept, and goes before the session's next write.
        """
        self._owed.add(self.names, str(description), aware(at or datetime.now(UTC)))
        await self.send_reports()

    async def send_reports(self) -> None:
        """Send the reports that failed earlier. Every write does this first."""
        while owed := self._owed.by(self.names):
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
        await self.flush()
        return await self._store(list(messages))

    def queue_messages(self, messages: Iterable[inputs.NewMessage]) -> None:
        """As `add_messages`, but in the background. A failure is warned of, and tried again."""
        parts = [part for one in messages for part in batching.in_parts(one, str(uuid4()))]
        for part in parts:
            part.setdefault("at", datetime.now(UTC))
        self._outbox.add(self, parts, self._store_queued)

    async def flush(self) -> None:
        """Wait until the queued messages are stored. `end` does this first."""
        await self._outbox.flush(self)

    async def _store_queued(self, messages: list[inputs.NewMessage]) -> None:
        """A session that was ended while these waited is continued for them."""
        try:
            await self._store(messages)
        except Conflict as error:
            if error.code != "session_ended" or not self._opening.get("external_id"):
                raise
            await self._open(with_context=False, idempotency_key=str(uuid4()))
            await self._store(messages)
            await self._transport.send("POST", await self._route("/end"), {}, session=self.id)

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
        await self.flush()
        route = await self._route("/end")
        self.state = await self._post(replies.SessionState, route, {"summary": summary})
        return self.state

    def ends_later(self, *, after: float) -> bool:
        """Wait so many seconds for the queued messages. If some are left, end once they are sent.

        It blocks, so it is for a blocking client's sessions.
        """
        return self._outbox.defers(self, self._end_unattended, after=after)

    async def _end_unattended(self) -> None:
        try:
            await self._transport.send("POST", await self._route("/end"), {}, session=self.id)
        except Unavailable:
            raise  # The outbox tries again.
        except MinutebookError as error:
            warn(f"{error} The session wasn't ended.")

    async def _send(
        self, method: str, path: str, body: Mapping[str, Any] | None, **options: Any
    ) -> Any:
        session = await self.open()
        if not only_reads(method, path):
            await self.send_reports()
            if not (path.endswith("/checkpoint") and not (body or {}).get("notes")):
                await self._send_users_words()
        return await self._transport.send(method, path, body, session=session, **options)

    async def _send_users_words(self) -> None:
        """A note that quotes the user keeps their trust only if their message is there first.

        A summary alone is the agent's words, so a run's last step doesn't wait for this.
        """
        waiting = self._outbox.waiting(self)
        if any(one.get("role") == "user" and not self._is_outside(one) for one in waiting):
            try:
                await self.flush()
            except Unavailable as error:
                warn(f"{error} A write is going ahead of the user's message.")

    async def _join(self) -> None:
        """Look the session up, since opening it builds a context and leaves a receipt."""
        if external_id := self._opening.get("external_id"):
            found = await self._transport.send(
                "GET", "sessions", query={"external_id": external_id}
            )
            asked = given({name: self._opening.get(name) for name in _OF_A_SCOPE})
            for row in found["results"]:
                # Any other is for the server to continue, or to refuse.
                if not row["ended_at"] and all(row[name] == str(asked[name]) for name in asked):
                    self.state, self.id = replies.SessionState(row), row["id"]
                    return
        await self._open(with_context=False)

    async def _open(self, *, with_context: bool, idempotency_key: str | None = None) -> None:
        least = {} if with_context else {"max_chars": 1, "max_tokens": None}
        opened = await self._transport.send(
            "POST",
            "sessions",
            given({**self._opening, **least}),
            idempotency_key=idempotency_key or f"{self._opening_key}{'' if with_context else '-0'}",
        )
        context = {**opened.pop("context"), "receipt": opened.pop("receipt", None)}
        if with_context:
            self.context, self.has_context = replies.Context(context), True
        self.state = replies.SessionState(opened)
        self.id = self.state.id

    async def _store(self, unsent: list[inputs.NewMessage]) -> list[replies.StoredMessage]:
        stored, began = list[replies.StoredMessage](), datetime.now(UTC)
        try:
            for batch in batching.batches(unsent):
                route = await self._route("/messages")
                await self.send_reports()
                body = {"messages": batch}
                reply = await self._transport.send("POST", route, body, session=self.id)
                stored += map(replies.StoredMessage, reply["results"])
        except BaseException as error:
            # A batch that didn't land marked nothing, yet the agent has read it.
            times = [_time_of(m, began) for m in unsent[len(stored) :] if self._is_outside(m)]
            if times and not self._is_reported_by(min(times)):
                self._owed.add(self.names, "a message that couldn't be stored", min(times))
            if times and isinstance(error, Refused):
                await self.send_reports()
            raise
        return stored

    def _is_reported_by(self, at: datetime) -> bool:
        since = self.state.outside_since if self.state else None
        times = [since, *(report.at for report in self._owed.by(self.names))]
        return any(time and time <= at for time in times)

    async def _route(self, ending: str = "") -> str:
        return f"sessions/{await self.open()}{ending}"

    def _is_outside(self, message: inputs.NewMessage) -> bool:
        role = message.get("role")
        return bool(message.get("outside", role == "tool" or (role == "user" and self.subject)))


def _time_of(message: inputs.NewMessage, otherwise: datetime) -> datetime:
    at = message.get("at")
    if isinstance(at, datetime):
        return aware(at)
    try:
        written = datetime.fromisoformat(str(at))
    except ValueError:
        return otherwise
    return written if written.tzinfo else written.replace(tzinfo=UTC)
