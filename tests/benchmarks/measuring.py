import http.client
import json
import statistics
import time
from urllib.parse import urlsplit


class Connection:
    """One kept-alive HTTP connection, with as little client overhead as Python offers."""

    def __init__(self, url, headers):
        self.address, self.headers = urlsplit(url).netloc, headers
        self.http = http.client.HTTPConnection(self.address)
        self.used_at = time.monotonic()

    def send(self, method, path, body=None):
        # The server closes a connection that has been idle for a few seconds.
        if time.monotonic() - self.used_at > 2:
            self.http.close()
        self.http.request(method, path, body and json.dumps(body).encode(), self.headers)
        response = self.http.getresponse()
        content = response.read()
        self.used_at = time.monotonic()
        assert response.status < 300, (path, response.status, content[:500])
        return content


class Api(Connection):
    def __init__(self, url, key, session=None):
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        super().__init__(url, headers | ({"Minutebook-Session": session} if session else {}))

    def get(self, path):
        return json.loads(self.send("GET", f"/api/v1/{path}"))

    def post(self, path, **body):
        return json.loads(self.send("POST", f"/api/v1/{path}", body))


def medians(rounds, **calls):
    """Median milliseconds of each call. They take turns, so any noise falls on all alike."""
    times = {name: [] for name in calls}
    for turn in range(-5, rounds):
        for name, call in calls.items():
            start = time.perf_counter()
            call()
            if turn >= 0:
                times[name].append(1000 * (time.perf_counter() - start))
    return {name: statistics.median(taken) for name, taken in times.items()}


def report(what, value, baseline, target, unit="ms"):
    ratio = value / baseline
    verdict = "met" if ratio <= target else "MISSED"
    print(
        f"  {what:58}{value:8.1f} /{baseline:7.1f} {unit:3}= {ratio:5.2f}"
        f"  (at most {target}: {verdict})",
        flush=True,
    )
