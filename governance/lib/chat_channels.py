"""A company's chat channel, reached through Apprise."""

import logging
import re
from typing import Any
from urllib.parse import unquote

from governance.lib import outbound_requests

# Apprise knows many more, but some of them act on the server itself.
SERVICES = frozenset(
    "slack discord workflow workflows tgram telegram gchat mmost mmosts rocket rockets matrix "
    "matrixs zulip wxteams webex ntfy ntfys gotify gotifys json jsons".split()
)
# These options make Apprise read a file of the server's, or keep state on its disk.
_LOCAL_OPTIONS = re.compile(r"[?&;][+:-]?(?:template|attach|store)=", re.IGNORECASE)


class ChatFailure(Exception):
    """A failure to send. Its message never holds the address, which is a secret."""


def service_name(url: str) -> str:
    return str(_service(url).service_name)


def post(url: str, title: str, body: str) -> None:
    """Raises ChatFailure, or AddressRefused."""
    import apprise

    service = _service(url)
    service.socket_connect_timeout = service.socket_read_timeout = 10
    channel = apprise.Apprise(service)
    with (
        apprise.LogCapture(level=logging.WARNING, fmt="%(message)s") as log,
        outbound_requests.public_only(),
    ):
        taken = channel.notify(body=body, title=title, body_format=apprise.NotifyFormat.TEXT)
        status = re.search(r"error[ =]+(\d{3})", log.getvalue())
    if not taken:
        cause = f"answered {status[1]}" if status else "couldn't be reached"
        raise ChatFailure(f"{service.service_name} {cause}.")


def without_mentions(text: str) -> str:
    """Names are users' text, and mustn't ping a channel or become a link or formatting."""
    return text.translate(str.maketrans("@<>[]`*", "＠‹›()'∗"))


def _service(url: str) -> Any:
    # Imported here, because loading its plugins would slow every start.
    import apprise

    unknown = ChatFailure(
        "Enter an Apprise address for Slack, Teams, Discord, Google Chat, Mattermost, Rocket.Chat, "
        "Matrix, Zulip, Telegram, Webex, ntfy or Gotify, such as slack://TOKEN/CHANNEL."
    )
    scheme = url.partition("://")[0].lower()
    if scheme not in SERVICES | {"https"}:
        raise unknown
    if _LOCAL_OPTIONS.search(unquote(url)):
        raise ChatFailure("The options template, attach and store can't be used here.")
    # One message at a time on this thread, where the address check applies.
    service = apprise.Apprise.instantiate(url, asset=apprise.AppriseAsset(async_mode=False))
    if service is None or service.url().partition("://")[0] not in SERVICES:
        raise unknown
    return service
