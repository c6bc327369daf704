"""Reads a page the way a browser would."""

from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.tags, self.controls, self._method = [], [], None
        self.feed(response.text)

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        self.tags.append((tag, attributes))
        if tag == "form":
            self._method = attributes.get("method", "get").lower()
        named = attributes.get("name") not in (None, "csrfmiddlewaretoken")
        if named and tag in ("input", "textarea", "select", "button"):
            self.controls.append(attributes | {"tag": tag, "sent_by": self._method})

    def controls_sent_by(self, method):
        return [control for control in self.controls if control["sent_by"] == method]

    @property
    def field_names(self):
        return {control["name"] for control in self.controls}

    @property
    def hidden_values(self):
        values = {}
        for control in self.controls:
            if control.get("type") == "hidden":
                values.setdefault(control["name"], []).append(control.get("value") or "")
        return values
