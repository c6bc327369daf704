"""How an OpenAI-compatible endpoint is addressed, for chat, embeddings and reranking alike."""

import re
from urllib.parse import parse_qsl, unquote

OPENAI_URL = "https://api.openai.com/v1"

# Azure's portal, among others, shows the address of a route where a base URL is wanted.
_ROUTE = re.compile(r"/(?:chat/completions|embeddings)$")
_PASSWORD = re.compile(r"://[^/:]*:([^/]+)@")


def base_of(url: str) -> str:
    """Return a base URL with no query, route or final slash, so that a route can be added."""
    address = url.strip().partition("#")[0].partition("?")[0]
    return _ROUTE.sub("", address.rstrip("/")) if url else OPENAI_URL


def query_of(url: str) -> dict[str, str]:
    """Return the parameters that every request to this address must keep."""
    return dict(parse_qsl(url.strip().partition("#")[0].partition("?")[2], keep_blank_values=True))


def secrets_of(url: str, key: str) -> list[str]:
    """Return the key, and whatever in the address may be another."""
    in_query = [value for name, value in query_of(url).items() if name != "api-version"]
    return [key, *in_query, *map(unquote, _PASSWORD.findall(url))]


def key_headers(url: str, key: str) -> dict[str, str]:
    """Return the headers that carry a key. Azure's dated API reads it from one of its own."""
    if not key:
        return {}
    bearer = {"Authorization": f"Bearer {key}"}
    return bearer | {"api-key": key} if "api-version" in query_of(url) else bearer
