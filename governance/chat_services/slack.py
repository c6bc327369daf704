"""Slack's Events API and Web API."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from http.client import HTTPException
from typing import Annotated, Any, ClassVar

from django.conf import settings
from pydantic import BaseModel, Field

from governance.chat_services import base
from governance.chat_services.base import Challenge, Identity, Incoming, ServiceError, Span
from governance.models import ChatBot

# Slack asks for at most 4,000 characters, and cuts at 40,000, which escaping can't reach.
LENGTH = 4000
MOST_SPANS = 100

# Every other subtype is an edit, a deletion, a bot's post or a notice.
_SAID_BY_A_PERSON = (None, "file_share", "thread_broadcast")
_UNWELCOME = ("cannot_dm_bot", "user_disabled", "user_not_found")
_PASSING = ("fatal_error", "internal_error", "request_timeout", "service_unavailable")
_MARKUP = re.compile(r"<([^<>]*)>")
_Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9.]{1,64}$")]


class _Kind(BaseModel):
    type: str
    subtype: str | None = None
    bot_id: str | None = None


class _Envelope(BaseModel):
    type: str
    challenge: str = ""
    event: _Kind | None = None


class _Attachment(BaseModel):
    # Either marks another message.
    is_share: bool = False
    is_msg_unfurl: bool = False
    # Any of these marks the preview of a link.
    from_url: str | None = None
    original_url: str | None = None
    app_unfurl_url: str | None = None
    text: str | None = None
    files: Any = None
    attachments: Any = None

    @property
    def is_a_message(self) -> bool:
        return self.is_share or self.is_msg_unfurl

    @property
    def has_unread(self) -> bool:
        """Say whether it has more than words or a link's preview, such as a pasted table."""
        if self.is_a_message:
            return bool(self.files or self.attachments)
        return not (self.from_url or self.original_url or self.app_unfurl_url)


class _Message(BaseModel):
    user: _Id | None = None
    channel: _Id
    ts: _Id
    thread_ts: _Id | None = None
    channel_type: str = ""
    text: str = ""
    attachments: list[_Attachment] = []
    files: Any = None
    edited: Any = None
    team: str | None = None
    # In a shared channel, the sender's own workspace.
    user_team: str | None = None


class _Callback(BaseModel):
    team_id: str | None = None
    enterprise_id: str | None = None
    context_enterprise_id: str | None = None
    is_ext_shared_channel: bool = False
    event: _Message

    def is_from_inside(self, workspace_id: str) -> bool:
        """Say whether the sender is of the bot's workspace, or of its Enterprise Grid."""
        grid = self.enterprise_id or self.context_enterprise_id
        if grid and not self.is_ext_shared_channel:
            return True
        team = self.event.user_team or self.event.team or self.team_id
        return team is not None and team in (workspace_id, grid)


class Slack:
    prefix: ClassVar[str] = "!"

    def __init__(self, token: str) -> None:
        self._token = token
        self._private_chats: dict[str, str] = {}

    @staticmethod
    def is_genuine(secret: str, headers: Mapping[str, str], body: bytes) -> bool:
        from slack_sdk.signature import SignatureVerifier

        # The verifier does arithmetic on it, which a long enough number would overflow.
        if len(headers.get("X-Slack-Request-Timestamp", "")) > 20:
            return False
        return SignatureVerifier(secret).is_valid_request(body, headers)

    @staticmethod
    def read(bot: ChatBot, body: bytes) -> Incoming | Challenge | None:
        envelope = base.shaped(_Envelope, body)
        if envelope.type == "url_verification":
            return Challenge(envelope.challenge)
        kind = envelope.event
        if kind is None or kind.type not in ("message", "app_mention"):
            return None
        if kind.bot_id or kind.subtype not in _SAID_BY_A_PERSON:
            return None
        callback = base.shaped(_Callback, body)
        event = callback.event
        if event.user is None or event.user == bot.user_id or event.edited:
            return None
        if not callback.is_from_inside(bot.workspace_id):
            return None
        words, mentions = re.subn(rf"<@{re.escape(bot.user_id)}(?:\|[^<>]*)?>:?", "", event.text)
        text = base.as_typed(list(_spans(words)))
        private = event.channel_type == "im"
        if not (private or mentions or base.needs_no_mention(text, Slack.prefix)):
            return None
        shared = [one for one in event.attachments if one.is_a_message]
        text = base.with_enclosures(
            text,
            Slack.prefix,
            [base.as_typed(list(_spans(one.text or ""))) for one in shared],
            has_files=bool(event.files) or any(one.has_unread for one in event.attachments),
        )
        # A mention arrives as two events with different ids, and both have this channel and time.
        key = f"{event.channel}/{event.ts}"
        if private:
            return Incoming(key, event.user, text)
        return Incoming(key, event.user, text, event.channel, event.thread_ts or event.ts)

    @staticmethod
    def parts(reply: Sequence[Span]) -> list[list[Span]]:
        return base.packed(reply, LENGTH, MOST_SPANS)

    def identify(self) -> Identity:
        found = self._call("auth.test")
        if not found.get("bot_id"):
            raise ServiceError("That isn't a bot's token. Use the one that starts with xoxb-.")
        return Identity(found["user_id"], found["user"], found["team_id"], found["team"])

    def tell(self, user_id: str, part: Sequence[Span]) -> None:
        if user_id not in self._private_chats:
            opened = self._call("conversations.open", users=user_id)
            self._private_chats[user_id] = opened["channel"]["id"]
        self._post(part, channel=self._private_chats[user_id])

    def say_in(self, channel_id: str, thread_id: str, words: str) -> None:
        self._post([Span(words)], channel=channel_id, thread_ts=thread_id)

    def _post(self, part: Sequence[Span], **where: str) -> None:
        """Slack finds no markup in rich text. `text` is for notifications and screen readers."""
        elements = [
            {"type": "link", "text": span.text, "url": span.url}
            if span.url
            else {"type": "text", "text": span.text}
            for span in part
        ]
        section = {"type": "rich_text_section", "elements": elements}
        self._call(
            "chat.postMessage",
            **where,
            blocks=[{"type": "rich_text", "elements": [section]}],
            text=html.escape("".join(span.text for span in part), quote=False),
            mrkdwn=False,
            parse="none",
            link_names=False,
            unfurl_links=False,
            unfurl_media=False,
        )

    def _call(self, method: str, **arguments: Any) -> Any:
        from slack_sdk import WebClient
        from slack_sdk.errors import SlackApiError

        url = f"{settings.MINUTEBOOK_SLACK_URL}/"
        client = WebClient(self._token, base_url=url, timeout=base.SECONDS, retry_handlers=[])
        try:
            return client.api_call(method, json=arguments or None)
        except SlackApiError as error:
            raise _refusal(error.response) from None
        except (OSError, HTTPException, ValueError):
            raise ServiceError("Slack couldn't be reached.", passing=True) from None


def manifest(request_url: str) -> dict[str, Any]:
    """The two kinds of channel history are for commands that don't mention the bot."""
    return {
        "display_information": {"name": "Minutebook"},
        "features": {
            "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": False},
            "bot_user": {"display_name": "minutebook"},
        },
        "oauth_config": {
            "scopes": {
                "bot": [
                    *("app_mentions:read", "chat:write", "im:history", "im:write"),
                    *("channels:history", "groups:history"),
                ]
            }
        },
        "settings": {
            "event_subscriptions": {
                "request_url": request_url,
                "bot_events": ["app_mention", "message.im", "message.channels", "message.groups"],
            },
            "token_rotation_enabled": False,
        },
    }


def _refusal(response: Any) -> ServiceError:
    status = response.status_code
    if status == 429:
        wait = response.headers.get("Retry-After", "")
        return base.SlowDown("Slack", int(wait) if re.fullmatch(r"[0-9]{1,6}", wait) else 30)
    # Anything but one of Slack's codes is a proxy's page, which could quote the request.
    code = str(response.data.get("error")) if isinstance(response.data, dict) else ""
    if not re.fullmatch(r"[a-z_]{1,60}", code):
        return ServiceError(f"Slack gave an answer that can't be read ({status}).", passing=True)
    if code in _UNWELCOME:
        return base.Unwelcome(f"Slack answered {code}.")
    passing = status >= 500 or code in _PASSING
    advice = "" if passing else " Check the app's token, and its scopes against the manifest."
    return ServiceError(f"Slack answered {code}.{advice}", passing=passing)


def _spans(text: str) -> Iterator[Span]:
    for number, piece in enumerate(_MARKUP.split(text)):
        target, _, label = map(_unescaped, piece.partition("|"))
        if number % 2 == 0:
            yield Span(_unescaped(piece))
        elif target.startswith(("@", "#")):
            yield Span(target[0] + (label or target[1:]))
        elif target.startswith("!"):
            yield Span(label or f"@{target[1:]}")
        else:
            yield Span(label or target, target)


def _unescaped(text: str) -> str:
    """Slack escapes only these three."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
