from django.urls import reverse

from memory.models import Profile

EDIT = "admin:edit_profile"


def test_rules_are_typed_one_a_line_and_reach_hard_stop(acme):
    data = {"version": 0, "hard_rules": "Never promise a date.\r\n\r\n<b>No</b> discounts.\r\n"}
    page = acme.manager.browser().post(reverse(EDIT), data, follow=True)
    assert Profile.objects.get().hard_rules == ["Never promise a date.", "<b>No</b> discounts."]
    assert "HARD STOP in every context" in page.text
    assert "<b>No</b>" not in page.text
    assert "Never promise a date." in acme.support.context()["instructions"].split("HARD STOP")[1]


def test_a_project_has_its_own_profile_and_history(acme):
    browser = acme.manager.browser()
    edit, history, shown = (
        reverse(f"admin:{name}", args=["webshop"])
        for name in ("edit_project_profile", "project_profile_history", "project_profile")
    )
    assert shown in browser.get(reverse("admin:projects")).text
    assert "Nothing has been written yet" in browser.get(history).text
    browser.post(edit, {"version": 0, "do_not_touch": "Checkout"})
    browser.post(edit, {"version": 1, "do_not_touch": "Prices"})
    assert "<del>Checkout</del><ins>Prices</ins>" in browser.get(history).text
    assert "Prices" not in browser.get(reverse("admin:profile")).text


def test_an_untouched_form_changes_nothing(acme):
    browser, data = acme.manager.browser(), {"hard_rules": "One.\r\nTwo."}
    browser.post(reverse(EDIT), data | {"version": 0})
    page = browser.post(reverse(EDIT), data | {"version": 1}, follow=True)
    assert "Nothing was changed." in page.text


def test_a_stale_form_drops_nobodys_rule(acme):
    acme.admin.browser().post(reverse(EDIT), {"version": 0, "hard_rules": "No discounts."})
    page = acme.manager.browser().post(reverse(EDIT), {"version": 0, "name": "Acme"})
    shown = [page.context["form"][name].value() for name in ("name", "hard_rules", "version")]
    assert shown == ["Acme", "No discounts.", 1]


def test_who_may_read_and_edit(acme):
    for role, reading, editing in (
        ("member", 200, 403),
        ("auditor", 200, 403),
        ("portal", 403, 403),
    ):
        browser = getattr(acme, role).browser()
        assert browser.get(reverse("admin:profile")).status_code == reading
        assert browser.post(reverse(EDIT), {"version": 0, "name": "X"}).status_code == editing
