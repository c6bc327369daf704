import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from governance.models import Feedback
from memory.models import Task
from tests.cast import ok

PLAIN = {"title": "Answer the backlog", "status": "todo", "priority": "medium"}


def url(name, *args):
    return reverse(f"admin:{name}", args=args)


def add(api, **fields):
    return Task.objects.get(id=ok(api.post("tasks", **PLAIN | fields))["id"])


def edit(person, task, **fields):
    data = PLAIN | {"assignee": task.agent.slug, "version": 1} | fields
    page = person.browser().post(url("edit_task", task.id), data)
    task.refresh_from_db()
    return page


@pytest.fixture
def task(acme):
    return add(acme.support.start())


def test_open_tasks_come_first_and_can_be_filtered(acme):
    session, browser = acme.support.start(), acme.auditor.browser()
    add(session, title="Urgent", priority="critical")
    for status in ("todo", "in_progress", "done"):
        add(session, title=status, status=status)

    def titles(**query):
        page = browser.get(url("agent_tasks", "support"), query)
        return [row.title for row in page.context["list"].result_list]

    assert titles() == ["in_progress", "Urgent", "todo", "done"]
    assert titles(status="done") == ["done"]
    assert titles(q="urg") == ["Urgent"]


@pytest.mark.parametrize(
    ("ticks", "trust"),
    [([], "trusted"), (["from_outside"], "outside"), (["from_outside", "checked"], "trusted")],
)
def test_adding(acme, ticks, trust):
    acme.member.browser().post(url("add_task", "sales"), PLAIN | dict.fromkeys(ticks, "on"))
    assert Task.objects.get().trust == trust


def test_pasted_invisible_characters_are_shown_before_a_check_counts(acme):
    browser = acme.member.browser()
    data = PLAIN | {"description": "Hi\U000e0041", "from_outside": "on", "checked": "on"}
    page = browser.post(url("add_task", "sales"), data)
    assert "U+E0041" in page.text
    assert not Task.objects.exists()
    browser.post(
        url("add_task", "sales"), data | {"revealed": page.context["form"].data["revealed"]}
    )
    assert Task.objects.get().trust == "trusted"


def test_who_may_change_a_task(acme, globex):
    task = add(acme.sales.start())
    move = {"status": "done", "version": 1}
    for person, status in ((acme.member, 403), (acme.auditor, 403), (globex.admin, 404)):
        assert person.browser().get(url("edit_task", task.id)).status_code == status
        assert person.browser().post(url("move_task", task.id), move).status_code == status
    assert "Mark done" not in acme.member.browser().get(url("agent_tasks", "sales")).text
    assert acme.portal.browser().get(url("task", task.id)).status_code == 403
    acme.manager.browser().post(url("move_task", task.id), move)
    task.refresh_from_db()
    assert (task.status, task.trust) == ("done", "own")


def test_reassigning_marks_an_agents_words_until_they_are_checked(acme, task):
    edit(acme.manager, task, assignee="sales")
    assert (task.agent.slug, task.trust) == ("sales", "unchecked")
    edit(acme.manager, task, version=2, checked="on")
    assert task.trust == "trusted"
    assert "<del>" in acme.member.browser().get(url("task_history", task.id)).text


def test_a_stale_edit_keeps_what_was_typed_and_the_agents_progress(acme, task):
    ok(acme.support.start().patch(f"tasks/{task.id}", progress="Half way."))
    form = edit(acme.manager, task, title="Clear the backlog", checked="on").context["form"]
    shown = [form[name].value() for name in ("title", "progress", "version", "checked")]
    assert shown == ["Clear the backlog", "Half way.", 2, False]
    assert task.title == PLAIN["title"]


def test_feedback_names_a_task_and_shows_to_those_who_may_read_it(acme):
    task = add(acme.sales.start())
    manager, address = acme.manager.browser(), url("agent_feedback", "sales")
    assert f'value="{task.id}" selected' in manager.get(address, {"task": task.id}).text
    data = {"event": "positive", "text": "Nicely put.", "task": task.id}
    assert url("task", task.id) in manager.post(address, data, follow=True).text
    assert Feedback.objects.get().task == task
    assert "Nicely put." in manager.get(url("task", task.id)).text
    for person in (acme.member, acme.auditor):
        assert "Nicely put." not in person.browser().get(url("task", task.id)).text


def test_queries_do_not_grow_with_rows(acme, task):
    browser = acme.manager.browser()
    pages = [url(name, "support") for name in ("agent_tasks", "agent_feedback")]
    pages += [url(name, task.id) for name in ("task", "task_history")]

    def grow_and_count(numbers):
        for n in numbers:
            session = acme.support.start(task=str(task.id))
            add(acme.support.start(project="webshop"))
            ok(session.patch(f"tasks/{task.id}", progress=f"Step {n}."))
            browser.post(pages[1], {"event": "positive", "task": task.id})
        with CaptureQueriesContext(connection) as queries:
            assert {browser.get(page).status_code for page in pages} == {200}
        return len(queries)

    assert grow_and_count([0]) == grow_and_count(range(1, 6))
