from governance.access.actor import Actor
from governance.actions.company import agents, companies, keys, people
from governance.admin.company import first_steps
from governance.models import Channel
from tests.cast import PASSWORD, Person
from tests.oversight.pages import erase, words_on
from tests.steps import approve, decline, draft_of, give


def done(person):
    return [step.done for step in first_steps.of(person.actor)]


def test_the_checklist_follows_a_new_company_to_its_first_approved_lesson(acme):
    company = companies.add(channel=Channel.COMMAND, slug="new")
    operator = Actor.system(company, Channel.COMMAND)
    ada = Person(people.add(actor=operator, email="a@new.example", role="admin", password=PASSWORD))
    approve(acme, draft_of(acme, give(acme.manager.api)))
    assert done(ada) == [False, False, False, False]
    assert "Welcome. Start with an agent" in words_on(ada.browser().get("/admin/"))

    agent = agents.add(actor=ada.actor, slug="support", fields={})
    assert done(ada) == [True, False, False, False]
    keys.issue(actor=ada.actor, holder=agent)
    give(ada.api)
    assert done(ada) == [True, True, True, False]


def test_declining_leaves_the_checklist_and_approving_ends_it_for_good(acme):
    browser = acme.manager.browser()
    decline(acme, draft_of(acme, give(acme.manager.api)))
    assert "Approve the lesson" in words_on(browser.get("/admin/"))

    erase(acme, approve(acme, draft_of(acme, give(acme.manager.api, "Sign off with a name."))))

    assert "Approve the lesson" not in words_on(browser.get("/admin/"))


def test_a_member_gets_no_checklist_that_they_could_not_follow(acme):
    assert done(acme.member) == []


def test_a_new_agents_page_starts_with_feedback_and_a_key_and_folds_the_command_away(acme):
    page = acme.manager.browser().get("/admin/agents/sales/").text.partition("Get sales started")[2]

    assert page.index("Give it feedback") < page.index("Issue a key") < page.index("<details")
    assert page.index("<details") < page.index("curl")


def test_a_new_agent_reads_outside_content_sometimes_unless_told_otherwise(acme):
    page = acme.manager.browser().get("/admin/add-agent/")

    assert page.context["form"]["reads_outside_content"].value() == "reported"
    assert "mail, web pages or customers' messages?" in words_on(page)
