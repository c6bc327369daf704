"""Getting what is at an address, within the limits of `outbound`."""

from dataclasses import dataclass
from http.client import responses
from pathlib import PurePosixPath

import httpx2

from governance.errors import Invalid
from governance.lib import network_errors, outbound

SECONDS = 20

_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; Minutebook)",
    "Accept": "text/html, application/xhtml+xml, application/pdf, text/*;q=0.9, */*;q=0.5",
}


@dataclass(frozen=True)
class Fetched:
    # The address after redirects.
    url: str
    name: str
    content: bytes
    media_type: str
    charset: str


def fetch(url: str) -> Fetched:
    response = _get(url.strip())
    status = response.status_code
    if not response.is_success:
        advice = (
            "If it needs a sign-in, clip the page, or save it and add the file."
            if status in (401, 403)
            else "Check the address, or try again later."
        )
        answer = f"{status} {responses.get(status, '')}".strip()
        raise _failed(f"{response.url.host} answered {answer}. {advice}")
    return Fetched(
        url=str(response.url),
        name=PurePosixPath(response.url.path).name,
        content=response.content,
        media_type=response.headers.get("Content-Type", "").partition(";")[0].strip().lower(),
        charset=response.charset_encoding or "",
    )


def _get(url: str) -> httpx2.Response:
    answered: list[httpx2.Response] = []
    try:
        outbound.check_url(url)
        with outbound.client(timeout=SECONDS, max_bytes=outbound.MAX_BYTES) as http:
            http.event_hooks["response"].append(answered.append)
            return http.get(url, headers=_HEADERS)
    except outbound.AddressRefused as error:
        lead = "The page redirects to an address that can't be fetched. " if answered else ""
        raise Invalid(f"{lead}{error}", code="address_refused") from error
    except outbound.ResponseTooLarge as error:
        megabytes = outbound.MAX_BYTES // 2**20
        raise Invalid(f"The page is over {megabytes} MB.", code="too_large") from error
    except httpx2.TimeoutException as error:
        raise _failed(f"The page didn't arrive within {SECONDS} seconds.") from error
    except httpx2.TooManyRedirects as error:
        raise _failed(f"The address redirects over {outbound.MAX_REDIRECTS} times.") from error
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        # The last two come from a redirect to a malformed address.
        cause = network_errors.cause_of(error)
        raise _failed(f"The page couldn't be fetched: {cause}.") from error


def _failed(message: str) -> Invalid:
    return Invalid(message, code="fetch_failed")
