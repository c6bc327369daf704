"""Reads pages as a person would, and sends their forms as they stand."""

import html
import re

from django.utils.html import strip_tags

from tests.cast import Api


def words_on(response):
    assert response.status_code == 200, response.status_code
    main = response.text.partition("<main")[2].partition(">")[2].partition("</main>")[0]
    return " ".join(html.unescape(strip_tags(main.replace("</d", " </d"))).split())


def on_one_line(page):
    """The page's HTML, without the line breaks that only lay out its templates."""
    return re.sub(r"\s*\n\s*", " ", re.sub(r"(?<=>)\s*\n\s*|\s*\n\s*(?=<)", "", page))


def address(thing, route=""):
    """The page of a note, or of the session that an `Api` works in."""
    home = f"sessions/{thing.session}" if isinstance(thing, Api) else f"notes/{thing['id']}"
    return f"/admin/{home}/{route}/" if route else f"/admin/{home}/"


def digest_on(preview):
    return {"digest": re.search(r'name="digest"\s+value="(\w+)"', preview.text)[1]}


def as_shown(preview):
    """The form of a withdrawal's preview, with no tick changed."""
    hidden = re.findall(r'name="(previewed|copies)"\s+value="([\w-]+)"', preview.text)
    form = {name: [id_ for one, id_ in hidden if one == name] for name, _ in hidden}
    ticked = [id_ for id_, tick in offered_on(preview).items() if tick]
    return form | digest_on(preview) | {"also": ticked}


def withdraw(cast, root):
    """Returns the address of the batch."""
    browser, page = cast.admin.browser(), address(root, "withdraw")
    response = browser.post(page, as_shown(browser.get(page)))
    assert response.status_code == 302, words_on(response)
    return response.url


def put_back(cast, batch):
    return cast.admin.browser().post(batch, follow=True)


def offered_on(preview):
    """Whether each related item is ticked, by its id."""
    boxes = re.findall(r'name="also"\s+value="([\w-]+)"([^>]*)>', preview.text)
    return {item_id: "checked" in rest for item_id, rest in boxes}


def erase_at(cast, page, *, keep=()):
    browser = cast.admin.browser()
    ticked = {item_id for item_id, tick in offered_on(browser.get(page)).items() if tick}
    also = list(ticked - {item["id"] for item in keep})
    response = browser.post(page, {"also": also, "understood": "on"})
    assert response.status_code == 302, words_on(response)


def erase(cast, note, **choice):
    erase_at(cast, address(note, "erase"), **choice)
