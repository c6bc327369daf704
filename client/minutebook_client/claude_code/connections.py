"""The saved connections: which server, key and project Claude Code uses in which folder."""

import json
import os
from pathlib import Path
from urllib.parse import urlsplit

from minutebook_client.claude_code import Trouble, files

NOT_CONNECTED = (
    "You have no Minutebook key for this folder. Run `minutebook-client connect claude-code`."
)
_NARROWEST_LAST = ("user", "project", "local")
_FIELDS = {"scope", "folder", "url", "key", "project", "owner"}


def path() -> Path:
    return files.config_folder() / "connections.json"


def saved() -> list[dict]:
    try:
        found = json.loads(path().read_bytes())["connections"]
        if all(set(one) >= _FIELDS and one["scope"] in _NARROWEST_LAST for one in found):
            return found
    except FileNotFoundError:
        return []
    except (ValueError, KeyError, TypeError):
        pass
    raise Trouble(f"{path()} is damaged. Delete it, and connect again.")


def project_folder() -> Path:
    return Path(os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd()).resolve()


def covering(folder: Path) -> list[dict]:
    """Return the connections that apply in a folder, the nearest last."""
    found = [one for one in saved() if not one["folder"] or folder.is_relative_to(one["folder"])]
    return sorted(found, key=lambda one: (len(one["folder"]), _NARROWEST_LAST.index(one["scope"])))


def for_folder(folder: Path) -> dict | None:
    return next(reversed(covering(folder)), None)


def checked_url(url: str) -> str:
    url = url.strip().rstrip("/").removesuffix("/api/v1").removesuffix("/mcp")
    if not url:
        raise Trouble("The server's address is missing. Set MINUTEBOOK_URL.")
    try:
        parts = urlsplit(url)
        plain = url.isascii() and url.isprintable() and not set(url) & set(" @?#")
        if plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    except ValueError:
        pass
    raise Trouble("The server's address should look like https://memory.example.com.")


def checked_key(key: str) -> str:
    key = key.strip()
    if not key:
        raise Trouble("An agent's key is missing. Set MINUTEBOOK_KEY.")
    if not (key.isascii() and key.isprintable()):
        raise Trouble("The key holds characters that no key has. Copy it again.")
    return key
