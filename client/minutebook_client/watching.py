"""What the adapters share in reporting outside content."""

from collections.abc import Iterable

from minutebook_client.errors import Unavailable, warn
from minutebook_client.session import AsyncSession

USER = "the user's message"


def tool_names(inside: Iterable[str]) -> frozenset[str]:
    if isinstance(inside, str):
        raise TypeError(f"`inside` is a list of names. Write inside=[{inside!r}].")
    return frozenset(getattr(name, "name", name) for name in inside)


def described(tools: Iterable[str]) -> list[str]:
    return [f"the tool {name}" for name in tools]


def user_is_outside(session: AsyncSession, setting: bool | None) -> bool:
    """As on the server, a subject is a customer, whose words are a stranger's."""
    return bool(session.subject) if setting is None else setting


async def report(session: AsyncSession, read: Iterable[str]) -> None:
    """With `fail_open` the run goes on, since the session can't write until the report lands."""
    if not (description := ", ".join(dict.fromkeys(read))):
        return
    try:
        await session.report_outside_content(description)
    except Unavailable as error:
        if not session.fail_open:
            raise
        warn(f"{error} Reading {description} will be reported before the session's next write.")


async def report_unless_known(session: AsyncSession, read: Iterable[str]) -> None:
    """For what a conversation holds from earlier, which every model call meets again."""
    if not (session.owes_report or (session.state and session.state.trust == "outside")):
        await report(session, read)
