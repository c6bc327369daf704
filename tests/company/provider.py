"""OpenID Connect providers on loopback: a real one, and a stand-in that only describes itself."""

import json
from dataclasses import dataclass

import httpx2

ENDPOINTS = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")


def describe_provider(request):
    url = f"http://127.0.0.1:{request.server.server_port}"
    document = {"issuer": url} | {name: f"{url}/{name}" for name in ENDPOINTS}
    request.send(200, json.dumps(document).encode(), {"Content-Type": "application/json"})


@dataclass
class Provider:
    """The `oidc_provider_mock` server, and a person at its pages."""

    host: str
    http: httpx2.Client

    @property
    def url(self):
        return f"http://{self.host}"

    def configure(self, cast, **changes):
        form = {"issuer": self.url, "client_id": cast.slug, "secret": "client-hush"} | changes
        return cast.admin.browser().post("/admin/settings/sign-on/", form)

    def answer(self, browser, slug, email, *, sub=None, then="", **claims):
        """Sign on at the provider. Gives the address that it sends the browser back to."""
        sub = sub or f"id-{email}"
        self.http.put(f"{self.url}/users/{sub}", json={"email": email, **claims}).raise_for_status()
        asked = browser.post(f"/accounts/sign-on/{slug}/start/", {"next": then})["Location"]
        assert asked.startswith(self.url)
        return self.http.post(asked, data={"sub": sub}).headers["Location"]

    def sign_on(self, browser, slug, email, **options):
        return browser.get(self.answer(browser, slug, email, **options))
