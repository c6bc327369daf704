"""A provider that is down, answers nonsense or isn't at an allowed address."""

import json
import time
from urllib.parse import parse_qs, urlsplit

import jwt
import pytest

from governance.models import SignOn
from tests.company.provider import Provider, describe_provider
from tests.company.steps import opens
from tests.loopback import LoopbackServer

DISCOVERY = "/.well-known/openid-configuration"
NONSENSE = [b"<html>", b"[]", b"null", b"{}", b'{"id_token": 7, "access_token": 7}', None]


@pytest.fixture
def stand_in(acme, settings):
    """Acme's provider. Put a body in `answers` by path, or None to hang up."""

    def respond(request):
        request.rfile.read(int(request.headers.get("Content-Length", 0)))
        server.asked.append(request.path)
        if request.path not in server.answers:
            describe_provider(request)
        elif (body := server.answers[request.path]) is not None:
            request.send(200, body, {"Content-Type": "application/json"})

    with LoopbackServer(respond) as server:
        server.answers, server.asked = {}, []
        settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = [server.host]
        yield server


def configure(acme, server):
    return Provider(server.host, None).configure(acme)


def come_back(client):
    asked = client.post("/accounts/sign-on/acme/start/")["Location"]
    state = parse_qs(urlsplit(asked).query)["state"]
    return client.get("/accounts/sign-on/acme/callback/", {"code": "x", "state": state})


def vouch(server, email, **changes):
    claims = {"iss": server.url, "aud": "acme", "sub": "one", "exp": time.time() + 600} | changes
    token = {"access_token": "a", "id_token": jwt.encode(claims, "k" * 32)}
    server.answers["/token_endpoint"] = json.dumps(token).encode()
    server.answers["/userinfo_endpoint"] = json.dumps({"sub": "one", "email": email}).encode()


def test_a_loopback_issuer_that_isnt_allowed_is_refused_unasked(acme, stand_in, settings):
    settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = []

    assert "public address" in configure(acme, stand_in).text
    assert stand_in.asked == []
    assert not SignOn.objects.exists()


def test_a_provider_that_is_no_longer_allowed_isnt_asked(acme, stand_in, settings, client):
    configure(acme, stand_in)
    settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = []

    assert client.post("/accounts/sign-on/acme/start/").status_code == 400
    assert stand_in.asked == [DISCOVERY]


def test_an_issuer_that_answers_nonsense_is_an_error_on_the_form(acme, stand_in):
    for body in NONSENSE:
        stand_in.answers[DISCOVERY] = body
        assert "issuer" in configure(acme, stand_in).context["form"].errors, body
    assert not SignOn.objects.exists()


@pytest.mark.parametrize("path", [DISCOVERY, "/token_endpoint", "/userinfo_endpoint"])
def test_nonsense_or_silence_at_any_step_is_a_plain_refusal(acme, stand_in, client, path):
    configure(acme, stand_in)
    vouch(stand_in, acme.admin.email)
    for body in NONSENSE:
        stand_in.answers[path] = body
        if path == DISCOVERY:
            response = client.post("/accounts/sign-on/acme/start/")
        else:
            response = come_back(client)
        assert response.status_code in (400, 403), body
    assert not opens(client)


def test_a_token_for_another_client_issuer_person_or_time_lets_nobody_in(acme, stand_in, client):
    configure(acme, stand_in)
    for wrong in [{"aud": "other"}, {"iss": "other"}, {"sub": "two"}, {"exp": 1}]:
        vouch(stand_in, acme.admin.email, **wrong)
        assert come_back(client).status_code == 400, wrong
    assert not opens(client)

    vouch(stand_in, acme.admin.email)
    come_back(client)
    assert opens(client)


def test_a_company_with_no_provider_has_no_sign_on(acme, client):
    for slug in ("acme", "nobody"):
        assert client.post(f"/accounts/sign-on/{slug}/start/").status_code in (400, 404)
        assert client.get(f"/accounts/sign-on/{slug}/callback/").status_code in (400, 404)
