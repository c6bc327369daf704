"""Django reads the charset before any middleware runs, so these go in by the ASGI application."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from config.asgi import application


async def status_for(content_type):
    transport = httpx2.ASGITransport(application, raise_app_exceptions=False)
    async with httpx2.AsyncClient(transport=transport, base_url="http://localhost") as client:
        response = await client.get("/api/v1/me?a=1", headers={"Content-Type": content_type})
    return response.status_code


@pytest.mark.parametrize(
    "charset",
    [
        "charset=utf-8",
        "charset=nonsense",
        "charset=hex",
        "charset*=nonsense''%41",
    ],
)
def test_no_charset_gives_a_500(charset):
    # Playwright may have left an event loop running on this thread.
    with ThreadPoolExecutor(1) as pool:
        status = pool.submit(asyncio.run, status_for(f"application/json; {charset}")).result()

    assert status in (400, 401, 415)
