"""Chat through Apprise, to stand-ins on loopback."""

import pytest

from governance.models import Destination
from tests.cast import run_jobs
from tests.company.steps import tables_holding
from tests.core.notifications.receiver import DESTINATIONS, add, delivery_log, propose

each_service = pytest.mark.parametrize("scheme", ["json", "mmost"])


def tell(acme, scheme, host):
    add(acme, "chat", f"{scheme}://{host}/hushtoken")
    proposal = propose(acme.support)
    run_jobs()
    return proposal


@each_service
def test_a_channel_gets_a_link_to_the_item(acme, receiver, settings, scheme):
    proposal = tell(acme, scheme, receiver.host)

    (sent,) = receiver.received
    assert f"{settings.MINUTEBOOK_URL}/admin/review/{proposal}/?company=acme" in sent.body
    assert "Sent" in delivery_log(acme)


@each_service
def test_a_host_that_isnt_allowed_is_never_reached(acme, receiver, forbidden, scheme):
    tell(acme, scheme, forbidden.host)

    assert forbidden.received == []
    assert "public address" in delivery_log(acme)


@each_service
def test_nor_is_it_reached_by_a_redirect(acme, receiver, forbidden, scheme):
    receiver.redirect_to(forbidden)

    tell(acme, scheme, receiver.host)

    assert receiver.received
    assert forbidden.received == []
    assert "Failed" in delivery_log(acme)


def test_other_services_and_options_that_act_on_the_server_are_refused(acme, receiver, tmp_path):
    host = receiver.host
    options = ["template", "attach", "store", "TEMPLATE", "%74emplate", "a=1&store"]
    addresses = [f"{scheme}://{host}/x" for scheme in ("form", "xml", "mailto", "http", "https")]
    addresses += [f"json://{host}/?{option}={tmp_path}" for option in options]
    addresses += ["syslog://", "dbus://", f"file://{tmp_path}", "json://", "json://[", "words"]

    for address in addresses:
        assert "url" in add(acme, "chat", address).context["form"].errors, address
    assert not Destination.objects.exists()


def test_a_failure_is_retried_and_the_address_stays_secret(acme, receiver):
    receiver.statuses = [500, None, 200]

    tell(acme, "mmost", receiver.host)

    log = delivery_log(acme)
    assert len(receiver.received) == 3
    assert "500" in log
    assert "Sent" in log
    assert "hushtoken" not in log + acme.admin.browser().get(DESTINATIONS).text
    assert not tables_holding("hushtoken")
