"""Mixed load that remembers what the server acknowledged, and a model for it to keep busy."""

import itertools
import secrets
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.installs.journey import Caller
from tests.scripted_model import ScriptedModel


def words():
    return " ".join(secrets.token_hex(3) for _ in range(6))


class SlowModel(ScriptedModel):
    """No two lessons are alike, so one that is drafted twice can't be dropped as a repeat."""

    def __init__(self):
        super().__init__()
        self.answer = self._lesson
        self.callers = set()  # The ports of those who are waiting for a chat reply.
        self.awake = threading.Event()
        self.awake.set()

    def __exit__(self, *exception):
        self.awake.set()
        super().__exit__(*exception)

    def _lesson(self, body):
        if "existing_lessons" not in str(body):
            return {"facts": []}
        time.sleep(0.5)
        self.awake.wait()
        return {"lesson": f"Check {words()}.", "same_as": None}

    def _respond(self, handler):
        port = handler.client_address[1]
        if "chat" in handler.path:
            self.callers.add(port)
        try:
            super()._respond(handler)
        finally:
            self.callers.discard(port)


class Traffic:
    """A context manager. A caller whose request fails sends it again, as the client would."""

    def __init__(self, url, keys):
        self.url, self.keys = url, keys
        self.agents = [slug for slug in keys if slug != "admin"]
        self.notes = {}  # The text of each id and version.
        self.messages = []
        self.feedback = []
        self.answers = Counter()
        self._stopping = threading.Event()

    def __enter__(self):
        self._pool = ThreadPoolExecutor(8)
        jobs = (self._save, self._save, self._edit, self._talk, self._read, self._give_feedback)
        self._running = [
            self._pool.submit(job, Caller(self.url, self.keys[slug]))
            for job, slug in zip(jobs, self.agents, strict=False)
        ]
        return self

    def __exit__(self, *exception):
        self._stopping.set()
        self._pool.shutdown()
        self.raise_failures()

    def raise_failures(self):
        for job in self._running:
            if job.done():
                job.result()

    def _every(self, seconds):
        while not self._stopping.wait(seconds):
            yield

    def _send(self, caller, path, **body):
        headers = {"Idempotency-Key": secrets.token_hex()}
        for _ in range(600):
            try:
                response = caller.post(path, json=body, headers=headers)
            except httpx.TransportError:
                self.answers["cut off"] += 1
            else:
                self.answers[response.status_code] += 1
                if response.is_success:
                    return response.json()
                assert response.status_code == 503, (path, response.status_code, response.text)
            time.sleep(0.2)
        raise AssertionError(f"{path} was never acknowledged.")

    def _save(self, caller, **fields):
        for _ in self._every(0.3):
            text = f"Remember {words()}."
            note = self._send(caller, "notes", text=text, **fields)
            assert (note["id"], note["version"]) not in self.notes
            self.notes[note["id"], note["version"]] = text

    def _edit(self, caller):
        self._save(caller, key="always-changing")

    def _talk(self, caller):
        session = self._send(caller, "sessions", work="Talk")["id"]
        for _ in self._every(0.4):
            message = {"role": "assistant", "content": f"I said {words()}."}
            self._send(caller, f"sessions/{session}/messages", messages=[message])
            self.messages.append(message["content"])

    def _read(self, caller):
        for _ in self._every(0.3):
            self._send(caller, "search", query=words())
            self._send(caller, "context", work=words())

    def _give_feedback(self, caller):
        caller.headers["Authorization"] = f"Bearer {self.keys['admin']}"
        for _, agent in zip(self._every(0.8), itertools.cycle(self.agents), strict=False):
            fields = {"agent": agent, "event": "changes_requested", "text": f"Mend {words()}."}
            self.feedback.append(self._send(caller, "feedback", **fields))
