"""`up` as an operator meets it. Each start is slow, so each test tells a longer story."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import psutil
import pytest

from tests.config.processes import child_of, postgres_of, processes_of
from tests.running import PATIENCE, running, temporary_home, wait_for


@pytest.fixture(scope="module")
def home():
    with temporary_home() as home:
        yield home


def health(server):
    with urlopen(f"{server.url}/healthz", timeout=PATIENCE) as response:
        return response.status


def start_hanging_job(server):
    """Return the process of a job that will not end by itself."""
    job = "async_task('subprocess.run', ['sleep', '600'])"
    server.manage("shell", "-c", f"from django_q.tasks import async_task; {job}")
    return wait_for(lambda: next(filter(_is_sleep, processes_of(server.home)), None))


def _is_sleep(process):
    try:
        return process.name() == "sleep"
    except psutil.NoSuchProcess:
        return False


def test_up_serves_recovers_and_stops(home):
    with running(home=home) as server:
        assert f"running at {server.url} " in server.output
        with ThreadPoolExecutor(50) as pool:
            assert list(pool.map(health, [server] * 50)) == [200] * 50
        assert f"{server.url}/setup/" in server.output

        too_much = b"x" * (8 * 1024 * 1024)
        for body in (too_much, iter([too_much])):
            with pytest.raises(HTTPError) as refusal:
                urlopen(f"{server.url}/healthz", data=body, timeout=PATIENCE)
            assert refusal.value.headers["Content-Type"] == "application/problem+json"
            assert json.load(refusal.value)["code"] == "too_large"

        postgres = postgres_of(home)
        backends = postgres.children()
        postgres.kill()
        wait_for(lambda: not any(map(_is_alive, backends)))
        assert health(server) == 200

        child_of(server, "web").kill()
        child_of(server, "qcluster").kill()
        wait_for(lambda: server.output.count("Restarting") == 2)
        assert health(server) == 200
        assert start_hanging_job(server).environ()["MINUTEBOOK_URL"] == server.url

        assert server.stop(signal.SIGINT) == 0
        wait_for(lambda: not processes_of(home))


def test_web_processes_share_the_address_and_their_counts(home):
    def scrape():
        asked = Request(f"{server.url}/metrics", headers={"Authorization": "Bearer open"})
        with urlopen(asked, timeout=PATIENCE) as response:
            return response.read().decode()

    settings = {"MINUTEBOOK_WEB_PROCESSES": "2", "MINUTEBOOK_METRICS_KEY": "open"}
    with running(settings, home=home) as server:
        children = psutil.Process(server.pid).children()
        webs = [child for child in children if "web" in child.cmdline()]
        assert len(webs) == 2
        for resting in webs:
            resting.suspend()
            try:
                urlopen(f"{server.url}/readyz", timeout=PATIENCE).close()
                counts = scrape()
            finally:
                resting.resume()

        assert 'requests_total{method="GET",route="/readyz",status="200"} 2.0' in counts


def test_a_worker_that_has_let_its_model_go_is_replaced_quietly(home):
    record = home.path / "worker"
    use_a_model = (
        "import os, pathlib; from memory.search.inference import loader; loader.IDLE_SECONDS = 0.1;"
        "model = loader.Loader('model', lambda fetch: object, keep=False); model.wait();"
        f"loader.kept = model; pathlib.Path({str(record)!r}).write_text(str(os.getpid()))"
    )
    with running(home=home) as server:
        job = f"async_task('builtins.exec', {use_a_model!r}, {{}})"
        server.manage("shell", "-c", f"from django_q.tasks import async_task; {job}")
        worker = int(wait_for(lambda: record.exists() and record.read_text()))

        wait_for(lambda: not psutil.pid_exists(worker))

        assert start_hanging_job(server)
        assert "reincarnated" not in server.output


def test_a_killed_up_takes_everything_with_it_and_the_next_one_works(home):
    with running(home=home) as server:
        start_hanging_job(server)
        server.stop(signal.SIGKILL)
        wait_for(lambda: not processes_of(home))
    with running(home=home, port=urlsplit(server.url).port) as server:
        assert health(server) == 200
        assert server.stop(signal.SIGHUP) == 0
        assert processes_of(home) == []
        assert "Traceback" not in server.output


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
