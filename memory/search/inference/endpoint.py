"""Posting JSON to the operator's model endpoint, with a limit on the whole wait.

A client's timeout starts again with every byte, and a blocked thread can't be stopped. So requests
run on an event loop, where one that is late is cancelled and its connection closed.
"""

import asyncio
import threading
import weakref
from time import monotonic
from typing import Any

import httpx2

from memory.search.inference import addresses
from memory.search.inference.availability import ModelUnavailable
from memory.search.inference.complaints import Complaint, parsed
from memory.search.inference.quoting import quotable, with_quote

MAX_BYTES = 64 * 1024 * 1024


class TooSlow(ModelUnavailable):
    pass


class ErrorStatus(ModelUnavailable):
    """The endpoint answered with an error. `quoted` is as much of its message as may be shown."""

    def __init__(self, label: str, status: int, quoted: str) -> None:
        how = f"HTTP {status}" if status >= 300 else "with an error inside its reply"
        super().__init__(with_quote(f"The {label} answered {how}.", quoted))
        self.status = status


class Endpoint:
    """Safe to share between threads, but not across a fork."""

    def __init__(self, label: str, url: str, key: str) -> None:
        self._label = label
        self._url = url
        self._key = key.strip()
        self._starting = threading.Lock()
        self._connection: tuple[asyncio.AbstractEventLoop, httpx2.AsyncClient] | None = None

    def post(self, body: dict[str, Any], texts: list[str], deadline: float) -> Any:
        """Return the answer's JSON, by a deadline on the monotonic clock.

        `texts` are the words of memory in the body, which no error may repeat.
        """
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelUnavailable(f"The key for the {self._label} has characters that no key has.")
        loop, client = self.start()
        request = asyncio.run_coroutine_threadsafe(self._post(client, body), loop)
        try:
            status, content = request.result(max(0, deadline - monotonic()))
        except TimeoutError:
            raise TooSlow(f"The {self._label} took too long.") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, ExceptionGroup) as error:
            raise ModelUnavailable(f"The {self._label} couldn't be reached.") from error
        finally:
            request.cancel()
        answer = parsed(content.decode("utf-8-sig", "replace"))
        if status >= 300 or (isinstance(answer, dict) and answer.get("error")):
            secrets = addresses.secrets_of(self._url, self._key)
            quoted = quotable(Complaint(status, answer).message, secrets, texts)
            raise ErrorStatus(self._label, status, quoted)
        if isinstance(answer, str):
            raise ModelUnavailable(f"The {self._label} didn't answer in JSON.")
        return answer

    def start(self) -> tuple[asyncio.AbstractEventLoop, httpx2.AsyncClient]:
        with self._starting:
            if self._connection is None:
                client = self._new_client()
                loop = asyncio.new_event_loop()
                threading.Thread(
                    target=_serve, args=(loop, client), name="model-endpoint", daemon=True
                ).start()
                weakref.finalize(self, loop.call_soon_threadsafe, loop.stop).atexit = False
                self._connection = (loop, client)
            return self._connection

    def _new_client(self) -> httpx2.AsyncClient:
        try:
            return httpx2.AsyncClient(timeout=None)
        except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
            raise ModelUnavailable(
                f"The {self._label} can't be reached with the proxy or certificate settings."
            ) from error

    async def _post(
        self, client: httpx2.AsyncClient, body: dict[str, Any]
    ) -> tuple[int, bytearray]:
        headers = addresses.key_headers(self._url, self._key)
        # The client keeps only Authorization from following a redirect to another host.
        follows = headers.keys() <= {"Authorization"}
        content = bytearray()
        async with client.stream(
            "POST", self._url, json=body, headers=headers, follow_redirects=follows
        ) as response:
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > MAX_BYTES:
                    raise ModelUnavailable(f"The {self._label} sent too large an answer.")
        return response.status_code, content


def _serve(loop: asyncio.AbstractEventLoop, client: httpx2.AsyncClient) -> None:
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.get_loop().run_forever()
        runner.run(client.aclose())
