"""The commands that set up a company."""

import re
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from governance.models import ApiKey, AuditEvent, Membership
from memory.models import Company, User
from tests.cast import PASSWORD, Api, ok
from tests.steps import fields_of, later, listed


def run(line):
    printed = StringIO()
    call_command(*line.split(), stdout=printed)
    return printed.getvalue()


def key(options):
    return Api(run(f"issue_key --company acme {options}").strip())


@pytest.fixture(autouse=True)
def password(db, monkeypatch):
    monkeypatch.setenv("MINUTEBOOK_PASSWORD", PASSWORD)


def test_commands_alone_get_an_agent_working():
    run("add_company acme --time-zone Asia/Tokyo")
    run("add_person Mei@Acme.example --company acme --role member")
    run("add_agent support --company acme --manager mei@acme.example")
    run("add_project webshop --company acme")
    agent = key("--agent support")

    assert agent.start(project="webshop").save("Bay 4.")["project"] == "webshop"
    assert ok(agent.get("agents/support"))["manager"] == "mei@acme.example"
    membership = Membership.objects.get()
    assert (membership.role, membership.company.time_zone) == ("member", "Asia/Tokyo")
    assert membership.user.check_password(PASSWORD)
    assert AuditEvent.objects.get(action="agent.added").channel == "command"


def test_a_key_is_printed_alone_and_stored_hashed(acme):
    printed = run("issue_key --company acme --app Tickets")

    assert re.fullmatch(r"\S+\n", printed)
    assert printed.strip()[-20:] not in str(list(ApiKey.objects.values()))
    assert fields_of(ok(Api(printed.strip()).get("me")), "type", "name") == ("app", "Tickets")


def test_a_persons_key_decides_only_if_asked_to(acme):
    lent = key(f"--person {acme.admin.email}")
    deciding = key(f"--person {acme.admin.email} --scopes read,decide")

    assert lent.post("company/notes", text="Bay 4.").status_code == 403
    assert deciding.post("company/notes", text="Bay 4.").status_code == 201


def test_a_key_can_expire(acme):
    agent = key("--agent support --expires-in 2")

    for days, status in ((1, 200), (3, 401)):
        with later(days=days):
            assert agent.get("me").status_code == status


def test_a_person_joining_a_second_company_keeps_their_password(acme, monkeypatch):
    monkeypatch.setenv("MINUTEBOOK_PASSWORD", "quite-another-phrase")
    run("add_company globex")

    run(f"add_person {acme.admin.email} --company globex --role auditor")

    assert User.objects.get(email=acme.admin.email).check_password(PASSWORD)
    assert Membership.objects.get(company__slug="globex").role == "auditor"


def test_a_mistake_is_refused_in_plain_words_and_changes_nothing(acme):
    mistakes = {
        "add_company acme": "already",
        "add_company Acme!": "slug",
        "add_company globex --time-zone Mars/Olympus": "time zone",
        "add_agent ops --company nowhere": "acme",
        "add_agent support --company acme": "already",
        "add_agent ops --company acme --manager portal@acme.example": "portal@acme.example",
        "add_project webshop --company acme": "already",
        "add_person admin@acme.example --company acme --role member": "already",
        "add_person nobody --company acme --role member": "email",
        "add_person new@acme.example --company acme --role boss": "role",
        "issue_key --company acme": "--agent",
        "issue_key --company acme --agent nobody": "agent",
        "issue_key --company acme --person nobody@acme.example": "person",
        "issue_key --company acme --agent support --scopes read,decide": "person",
        "issue_key --company acme --app Tickets --scopes everything": "(?i)scope",
    }
    before = AuditEvent.objects.count()

    for line, words in mistakes.items():
        with pytest.raises(CommandError, match=words):
            run(line)

    assert AuditEvent.objects.count() == before


@pytest.mark.parametrize(("given", "words"), [("", "MINUTEBOOK_PASSWORD"), ("123", "password")])
def test_a_person_needs_a_good_password(acme, monkeypatch, given, words):
    monkeypatch.setenv("MINUTEBOOK_PASSWORD", given)
    monkeypatch.setattr("sys.stdin", StringIO())

    with pytest.raises(CommandError, match=words):
        run("add_person new@acme.example --company acme --role member")
    assert not User.objects.filter(email="new@acme.example").exists()


def test_the_demo_prints_a_sign_in_and_a_key_that_work(monkeypatch):
    monkeypatch.delenv("MINUTEBOOK_PASSWORD")

    printed = run("demo")

    email, password = re.search(r"admin@\S+", printed)[0], re.search(r"Password: (\S+)", printed)[1]
    assert User.objects.get(email=email).check_password(password)
    context = Api(printed.split()[-1]).context()
    assert "HARD STOP" in context["instructions"]
    assert "new bank account" in context["information"]
    admin = Api(run(f"issue_key --company demo --person {email}").strip())
    waiting = listed(admin, "proposals", status="pending")
    assert {item["type"] for item in waiting} >= {"note", "lesson"}


def test_the_demo_loads_only_once():
    run("demo")

    with pytest.raises(CommandError, match="already"):
        run("demo")
    assert Company.objects.count() == 1
