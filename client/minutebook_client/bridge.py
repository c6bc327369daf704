"""Carries MCP between standard input and output and the server's `/mcp`.

The server keeps nothing between requests and sends none of its own, so each line is one POST.
"""

import base64
import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import httpx

from minutebook_client.claude_code import Trouble, connections

_AT_ONCE = 16
_TIMEOUT = httpx.Timeout(120, connect=10)
_VERSION = "io.modelcontextprotocol/protocolVersion"
_PARSE_ERROR, _INVALID_REQUEST, _INTERNAL_ERROR = -32700, -32600, -32603

Message = dict[str, Any]


def main(*, for_claude_code: bool) -> None:
    if for_claude_code:
        saved = connections.for_folder(connections.project_folder())
        if not saved:
            raise Trouble(connections.NOT_CONNECTED)
        url, key, session = saved["url"], saved["key"], ""
    else:
        url, key, session = (
            os.environ.get(f"MINUTEBOOK_{name}", "").strip() for name in ("URL", "KEY", "SESSION")
        )
    if not (session.isascii() and session.isprintable()):
        raise Trouble("MINUTEBOOK_SESSION should be a session's id.")
    url = connections.checked_url(url)
    headers = {
        "Authorization": f"Bearer {connections.checked_key(key)}",
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
    } | ({"Minutebook-Session": session} if session else {})
    with (
        httpx.Client(headers=headers, timeout=_TIMEOUT, trust_env=url.startswith("https")) as http,
        ThreadPoolExecutor(_AT_ONCE) as threads,
    ):
        bridge = Bridge(http, f"{url}/mcp")
        for line in sys.stdin.buffer:
            if line.strip():
                threads.submit(bridge.carry, line)


class Bridge:
    def __init__(self, http: httpx.Client, address: str) -> None:
        self._http, self._address = http, address
        self._agreed_version = ""
        self._writing = threading.Lock()

    def carry(self, line: bytes) -> None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            return self._write(_error(None, _PARSE_ERROR, "This line isn't JSON."))
        if not isinstance(message, dict) or not isinstance(message.get("method"), str):
            said = "Send one JSON-RPC request or notification on each line."
            its_id = message.get("id") if isinstance(message, dict) else None
            return self._write(_error(its_id, _INVALID_REQUEST, said))
        try:
            reply = self._exchange(message, line)
        except Exception as error:  # noqa: BLE001 - or the host would wait for ever.
            said = f"No answer from Minutebook at {self._address}: {error or type(error).__name__}"
            reply = _error(None, _INTERNAL_ERROR, said)
        if "id" in message:
            # A refusal that comes before the server has read the body has no id.
            return self._write(reply | {"id": message["id"]})
        if "error" in reply:
            print(f"{message['method']}: {reply['error']}", file=sys.stderr)
        return None

    def _exchange(self, message: Message, line: bytes) -> Message:
        response = self._http.post(self._address, content=line, headers=self._headers(message))
        if response.is_success and "id" not in message:
            return {}
        try:
            reply = dict(response.json())
        except (TypeError, ValueError):
            reply = {}
        if "jsonrpc" not in reply:
            said = reply.get("detail") or f"{self._address} answered {response.status_code}."
            code = f" ({reply['code']})" if "code" in reply else ""
            return _error(None, _INTERNAL_ERROR, f"{said}{code}")
        if message["method"] == "initialize" and "result" in reply:
            self._agreed_version = reply["result"]["protocolVersion"]
        return reply

    def _headers(self, message: Message) -> dict[str, str]:
        """Over HTTP, the protocol repeats parts of the body as headers."""
        params = _object(message.get("params"))
        headers = {
            "MCP-Protocol-Version": _object(params.get("_meta")).get(_VERSION)
            or self._agreed_version,
            "Mcp-Method": message["method"],
            "Mcp-Name": params.get("name") or params.get("uri"),
        }
        return {name: _as_header(str(value)) for name, value in headers.items() if value}

    def _write(self, reply: Message) -> None:
        with self._writing:
            print(json.dumps(reply), flush=True)


def _object(value: object) -> Message:
    return value if isinstance(value, dict) else {}


def _as_header(value: str) -> str:
    if value.isascii() and value.isprintable() and value == value.strip():
        return value
    return f"=?base64?{base64.b64encode(value.encode(errors='replace')).decode()}?="


def _error(its_id: object, code: int, said: str) -> Message:
    return {"jsonrpc": "2.0", "id": its_id, "error": {"code": code, "message": said}}
