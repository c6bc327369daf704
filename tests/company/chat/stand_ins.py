"""Slack and Telegram on loopback, written from their API references, for the real libraries.

Each takes the calls that a bot makes, and delivers messages as the service would.
"""

import hashlib
import hmac
import json
import time
from collections import deque
from dataclasses import dataclass
from itertools import count
from urllib.parse import parse_qsl, urlsplit

from django.test import Client

from governance.actions.company import chat_bots
from governance.chat_services.base import address
from tests.loopback import LoopbackServer


@dataclass
class Post:
    to: str
    text: str
    # Each label and its address.
    links: list
    arguments: dict


class StandIn(LoopbackServer):
    def __init__(self):
        super().__init__(self._respond)
        self.posts, self.troubles, self.numbers = [], deque(), count(1)

    def _respond(self, request):
        body = request.rfile.read(int(request.headers.get("Content-Length") or 0)).decode()
        trouble = self.troubles.popleft() if self.troubles else None
        status, answer, *headers = trouble or self.answer(request, body)
        content = answer if isinstance(answer, str) else json.dumps(answer)
        request.send(status, content.encode(), *headers)

    def deliver(self, payload, **headers):
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        headers = self.proof(body) | {name.replace("_", "-"): v for name, v in headers.items()}
        return Client().post(urlsplit(self.webhook).path, body, "application/json", headers=headers)

    def take(self):
        taken, self.posts = self.posts, []
        return taken


class Slack(StandIn):
    """A token is xoxb-TEAM-anything."""

    name, prefix, most = "slack", "!", 4000
    token, secret = "xoxb-T1-" + "hushhush" * 3, "5e1f" * 8
    ada, bob, channel, mention = "UADA", "UBOB", "C1", "<@UBOT>"

    def connect(self, cast, token=None):
        self.webhook = address("slack", cast.company.id)
        return chat_bots.connect_slack(
            actor=cast.admin.actor, token=token or self.token, signing_secret=self.secret
        )

    def private_chat(self, user):
        return f"D{user}"

    def proof(self, body, *, age=0, secret=None):
        at = int(time.time()) - age
        signed = hmac.new(
            (secret or self.secret).encode(), b"v0:%d:%s" % (at, body), hashlib.sha256
        )
        return {
            "X-Slack-Request-Timestamp": str(at),
            "X-Slack-Signature": f"v0={signed.hexdigest()}",
        }

    def message(self, text, sender=ada, *, public=False, **fields):
        number = next(self.numbers)
        event = {
            "type": "message",
            "user": sender,
            "team": "T1",
            "text": text,
            "ts": f"1700000000.{number:06}",
            "channel": self.channel if public else self.private_chat(sender),
            "channel_type": "channel" if public else "im",
        }
        envelope = {"type": "event_callback", "team_id": "T1", "api_app_id": "A1"}
        return envelope | {"event_id": f"Ev{number}", "event": event | fields}

    def limit(self, seconds):
        self.troubles.append((429, {"ok": False, "error": "ratelimited"}, {"Retry-After": seconds}))

    def answer(self, request, body):
        token, arguments = request.headers["Authorization"], json.loads(body or "{}")
        if "revoked" in token:
            return 200, {"ok": False, "error": "invalid_auth"}
        if request.path == "/auth.test":
            team = {"team": "Acme", "team_id": token.split("-")[1]}
            return 200, {"ok": True, "user": "minutebook", "user_id": "UBOT", "bot_id": "B1"} | team
        if request.path == "/conversations.open":
            return 200, {"ok": True, "channel": {"id": self.private_chat(arguments["users"])}}
        if request.path != "/chat.postMessage":
            return 200, {"ok": False, "error": "unknown_method"}
        [block] = arguments["blocks"]
        elements = block["elements"][0]["elements"]
        if block["type"] != "rich_text" or not all(element["text"] for element in elements):
            return 200, {"ok": False, "error": "invalid_blocks"}
        links = [(one["text"], one["url"]) for one in elements if one["type"] == "link"]
        text = "".join(element["text"] for element in elements)
        self.posts.append(Post(arguments["channel"], text, links, arguments))
        return 200, {"ok": True, "channel": arguments["channel"], "ts": "1700000001.000001"}


class Telegram(StandIn):
    """A token is the bot's id, a colon and anything."""

    name, prefix, most = "telegram", "/", 4096
    token, secret, webhook = "4242:" + "hushhush" * 4, None, None
    ada, bob, channel, mention = "101", "102", "-1001", "@Minutebook_bot"

    def __init__(self, *, https_only=True):
        super().__init__()
        self.https_only = https_only

    def connect(self, cast, token=None):
        return chat_bots.connect_telegram(actor=cast.admin.actor, token=token or self.token)

    def private_chat(self, user):
        return user

    def proof(self, body, *, secret=None):
        return {"X-Telegram-Bot-Api-Secret-Token": secret or self.secret}

    def message(self, text, sender=ada, *, public=False, **fields):
        number = next(self.numbers)
        chat = (self.channel, "supergroup") if public else (sender, "private")
        message = {
            "message_id": number,
            "date": 1700000000,
            "from": {"id": int(sender), "is_bot": False, "first_name": "Ada", "username": "ada"},
            "chat": {"id": int(chat[0]), "type": chat[1]},
            "text": text,
        }
        return {"update_id": 9000 + number, "message": message | fields}

    def limit(self, seconds):
        # Telegram counts whole seconds, and never says 0.
        wait = {"retry_after": seconds or 0.001}
        self.troubles.append(self.error(429, "Too Many Requests", parameters=wait))

    def error(self, status, description, **more):
        return status, {"ok": False, "error_code": status, "description": description, **more}

    def answer(self, request, body):
        token, method = request.path.removeprefix("/bot").split("/")
        arguments, result = dict(parse_qsl(body)), True
        if "revoked" in token:
            return self.error(401, "Unauthorized")
        if method == "getMe":
            names = {"first_name": "Minutebook", "username": "minutebook_bot"}
            result = {"id": int(token.partition(":")[0]), "is_bot": True, **names}
        elif method == "setWebhook":
            if self.https_only and not arguments["url"].startswith("https://"):
                return self.error(400, "Bad Request: bad webhook: An HTTPS URL must be provided")
            self.webhook, self.secret = arguments["url"], arguments["secret_token"]
        elif method == "deleteWebhook":
            self.webhook = None
        elif method == "sendMessage":
            return self._send(arguments)
        else:
            return self.error(404, "Not Found")
        return 200, {"ok": True, "result": result}

    def _send(self, arguments):
        text, written = arguments["text"], arguments["text"].encode("utf-16-le")
        if not text.strip() or len(written) > 2 * self.most:
            return self.error(400, "Bad Request: message is empty or too long")
        arguments["entities"] = entities = json.loads(arguments.get("entities", "[]"))[:100]
        for one in entities:
            one["text"] = written[2 * one["offset"] :][: 2 * one["length"]].decode("utf-16-le")
        links = [(one["text"], one["url"]) for one in entities if one["type"] == "text_link"]
        self.posts.append(Post(arguments["chat_id"], text, links, arguments))
        chat = {"id": int(arguments["chat_id"]), "type": "private"}
        return 200, {"ok": True, "result": {"message_id": 1, "date": 1, "chat": chat, "text": text}}
