"""Steps on sources, audits and drafted profiles, as the API shows them."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, Client, encode_multipart

from tests.cast import ok, run_jobs
from tests.loopback import LoopbackServer
from tests.steps import listed

REFUNDS = "Refunds are paid within five days."
DELIVERY = "Delivery is free above fifty euros."
TERMS = f"{REFUNDS}\n\n{DELIVERY}"


class Site(LoopbackServer):
    """Serves each text in `pages` at its path."""

    def __init__(self):
        super().__init__(self._respond)
        self.pages = {}

    def publish(self, path, text):
        self.pages[path] = text.encode()
        return self.url + path

    def _respond(self, request):
        body = self.pages.get(request.path)
        request.send(200 if body else 404, body or b"", {"Content-Type": "text/plain"})


def send_file(api, path, name, content, headers=None, **fields):
    content = content.encode() if isinstance(content, str) else content
    form = encode_multipart(BOUNDARY, {"file": SimpleUploadedFile(name, content), **fields})
    headers = {"Authorization": f"Bearer {api.key}", **(headers or {})}
    return Client().generic("POST", f"/api/v1/{path}", form, MULTIPART_CONTENT, headers=headers)


def of(source, route=""):
    return f"sources/{source['id']}/{route}".rstrip("/")


def read(cast, source):
    return ok(cast.admin.api.get(of(source)))


def add(cast, text=TERMS, *, by=None, **fields):
    """The source, once the worker has caught up."""
    received = ok((by or cast.manager.api).post("sources", text=text, **fields))
    run_jobs()
    return read(cast, received)


def fact(quote, text=None):
    return {"quote": quote, "text": text or quote}


def finding(kind, quote, note=None, text=None):
    """`note` is the text of a note, which `audit` turns into its number."""
    return {"kind": kind, "quote": quote, "note": note, "text": text, "why": "It says so."}


def material(body):
    return json.loads(body["messages"][1]["content"])


def finds(model, *findings):
    """The model distils nothing, and gives these findings in every audit."""

    def answer(body):
        numbers = {note["text"]: note["number"] for note in material(body).get("notes", ())}
        numbered = [{**one, "note": numbers.get(one["note"], one["note"])} for one in findings]
        return {"facts": [], "findings": numbered}

    model.answer = answer


def audit(cast, model, source, *findings):
    finds(model, *findings)
    ok(cast.manager.api.post(of(source, "audit")))
    run_jobs()
    return ok(cast.manager.api.get(of(source, "audit")))


def waiting(cast):
    return listed(cast.manager.api, "proposals", status="pending")


def pick(cast, source, *facts):
    picked = ok(cast.manager.api.post(of(source, "facts"), facts=list(facts)))["proposals"]
    return [one and ok(cast.manager.api.get(f"proposals/{one}")) for one in picked]


def propose_finding(cast, found):
    received = ok(cast.manager.api.post(f"findings/{found['id']}/propose"))
    return ok(cast.manager.api.get(f"proposals/{received['id']}"))


def claim(field, text, quote=None):
    return {"field": field, "text": text, "quote": quote or text}


def draft_profile(cast, model, urls, *claims):
    model.answer = lambda body: {"claims": list(claims)}
    route = "projects/webshop/profile/draft"
    ok(cast.manager.api.post(route, links=[{"url": url} for url in urls]))
    run_jobs()
    return ok(cast.manager.api.get(route))


def profile(cast):
    return ok(cast.manager.api.get("projects/webshop/profile"))
