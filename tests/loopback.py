"""An HTTP server on loopback, for tests that need the real network stack."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        with suppress(ConnectionError):  # Clients under test hang up on purpose.
            self.server.respond(self)

    do_POST = do_GET

    def send(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def trickle(self, start=b"HTTP/1.0 200 OK\r\n\r\n"):
        """Send a space now and then, until the client or the server stops."""
        self.wfile.write(start)
        while not self.server.stopping.wait(0.02):
            self.wfile.write(b" ")

    def log_message(self, *args):
        pass


class LoopbackServer:
    """A context manager that calls `respond(handler)` for each request."""

    def __init__(self, respond):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.respond = respond
        self._server.stopping = threading.Event()
        self.port = self._server.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.host}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.stopping.set()
        self._server.shutdown()
        self._server.server_close()
