"""Ways to stall a company for exactly as long as a test wants."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx2
from django.db import connection, transaction

from governance.lib import locks
from memory import sql
from tests.running import PATIENCE
from tests.scripted_model import ScriptedModel

HANGS = "hangs"


class Hanging(ScriptedModel):
    """A model, and a web site. Pages and the model named `HANGS` answer only once `released`."""

    def __init__(self):
        super().__init__()
        self.released, self.held = threading.Event(), []
        self.answer = self._answer

    def __exit__(self, *exception):
        self.released.set()
        super().__exit__(*exception)

    def _hang(self, what):
        self.held.append(what)
        self.released.wait(2 * PATIENCE)

    def _respond(self, handler):
        if handler.command == "POST":
            return super()._respond(handler)
        if HANGS in handler.path:
            self._hang(handler.path)
        return handler.send(200, handler.path.encode(), {"Content-Type": "text/plain"})

    def _answer(self, body):
        if body["model"] == HANGS:
            self._hang(body)
        if "citations" in json.dumps(body):
            return {"answer": "Five days [1].", "citations": [1]}
        return {"lesson": "Quote totals with tax included.", "same_as": None}


class Calls(ThreadPoolExecutor):
    """Makes requests over HTTP, at once or in the background."""

    def __init__(self, url):
        super().__init__(64)
        self.url = url
        self.http = httpx2.Client(base_url=url, timeout=PATIENCE, trust_env=False)

    def __exit__(self, *exception):
        super().__exit__(*exception)
        self.http.close()

    def post(self, api, path, /, **body):
        headers = {"Authorization": f"Bearer {api.key}"}
        headers |= {"Minutebook-Session": api.session} if api.session else {}
        return self.http.post(f"/api/v1/{path}", json=body, headers=headers)

    def start(self, api, path, /, **body):
        return self.submit(self.post, api, path, **body)

    def page(self, cookie, path, form=None):
        token = "a" * 32
        headers = {"Cookie": f"sessionid={cookie}; csrftoken={token}", "X-CSRFToken": token}
        return self.http.request("POST" if form else "GET", path, data=form, headers=headers)


def cookie_of(person):
    return person.browser().cookies["sessionid"].value


@contextmanager
def holding(take):
    """Keep the locks that `take` gets, on a connection of another thread."""
    taken, done = threading.Event(), threading.Event()

    def hold():
        try:
            with transaction.atomic():
                take()
                taken.set()
                done.wait(2 * PATIENCE)
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        held = pool.submit(hold)
        try:
            assert taken.wait(PATIENCE), held.exception(0)
            yield
        finally:
            done.set()


def locked(cast):
    """As during a long withdrawal."""
    return holding(lambda: locks.whole_company(cast.company.id))


def waiting_for_locks():
    return sql.rows("SELECT count(*) FROM pg_locks WHERE NOT granted")[0][0]


def use_model(cast, name):
    cast.company.model = name
    cast.company.save(update_fields=["model"])
