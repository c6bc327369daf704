"""One request to a chat endpoint, with the client's own retries."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from governance.lib.waiting import within
from governance.llm.failures import BadSettings, ErrorStatus, ModelFailure, TooSlow
from governance.llm.replies import Completion
from memory.search.inference import addresses
from memory.search.inference.complaints import Complaint
from memory.search.inference.quoting import quotable

if TYPE_CHECKING:
    import httpx2

CONNECT_SECONDS = 10
RETRIES = 2
MAX_RESPONSE_BYTES = 4 * 1024 * 1024

_NEUTRAL_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length"}
_NEUTRAL_HEADERS |= {"x-stainless-raw-response"}  # The openai client reads this one back.


@dataclass(frozen=True)
class Endpoint:
    model: str
    base_url: str  # Empty for OpenAI.
    api_key: str = field(repr=False)  # Empty for a server that needs none.
    from_operator: bool  # Otherwise a company chose the address, and it must be public.

    @property
    def secrets(self) -> list[str]:
        return addresses.secrets_of(self.base_url, self.api_key)


def check(endpoint: Endpoint) -> None:
    """Refuse settings that can't work, before anything is sent."""
    key = endpoint.api_key.strip()
    if not endpoint.base_url and not key:
        raise BadSettings("The model settings need an AI key, or the base URL of a server.")
    if not (key.isascii() and key.isprintable()):
        raise BadSettings("The AI key holds characters that no key has, so enter it again.")


class Exchange:
    """A request and what came of each try. The client tries again after failures that may pass."""

    def __init__(self, endpoint: Endpoint, parameters: dict[str, Any]) -> None:
        self._endpoint = endpoint
        self._parameters = parameters
        self._complaint: Complaint | None = None
        # Each answer that may have been charged for, even one that ended in an error.
        self.answers: list[Completion] = []

    def send(self, seconds: float) -> Completion:
        """Return the endpoint's answer, or raise ModelFailure."""
        # Imported here because openai takes about a second, and most processes never need it.
        import httpx2
        import openai

        from governance.lib import outbound

        try:
            with (
                self._http_client(seconds) as http_client,
                openai.OpenAI(
                    base_url=addresses.base_of(self._endpoint.base_url),
                    default_query=addresses.query_of(self._endpoint.base_url),
                    api_key="unused",
                    http_client=http_client,
                    timeout=httpx2.Timeout(seconds, connect=CONNECT_SECONDS),
                    max_retries=RETRIES,
                ) as client,
            ):
                create = client.chat.completions.with_raw_response.create
                # A server that sends a space now and then never trips the client's own timeout.
                within(seconds, lambda: create(model=self._endpoint.model, **self._parameters))
                return self.answers[-1]
        # The time may run out while the client waits as an error told it to.
        except (
            openai.APIStatusError,
            openai.APITimeoutError,
            httpx2.TimeoutException,
            TimeoutError,
        ):
            failure = self._refusal() or TooSlow()
        except outbound.AddressRefused as error:
            failure = BadSettings(f"The model's base URL was refused. {error}")
        except httpx2.InvalidURL:
            failure = BadSettings("The model's base URL isn't a valid address.")
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            cause = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
            if isinstance(cause, httpx2.UnsupportedProtocol):
                failure = BadSettings("The model's base URL must start with http:// or https://.")
            elif isinstance(cause, outbound.ResponseTooLarge):
                failure = ModelFailure("The model's server sent far more than a reply could need.")
            else:
                failure = BadSettings("The model's server couldn't be reached.", retryable=True)
        # Raised out here so that no logged traceback carries the server's words whole.
        raise failure

    def _http_client(self, seconds: float) -> "httpx2.Client":
        import httpx2

        from governance.lib import outbound

        if self._endpoint.from_operator:
            client = httpx2.Client(verify=outbound.ssl_context())
        else:
            outbound.check_url(self._endpoint.base_url or addresses.OPENAI_URL)
            client = outbound.client(timeout=seconds, max_bytes=MAX_RESPONSE_BYTES)
        client.follow_redirects = False  # The key and the prompt go only where they were meant to.
        client.event_hooks = {"request": [self._prepare], "response": [self._read]}
        return client

    def _prepare(self, request: "httpx2.Request") -> None:
        self._complaint = None
        # The openai client adds headers from OPENAI_* variables, which aren't for this endpoint.
        for name in set(request.headers) - _NEUTRAL_HEADERS:
            del request.headers[name]
        request.headers["User-Agent"] = "Minutebook"
        key = self._endpoint.api_key.strip()
        request.headers.update(addresses.key_headers(self._endpoint.base_url, key))

    def _read(self, response: "httpx2.Response") -> None:
        """Keep what came back, and tell the client what it means, as the client goes by status."""
        answer = Completion(response.read())
        if response.is_success:
            self.answers.append(answer)
            self._complaint = answer.complaint
        else:
            self._complaint = Complaint(response.status_code, answer.body)
        if self._complaint:
            response.status_code = self._complaint.status
            if not self._complaint.may_pass:
                response.headers["x-should-retry"] = "false"

    def _refusal(self) -> ModelFailure | None:
        if (complaint := self._complaint) is None:
            return None
        # The system prompt is ours, and the rest holds what was remembered.
        prompts = [message["content"] for message in self._parameters["messages"][1:]]
        return ErrorStatus(complaint, quotable(complaint.message, self._endpoint.secrets, prompts))
