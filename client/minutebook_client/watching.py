"""What the adapters share in reporting outside content."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from minutebook_client.errors import Unavailable, warn
from minutebook_client.session import AsyncSession

USER = "the user's message"
# Which of a provider's tools leaves each type of annotation, so that `inside` covers both.
_CITED_FROM = {
    "url_citation": "web_search",
    "web_search_result_location": "web_search",
    "file_citation": "file_search",
    "container_file_citation": "code_interpreter",
    "file_path": "code_interpreter",
}


def tool_names(inside: Iterable[str]) -> frozenset[str]:
    if isinstance(inside, str):
        raise TypeError(f"`inside` is a list of names. Write inside=[{inside!r}].")
    return frozenset(getattr(name, "name", name) for name in inside)


def cited(block: Mapping[str, Any]) -> Iterator[str]:
    """Name the tool behind each of a block's annotations, or `citation` where none is known.

    A model that searches by itself may leave no other sign of having read anything.
    """
    for note in (*(block.get("annotations") or ()), *(block.get("citations") or ())):
        kind = note.get("type", "") if isinstance(note, Mapping) else ""
        yield _CITED_FROM.get(kind, "citation")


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
