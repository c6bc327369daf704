"""A stand-in for a chat service or a webhook's endpoint, and the pages that point at it."""

import json
import re
from dataclasses import dataclass

from governance.models import Topic
from tests.cast import ok
from tests.loopback import LoopbackServer

DESTINATIONS = "/admin/settings/destinations/"


@dataclass
class Received:
    headers: dict
    body: str

    @property
    def json(self):
        return json.loads(self.body)


class Receiver(LoopbackServer):
    """Answers with each of `statuses` in turn, and keeps to the last. None hangs up."""

    def __init__(self):
        super().__init__(self._respond)
        self.received, self.statuses, self.headers = [], [200], {}

    def _respond(self, request):
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        self.received.append(Received(dict(request.headers), body.decode()))
        status = self.statuses.pop(0) if len(self.statuses) > 1 else self.statuses[0]
        if status:
            request.send(status, b"{}", self.headers)

    def redirect_to(self, other):
        self.statuses, self.headers = [307], {"Location": other.url}


def add(cast, kind, url, topics=Topic.values):
    sent = {"kind": kind, "url": url, "topics": topics}
    return cast.admin.browser().post(DESTINATIONS, sent, follow=kind == "webhook")


def add_webhook(cast, url, **options):
    """Its signing secret."""
    return re.search(r"whsec_[\w+/=]{20,}", add(cast, "webhook", url, **options).text)[0]


def propose(api, text="Bay 4 is shut."):
    return ok(api.post("proposals", text=text))["id"]


def delivery_log(cast):
    return cast.admin.browser().get("/admin/settings/deliveries/").text
