"""The part of Notion's API that Minutebook uses, on loopback, written from Notion's reference.

with NotionStandIn() as notion:
    settings.MINUTEBOOK_NOTION_URL = notion.url
    page = notion.add_page("Refunds", block("paragraph", "They take five days."))
    reader.notion_page(notion.token, page)
"""

import json
import re
from urllib.parse import parse_qsl, urlsplit
from uuid import UUID, uuid4

from tests.loopback import LoopbackServer

VERSIONS = ("2022-06-28", "2025-09-03")
ERROR_CODES = {
    400: "validation_error",
    401: "unauthorized",
    403: "restricted_resource",
    404: "object_not_found",
    429: "rate_limited",
    500: "internal_server_error",
    503: "service_unavailable",
}


def rich_text(text):
    content = {"content": text, "link": None}
    return [{"type": "text", "text": content, "plain_text": text, "href": None}]


def block(kind, text=None, *children, **fields):
    if text is not None:
        fields["rich_text"] = rich_text(text)
    return {"object": "block", "id": str(uuid4()), "type": kind, kind: fields, "inside": children}


def table(*rows):
    cells = [block("table_row", cells=[rich_text(cell) for cell in row]) for row in rows]
    return block("table", None, *cells, table_width=len(rows[0]), has_column_header=True)


class Refused(Exception):
    def __init__(self, status, message, code=None, headers=None):
        self.status, self.headers = status, headers or {}
        code = code or ERROR_CODES[status]
        self.body = {"object": "error", "status": status, "code": code, "message": message}


class NotionStandIn(LoopbackServer):
    token = "ntn_stand_in_token"

    def __init__(self):
        super().__init__(self._respond)
        self.pages = {}
        self.children = {}
        self.requests = []
        self._failures = []

    def add_page(self, title, *blocks, shared=True, in_trash=False):
        """Returns its id. A text stands for a paragraph."""
        id = str(uuid4())
        if shared:
            self.pages[id] = {
                "object": "page",
                "id": id,
                "in_trash": in_trash,
                "url": f"https://www.notion.so/{'-'.join([*title.split(), UUID(id).hex])}",
                "properties": {"Name": {"id": "title", "type": "title", "title": rich_text(title)}},
            }
            self._store(id, blocks)
        return id

    def fail_next(self, status, times=1, retry_after=0):
        failure = Refused(status, "Try again.", headers={"Retry-After": retry_after})
        self._failures += [failure] * times

    def _store(self, parent, blocks):
        self.children[parent] = []
        for child in blocks:
            child = block("paragraph", child) if isinstance(child, str) else dict(child)
            inside = child.pop("inside")
            self.children[parent].append({**child, "has_children": bool(inside)})
            self._store(child["id"], inside)

    def _respond(self, request):
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        self.requests.append(f"{request.command} {request.path}")
        try:
            status, answer, headers = 200, self._answer(request, body), {}
        except Refused as refusal:
            status, answer, headers = refusal.status, refusal.body, refusal.headers
        headers = {"Content-Type": "application/json", **headers}
        request.send(status, json.dumps(answer).encode(), headers)

    def _answer(self, request, body):
        if request.headers["Authorization"] != f"Bearer {self.token}":
            raise Refused(401, "The token isn't valid.")
        if request.headers["Notion-Version"] not in VERSIONS:
            raise Refused(400, "Send a Notion-Version header.", code="missing_version")
        if self._failures:
            raise self._failures.pop(0)
        address = urlsplit(request.path)
        route = f"{request.command} {address.path}"
        if route == "POST /v1/search":
            options = json.loads(body or "{}")
            return _paged(self._search(options.get("query", "")), options, "page_or_data_source")
        if found := re.fullmatch(r"GET /v1/pages/([^/]+)", route):
            return _shared(self.pages, found[1])
        if found := re.fullmatch(r"GET /v1/blocks/([^/]+)/children", route):
            options = dict(parse_qsl(address.query, keep_blank_values=True))
            return _paged(_shared(self.children, found[1]), options, "block")
        raise Refused(400, "There is no such route.", code="invalid_request_url")

    def _search(self, query):
        return [
            page
            for page in reversed(self.pages.values())
            if query.lower() in page["properties"]["Name"]["title"][0]["plain_text"].lower()
        ]


def _shared(things, id):
    try:
        return things[str(UUID(id))]
    except ValueError:
        raise Refused(400, "The id must be a UUID.") from None
    except KeyError:
        raise Refused(404, f"Nothing with the id {id} is shared with this integration.") from None


def _paged(results, options, kind):
    size = int(options.get("page_size", 100))
    ids = [result["id"] for result in results]
    if not 0 < size <= 100 or ("start_cursor" in options and options["start_cursor"] not in ids):
        raise Refused(400, "The page size or the cursor isn't valid.")
    start = ids.index(options["start_cursor"]) if "start_cursor" in options else 0
    following = ids[start + size] if start + size < len(ids) else None
    return {
        "object": "list",
        "results": results[start : start + size],
        "next_cursor": following,
        "has_more": following is not None,
        "type": kind,
        kind: {},
    }
