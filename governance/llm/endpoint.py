"""One request to a chat endpoint, and its failures in plain words."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from governance.lib.waiting import within

if TYPE_CHECKING:
    import httpx2

OPENAI_URL = "https://api.openai.com/v1"
CONNECT_SECONDS = 10
RETRIES = 2
MAX_RESPONSE_BYTES = 4 * 1024 * 1024

_NEUTRAL_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length"}
_NEUTRAL_HEADERS |= {"x-stainless-raw-response"}  # The openai client reads this one back.
_STATUS_MEANINGS = {
    401: "didn't accept the AI key",
    402: "says that the account is out of credit",
    403: "doesn't let this AI key use the model",
    404: "doesn't know this model, or the base URL is wrong",
    408: "took too long to answer",
    413: "says that the text is too long",
    429: "says that a rate limit or quota was reached",
}


@dataclass(frozen=True)
class Endpoint:
    model: str
    base_url: str  # Empty for OpenAI.
    api_key: str = field(repr=False)  # Empty for a server that needs none.
    from_operator: bool  # Otherwise a company chose the address, and it must be public.


class ModelFailure(Exception):
    """The model gave no usable answer. The message is for a manager, and quotes nothing."""

    # Whether a shorter question might succeed, and whether no question is likely to.
    too_long = False
    blames_settings = False

    def __init__(self, message: str, retryable: bool = False) -> None:
        super().__init__(message)
        self.retryable = retryable


class BadSettings(ModelFailure):
    """The key or the address is the likely fault, whatever was asked."""

    blames_settings = True


class WindowFull(ModelFailure):
    """The question fitted the model's window, but left no room for the whole reply."""

    def __init__(self) -> None:
        super().__init__("The model's reply was cut off, as the text is too long for this model.")
        self.too_long = True


class ErrorStatus(ModelFailure):
    """The endpoint answered with an error. Its own words may quote the key or the prompt."""

    def __init__(self, status: int, body: object) -> None:
        super().__init__(
            f"The model's server {_meaning(status, body)} (HTTP {status}).",
            retryable=status in (408, 409, 429) or status >= 500,
        )
        self.status = status
        self.body = body
        self.too_long = status == 413 or (status in (400, 422) and _about_length(body))
        self.blames_settings = not (self.retryable or self.too_long)


def check(endpoint: Endpoint) -> None:
    """Refuse settings that can't work, before anything is sent."""
    key = endpoint.api_key.strip()
    if not endpoint.base_url and not key:
        raise BadSettings("The model settings need an AI key, or the base URL of a server.")
    if not (key.isascii() and key.isprintable()):
        raise BadSettings("The AI key holds characters that no key has, so enter it again.")


def post(endpoint: Endpoint, parameters: dict[str, Any], seconds: float) -> bytes:
    """Return the body of a Chat Completions answer. The client retries failures that may pass."""
    # Imported here because openai takes about a second, and most processes never need it.
    import httpx2
    import openai

    from governance.lib import outbound

    try:
        with (
            _http_client(endpoint, seconds) as http_client,
            openai.OpenAI(
                base_url=endpoint.base_url or OPENAI_URL,
                api_key="unused",
                http_client=http_client,
                timeout=httpx2.Timeout(seconds, connect=CONNECT_SECONDS),
                max_retries=RETRIES,
            ) as client,
        ):
            create = client.chat.completions.with_raw_response.create
            # A server that sends a space now and then never trips the client's own timeout.
            response = within(seconds, lambda: create(model=endpoint.model, **parameters))
            return response.http_response.content
    except openai.APIStatusError as error:
        failure: ModelFailure = ErrorStatus(error.status_code, error.body)
    except (openai.APITimeoutError, httpx2.TimeoutException, TimeoutError):
        failure = ModelFailure("The model's server took too long to answer.", retryable=True)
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
    # Raised out here so that no logged traceback carries the server's words.
    raise failure


def _http_client(endpoint: Endpoint, seconds: float) -> "httpx2.Client":
    import httpx2

    from governance.lib import outbound

    def set_headers(request: httpx2.Request) -> None:
        # The openai client adds headers from OPENAI_* variables, which aren't for this endpoint.
        for name in set(request.headers) - _NEUTRAL_HEADERS:
            del request.headers[name]
        request.headers["User-Agent"] = "Minutebook"
        if key := endpoint.api_key.strip():
            request.headers["Authorization"] = f"Bearer {key}"

    if endpoint.from_operator:
        client = httpx2.Client(verify=outbound.ssl_context())
    else:
        outbound.check_url(endpoint.base_url or OPENAI_URL)
        client = outbound.client(timeout=seconds, max_bytes=MAX_RESPONSE_BYTES)
    client.follow_redirects = False  # The key and the prompt go only where they were meant to.
    client.event_hooks = {"request": [set_headers]}
    return client


def _meaning(status: int, body: object) -> str:
    if status in _STATUS_MEANINGS:
        return _STATUS_MEANINGS[status]
    if status < 400:
        return "redirects to another address, so enter that one as the base URL"
    if status >= 500:
        return "had an error of its own"
    if _about_length(body):
        return "says that the text is too long for this model"
    return "refused the request, so check the model's name and the base URL"


def _about_length(body: object) -> bool:
    return any(f"context{word}" in str(body) for word in (" length", "_length", " size", " window"))
