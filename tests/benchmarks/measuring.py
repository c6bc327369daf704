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
        self.key = key
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        super().__init__(url, headers | ({"Minutebook-Session": session} if session else {}))

    def get(self, path):
        return json.loads(self.send("GET", f"/api/v1/{path}"))

    def post(self, path, /, **body):
        return json.loads(self.send("POST", f"/api/v1/{path}", body))


def timings(rounds, **calls):
    """The milliseconds of each call. They take turns, so any noise falls on all alike."""
    times = {name: [] for name in calls}
    for turn in range(-5, rounds):
        for name, call in calls.items():
            start = time.perf_counter()
            call()
            if turn >= 0:
                times[name].append(1000 * (time.perf_counter() - start))
    return times


def medians(rounds, **calls):
    return {name: statistics.median(taken) for name, taken in timings(rounds, **calls).items()}


def spread(times):
    p95 = statistics.quantiles(times, n=20)[-1]
    return f"p50 {statistics.median(times):.1f} ms, p95 {p95:.1f} ms"


def report(what, value, baseline, target, unit="ms", *, at_least=False):
    ratio = value / baseline
    verdict = _verdict(ratio, target, at_least) if target else ""
    print(f"  {what:58}{value:8.2f} /{baseline:7.2f} {unit:3}= {ratio:5.2f}{verdict}", flush=True)


def report_share(what, share, target):
    print(f"  {what:58}{100 * share:8.1f} %{_verdict(100 * share, target, True)}", flush=True)


def _verdict(value, target, at_least):
    met = value >= target if at_least else value <= target
    return f"  (at {'least' if at_least else 'most'} {target}: {'met' if met else 'MISSED'})"
