import re

from governance.actions.company import chat_links, people
from governance.actions.oversight import retention
from governance.models import ChatCode, ChatLink
from ingestion.chat.wording import HOW_TO_LINK
from tests.company.chat.steps import deliver, link, posts, reply, say
from tests.oversight.scanning import tables_holding
from tests.steps import company_note, later

WRONG = "wrong, used or too old"


def code_for(person):
    return chat_links.issue_code(actor=person.actor)


def test_a_code_from_the_account_page_links_once_and_the_link_can_be_removed(acme, chat):
    browser = acme.member.browser()
    message = re.search(
        r'id="code">(.*?)<', browser.post("/admin/account/chat/", follow=True).text
    )[1]

    assert acme.member.email in reply(chat, message.lower(), chat.bob)
    assert WRONG in reply(chat, message)
    assert not tables_holding(message.split()[1])

    page = browser.get("/admin/account/chat/").text
    assert f"User id {chat.bob}" in page
    assert f"User id {chat.ada}" not in page
    browser.post(re.search(r'action="(/admin/account/chat/[^"]+)"', page)[1])
    assert reply(chat, "help", chat.bob) == HOW_TO_LINK


def test_an_old_a_replaced_and_another_companys_code_link_nobody(acme, globex, slack, services):
    services["telegram"].connect(globex)
    replaced, old = code_for(acme.admin), code_for(acme.admin)

    assert WRONG in reply(slack, f"link {replaced}", slack.bob)
    assert WRONG in reply(slack, f"link {code_for(globex.admin)}", slack.bob)
    with later(minutes=11):
        assert WRONG in reply(slack, f"link {old}", slack.bob)
        retention.clean_up()
    assert not ChatLink.objects.filter(sender_id=slack.bob).exists()
    assert not ChatCode.objects.exists()


def test_a_code_sent_in_a_channel_is_spoilt(acme, chat):
    code = code_for(acme.admin)

    assert "no longer works" in say(chat, f"link {code}", public=True)[0].text
    assert WRONG in reply(chat, f"link {code}", chat.bob)


def test_linking_again_replaces_the_persons_earlier_link(acme, slack):
    link(slack, acme.manager, slack.bob)

    assert reply(slack, "help") == HOW_TO_LINK


def test_an_unlinked_sender_is_only_told_how_to_link_and_only_so_often(acme, chat):
    """In Telegram this sender has the linked one's name."""
    company_note(acme, "Refunds take five days.")

    for text in ("Refunds?", "!ingest Bay 4 is shut.", "!audit", "!reflect", "!help", "Hello?"):
        deliver(chat, text, chat.bob)

    assert [post.text for post in posts(chat)] == [HOW_TO_LINK] * 5
    assert not tables_holding("Bay 4")


def test_rights_are_those_of_the_moment_when_the_job_runs(acme, slack):
    company_note(acme, "Refunds take five days.")
    manager = {"actor": acme.operator, "membership_id": acme.manager.membership.id}

    deliver(slack, "How long do refunds take?")
    people.change_role(**manager, role="portal")
    assert [post.text for post in posts(slack)] == ["Your role may not read memory."]

    deliver(slack, "How long do refunds take?")
    people.remove(**manager)
    assert [post.text for post in posts(slack)] == [HOW_TO_LINK]
