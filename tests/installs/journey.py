"""The main job over HTTP, as people and agents do it, for any running install."""

import asyncio
import json
import re
import time
from urllib.parse import urlsplit

import httpx

from tests.sample_files import pdf

EMAIL, PASSWORD = "ada@acme.example", "correct-horse-9"
LESSON = "Quote totals with tax included."
_ISSUE_KEYS = """
import json
from config.management.base import operator_of
from governance.actions.company import agents, keys, people

actor = operator_of("acme")
holders = {{slug: agents.add(actor=actor, slug=slug, fields={{}}) for slug in {agents!r}}}
issued = {{slug: keys.issue(actor=actor, holder=agent)[1] for slug, agent in holders.items()}}
admin = people.account_of({email!r})
issued["admin"] = keys.issue(actor=actor, holder=admin, scopes=["read", "write", "decide"])[1]
print(json.dumps(issued))
"""


class Caller(httpx.Client):
    """A browser or, with a key, a caller of the API."""

    def __init__(self, url, key=None, *, tls=False, address=None):
        super().__init__(
            base_url=f"{url}/api/v1/" if key else url,
            headers={"Authorization": f"Bearer {key}"} if key else {"Origin": url},
            transport=httpx.HTTPTransport(verify=tls, local_address=address),
            follow_redirects=not key,
            timeout=60,
            trust_env=False,
        )

    def read(self, path, **query):
        return ok(self.get(path, params=query)).json()

    def write(self, path, **body):
        return ok(self.post(path, json=body)).json()

    def submit(self, path, **fields):
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', ok(self.get(path)).text)[1]
        return self.post(path, data={"csrfmiddlewaretoken": token, **fields})

    def sign_in(self, email=EMAIL, password=PASSWORD):
        return self.submit("/accounts/login/", login=email, password=password)


def ok(response):
    assert response.is_success, (response.url, response.status_code, response.text[:500])
    return response


def eventually(condition, seconds=120):
    """Like `wait_for`, at a pace that suits a condition which makes requests."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Still waiting after {seconds} seconds."
        time.sleep(0.4)
    return result


def using(model):
    return {
        "MINUTEBOOK_MODEL": "scripted",
        "MINUTEBOOK_EMBEDDINGS": "openai:scripted",
        "MINUTEBOOK_RERANKER": "off",
        "OPENAI_BASE_URL": model.url,
        "OPENAI_API_KEY": "install-key",
    }


def set_up(browser, printed):
    """Follow the link that `up` printed, and end signed in."""
    path = urlsplit(re.search(r"one-time link: (\S+)", printed)[1]).path
    load_static_files(browser, ok(browser.get(path)))
    fields = {"company_name": "Acme", "time_zone": "UTC", "name": "Ada"}
    home_page = ok(browser.submit(path, **fields, email=EMAIL, password=PASSWORD))
    assert home_page.url.path.startswith("/admin/"), home_page.text
    load_static_files(browser, home_page)


def load_static_files(browser, page):
    paths = set(re.findall(r'(?:href|src)="(/static/[^"]+)"', page.text))
    assert {path.split("/")[2] for path in paths} >= {"minutebook", "unfold"}
    for path in paths:
        assert ok(browser.get(path)).content


def issue_keys(manage, *agents):
    """Add these agents, and give a key for each and for `admin`. One process makes them all."""
    script = _ISSUE_KEYS.format(agents=agents, email=EMAIL)
    return json.loads(manage("shell", "--verbosity=0", "-c", script).stdout)


def teach_a_lesson(admin, agent, model):
    # Not a queued reply, which a request for a vector could take.
    usual, model.answer = model.answer, lambda body: {"lesson": LESSON, "same_as": None}
    given = admin.write(
        "feedback", agent="support", event="changes_requested", text="You forgot the VAT."
    )
    draft = eventually(lambda: admin.read(f"feedback/{given['id']}")["proposal"])
    model.answer = usual
    assert LESSON not in agent.write("context")["text"]
    admin.write(f"proposals/{draft}/approve", version=1)
    assert LESSON in agent.write("context")["instructions"]


def add_a_pdf(admin, content=None):
    """Gives the source as it was read."""
    file = ("terms.pdf", content or pdf("Refunds take five days."))
    added = ok(admin.post("sources", files={"file": file})).json()
    return admin.read(f"sources/{added['id']}")


def context_over_mcp(url, key, tls=False):
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    async def ask():
        headers = {"Authorization": f"Bearer {key}"}
        async with (
            httpx2.AsyncClient(headers=headers, verify=tls, timeout=60, trust_env=False) as http,
            Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client,
        ):
            return await client.call_tool("get_context", {"work": "Write a quote"})

    return asyncio.run(ask()).content[0].text
