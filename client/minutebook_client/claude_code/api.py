"""One request to the API, with the standard library alone."""

import json
from urllib.parse import urlsplit

from minutebook_client.claude_code import Trouble


class Api:
    def __init__(self, connection: dict, timeout: float) -> None:
        self._url, self._key, self._timeout = connection["url"], connection["key"], timeout

    def get(self, path: str) -> dict:
        return self._call("GET", path, b"")

    def post(self, path: str, **body: object) -> dict:
        return self._call("POST", path, json.dumps(body).encode())

    def _call(self, method: str, path: str, body: bytes) -> dict:
        headers = {
            "Authorization": f"Bearer {self._key}",
            "Content-Type": "application/json",
            "User-Agent": "minutebook-client",
        }
        send = _over_tls if urlsplit(self._url).scheme == "https" else _in_the_clear
        try:
            status, content = send(
                method, f"{self._url}/api/v1/{path}", headers, body, self._timeout
            )
        except (OSError, ValueError) as error:
            raise Trouble(f"Minutebook at {self._url} didn't answer ({error}).") from error
        try:
            reply = json.loads(content)
        except ValueError:
            reply = None
        if isinstance(reply, dict) and status < 300:
            return reply
        if isinstance(reply, dict) and "code" in reply:
            said = f"Minutebook refused: {reply.get('detail')}"
            raise Trouble(said, status=status, code=reply["code"])
        raise Trouble(f"{self._url} answered {status}, and not as Minutebook does.")


def _in_the_clear(
    method: str, url: str, headers: dict[str, str], body: bytes, timeout: float
) -> tuple[int, bytes]:
    """By hand, because importing `http.client` takes twice as long as starting Python."""
    import socket

    to = urlsplit(url)
    headers = headers | {"Host": to.netloc, "Connection": "close", "Content-Length": str(len(body))}
    target = f"{to.path}?{to.query}" if to.query else to.path
    lines = [f"{method} {target} HTTP/1.1", *map(": ".join, headers.items()), "", ""]
    # As bytes, the name needs no IDNA tables.
    address = ((to.hostname or "").encode(), to.port or 80)
    with socket.create_connection(address, timeout) as server:  # type: ignore[arg-type]
        server.sendall("\r\n".join(lines).encode() + body)
        with server.makefile("rb") as reply:
            status = reply.readline().partition(b" ")[2][:3]
            if not status.isdigit():
                raise ConnectionError("no HTTP reply came")
            head = b"".join(iter(lambda: reply.readline().strip(), b"")).lower()
            if b"transfer-encoding:chunked" not in head.replace(b" ", b""):
                return int(status), reply.read()
            chunks = []
            while size := int(reply.readline().partition(b";")[0], 16):
                chunks.append(reply.read(size + len(b"\r\n"))[:size])
            return int(status), b"".join(chunks)


def _over_tls(
    method: str, url: str, headers: dict[str, str], body: bytes, timeout: float
) -> tuple[int, bytes]:
    from http.client import HTTPException
    from urllib import request

    # It has no handler for redirects, which would take the key elsewhere.
    opener = request.OpenerDirector()
    opener.add_handler(request.ProxyHandler())
    opener.add_handler(request.HTTPSHandler())
    try:
        asked = request.Request(url, body or None, headers, method=method)
        with opener.open(asked, timeout=timeout) as reply:
            return reply.status, reply.read()
    except HTTPException as error:
        raise ConnectionError(repr(error)) from error
