"""The SDK's two abstract memory tools, over one set of commands."""

from collections.abc import Iterable, Iterator
from typing import Any

from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
from anthropic.types.beta import BetaCacheControlEphemeralParam, BetaMessage

from minutebook_client import watching
from minutebook_client.anthropic.files import Files
from minutebook_client.blocking import Session, finish
from minutebook_client.session import AsyncSession

# Any other type of block counts as outside content, so a new one needs no release here.
_READS_NOTHING = frozenset(
    "text thinking redacted_thinking compaction fallback container_upload".split()
)


class MemoryTool(BetaAbstractMemoryTool):
    """Pass each of the model's messages to `watch`, before its tools run.

    Every other tool reads outside content, apart from those named in `inside`.
    """

    def __init__(
        self,
        session: Session,
        *,
        inside: Iterable[str] = (),
        user_is_outside: bool | None = None,
        cache_control: BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        if not isinstance(session, Session):
            raise TypeError("MemoryTool takes a Session. AsyncMemoryTool takes an AsyncSession.")
        super().__init__(cache_control=cache_control)
        self._core = AsyncMemoryTool(session.core, inside=inside, user_is_outside=user_is_outside)

    def watch(self, message: BetaMessage) -> None:
        finish(self._core.watch(message))

    def _carry_out(self, command: Any) -> str:
        return finish(self._core._carry_out(command))

    view = create = str_replace = insert = delete = rename = _carry_out


class AsyncMemoryTool(BetaAsyncAbstractMemoryTool):
    """As `MemoryTool`, for `AsyncAnthropic`."""

    def __init__(
        self,
        session: AsyncSession,
        *,
        inside: Iterable[str] = (),
        user_is_outside: bool | None = None,
        cache_control: BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        if not isinstance(session, AsyncSession):
            raise TypeError("AsyncMemoryTool takes an AsyncSession. MemoryTool takes a Session.")
        super().__init__(cache_control=cache_control)
        self._session = session
        self._inside = watching.tool_names(inside)
        self._user_is_outside = user_is_outside
        self._calls: set[str] = set()

    async def watch(self, message: BetaMessage) -> None:
        """Report the outside tools that a message calls, and any other sign of reading in it."""
        await self._report_user()
        read = (name for block in message.content for name in self._read(block))
        outside = watching.described(name for name in read if name not in self._inside)
        await watching.report(self._session, outside)

    def _read(self, block: Any) -> Iterator[str]:
        fields = block.to_dict(warnings=False)
        kind = fields["type"]
        yield from watching.cited(fields)
        if kind.endswith("tool_use"):
            self._calls.add(fields["id"])
            if (kind, fields.get("name")) != ("tool_use", self.name):
                yield _name_of(block)
        elif kind not in _READS_NOTHING and fields.get("tool_use_id") not in self._calls:
            yield fields.get("mcp_server_name") or kind.removesuffix("_tool_result")

    async def _report_user(self) -> None:
        if watching.user_is_outside(self._session, self._user_is_outside):
            await watching.report_unless_known(self._session, [watching.USER])

    async def _carry_out(self, command: Any) -> str:
        await self._report_user()
        return await Files(self._session).carry_out(command)

    view = create = str_replace = insert = delete = rename = _carry_out


def _name_of(block: Any) -> str:
    """An MCP server chooses its tools' names, so those could pass for an inside tool's."""
    name = str(getattr(block, "name", block.type))
    return f"{block.server_name}.{name}" if block.type == "mcp_tool_use" else name
