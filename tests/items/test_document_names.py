import pytest

from governance.errors import Invalid
from governance.rules.document_paths import from_name
from tests.items.steps import shelve
from tests.oversight.pages import words_on


@pytest.mark.parametrize(
    ("name", "in_library", "path"),
    [
        ("Refund policy", True, "Refund policy.md"),
        ("Policies / Returns: what now?", True, "Policies/Returns what now.md"),
        ("返品", True, "返品.md"),
        ("policies/refunds.md", True, "policies/refunds.md"),
        ("agents.MD", True, "AGENTS.md"),
        ("Business_Context.md", True, "business_context.md"),
        ("Business context", True, "business_context.md"),
        ("Team/Agents", True, "Team/Agents.md"),
        ("Memory", True, "Memory.md"),
        ("Memory", False, "MEMORY.md"),
        ("Refunds", False, "topics/Refunds.md"),
        ("skills/Refunds", False, "skills/Refunds.md"),
        ("2026-03-01", False, "2026-03-01.md"),
    ],
)
def test_a_name_becomes_a_path(name, in_library, path):
    assert from_name(name, in_library=in_library) == path


@pytest.mark.parametrize("name", ["???", "/", ".md", "../a.md", "a" * 199])
def test_what_can_be_no_name_is_refused(name):
    with pytest.raises(Invalid):
        from_name(name, in_library=True)


@pytest.mark.parametrize(
    ("name", "said", "always"),
    [
        ("Refund policy", "only when it matches the work", False),
        ("agents.md", "at the start of every session", True),
    ],
)
def test_saving_says_when_the_document_is_read_and_is_right(acme, name, said, always):
    form = {"path": name, "text": "Refunds take five days."}

    page = acme.manager.browser().post("/admin/library/add/", form, follow=True)

    assert f"Every agent reads it {said}." in words_on(page)
    assert "is named exactly" not in words_on(page)
    assert ("five days" in acme.support.context()["instructions"]) == always
    assert "five days" in acme.support.context(work="How long do refunds take?")["instructions"]


def test_a_namesake_from_the_api_keeps_its_path_and_its_page_says_it_is_not_always_read(acme):
    document = shelve(acme, "Business_Context.md", "We sell crates.")

    page = words_on(acme.manager.browser().get(f"/admin/documents/{document['id']}/"))

    assert document["path"] == "Business_Context.md"
    assert "is named exactly business_context.md" in page
