"""Real processes on the test's database, which die if they use too much memory or processor."""

import http.client
import json
import resource
import tempfile
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from django.db import connection

from config import embedded, home
from tests.running import PATIENCE, Home, wait_for

MB = 1024**2
# For each process, over its whole life.
MEMORY = 700 * MB
PROCESSOR_SECONDS = 45


def _cap():
    # Only the soft limits, because a parser's child sets hard ones of its own.
    for name, most in (resource.RLIMIT_DATA, MEMORY), (resource.RLIMIT_CPU, PROCESSOR_SECONDS):
        resource.setrlimit(name, (most, resource.getrlimit(name)[1]))


def database_url():
    """Of the test's own database, for another process."""
    options = embedded.server().connection_options()
    url = "postgresql://{user}:{password}@{host}:{port}/".format_map(
        {name: quote(str(value), safe="") for name, value in options.items()}
    )
    return url + connection.settings_dict["NAME"]


@contextmanager
def capped(*command, env=None, ready=""):
    # NumPy would reserve memory for a thread on each core.
    settings = {"DATABASE_URL": database_url(), "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.NamedTemporaryFile("a") as log:
        output = Path(log.name).read_text
        process = Home(home.home(), settings | (env or {})).start(
            *command, stdout=log, stderr=log, preexec_fn=_cap
        )
        try:
            wait_for(lambda: ready in output() or process.poll() is not None)
            assert process.poll() is None, output()
            yield process
            assert process.poll() is None and "MemoryError" not in output(), output()
        finally:
            process.terminate()
            process.wait(PATIENCE)


@dataclass(frozen=True)
class Reply:
    status: int
    body: dict

    @property
    def refusal(self):
        """Its words, from a problem document, a JSON-RPC error or a tool's error."""
        if result := self.body.get("result"):
            assert result["isError"], result
            return result["content"][0]["text"]
        assert 400 <= self.status < 500, self.body
        return self.body["error"]["message"] if "error" in self.body else self.body["detail"]


@dataclass(frozen=True)
class Caller:
    port: int
    key: str
    session: str = ""

    def send(self, path, body, headers=None):
        """A body in pieces is chunked, unless the headers give its length."""
        usual = {
            "Authorization": f"Bearer {self.key}",
            "Minutebook-Session": self.session,
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        }
        with closing(
            http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        ) as server:
            # The server needn't wait for the end of what it has refused.
            with suppress(BrokenPipeError, ConnectionResetError):
                server.request("POST", path, body, usual | (headers or {}))
            reply = server.getresponse()
            return Reply(reply.status, json.loads(reply.read()))

    def post(self, route, /, **fields):
        return self.send(f"/api/v1/{route}", json.dumps(fields))

    def tool(self, name, /, **arguments):
        return self.send("/mcp", tool_call(name, json.dumps(arguments)))

    def upload(self, route, name, pieces, headers=None):
        disposition = f'Content-Disposition: form-data; name="file"; filename="{name}"'
        form = [f"--edge\r\n{disposition}\r\n\r\n".encode(), *pieces, b"\r\n--edge--\r\n"]
        as_form = {"Content-Type": "multipart/form-data; boundary=edge"}
        return self.send(f"/api/v1/{route}", iter(form), as_form | (headers or {}))


def tool_call(name, arguments):
    params = f'{{"name": "{name}", "arguments": {arguments}}}'
    return f'{{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {params}}}'
