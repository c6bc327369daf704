from governance.actions.company import people
from governance.models import AuditEvent
from tests.cast import PASSWORD


def test_signing_in_and_changing_a_password_reach_each_of_the_persons_companies(
    client, acme, globex
):
    people.add(actor=globex.operator, email=acme.manager.email, role="auditor")
    new = "another-long-password"

    client.post("/accounts/login/", {"login": acme.manager.email, "password": PASSWORD})
    client.post(
        "/accounts/password/change/", {"oldpassword": PASSWORD, "password1": new, "password2": new}
    )

    logged = AuditEvent.objects.filter(actor_id=acme.manager.membership.user_id)
    assert sorted(logged.values_list("company__slug", "action")) == [
        ("acme", "person.password_changed"),
        ("acme", "person.signed_in"),
        ("globex", "person.password_changed"),
        ("globex", "person.signed_in"),
    ]
