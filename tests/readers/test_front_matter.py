import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from governance.errors import Invalid
from ingestion.readers.front_matter import split


def test_values_stay_strings_beside_a_field_that_yaml_refuses():
    text = "---\ndescription: Rule: two reviewers\ntags: [no, 1.10]\nodd:\n  n: 1\n---\nBody"
    fields = {"description": "Rule: two reviewers", "tags": ["no", "1.10"]}
    assert split(text) == (fields | {"odd": {"n": "1"}}, "Body")


@pytest.mark.parametrize("text", ["---\na: b\nBody", "---\nJust prose.\n---\nMore", "a: b\n---\n"])
def test_what_is_not_front_matter_is_body(text):
    assert split(text) == ({}, text)


@pytest.mark.parametrize(
    "value", ["!important rule", "*a", "&a [x]", "[" * 5000, "**/*.ts", "{{date}}", "Fix #12 first"]
)
def test_yamls_special_marks_are_only_text(value):
    assert split(f"---\nnote: {value}\n---\n") == ({"note": value}, "")


def test_a_comment_is_no_part_of_a_value():
    assert split("---\ntrust: outside # from a mail\n---\n") == ({"trust": "outside"}, "")


@pytest.mark.parametrize(
    ("field", "cause"),
    [
        ("odd:\n  a: b: c", "line 4: mapping values"),
        ("tags: [&a [x], *a]", "line 3: a value starts with"),
        ("tags:\n- Fix #12 first", "line 4: a value holds a #"),
        ("tags: " + "[" * 100_000 + "]" * 100_000, "line 3: .* nest"),
    ],
    ids=range(4),
)
def test_fields_that_cannot_be_read_are_refused_by_line(field, cause):
    with pytest.raises(Invalid, match=cause):
        split(f"---\ntrust: outside\n{field}\n---\nBody")


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.dictionaries(st.text("abc", min_size=1), st.text() | st.lists(st.text()), min_size=1))
def test_written_fields_come_back(fields):
    assert split(f"---\n{yaml.safe_dump(fields)}---\nBody\n") == (fields, "Body\n")
