"""What models send for an argument that they have no value for, and schemas that hosts take."""

import pytest

from governance.mcp import placeholders
from governance.mcp.tools import TOOLS
from memory.models import Action, Document, Note, Session, Task
from minutebook_client import placeholders as clients
from tests.mcp_server.steps import id_in, refusal, use

NOTHING = [None, "", " ", "null", "NULL", "None", "undefined", "N/A", "<none>", "not_provided"]
NOTHING += [[], {}, "[]", "{}", '""', [""], ["null"], '[""]', ", ", "-"]
NOTHING += ["00000000-0000-0000-0000-000000000000"]
SOMETHING = [0, False, "0", "NA", "Nan", "nullable", "None left", ["a", ""], {"late": None}]
REQUIRED = {"id": "5b6e9a52-6f0c-4c57-9a3b-0d1f6b1c2e77"}
REQUIRED["episode"] = REQUIRED["id"]


def optional(tool, value):
    takes = TOOLS[tool].takes
    names = [name for name, field in takes.model_fields.items() if not field.is_required()]
    return {name: value for name in names if name not in takes.as_written}


@pytest.mark.parametrize("rule", [placeholders.is_placeholder, clients.is_placeholder])
def test_the_server_and_the_client_tell_a_placeholder_from_a_value(rule):
    assert [value for value in NOTHING + SOMETHING if rule(value)] == NOTHING


@pytest.mark.parametrize("tool", TOOLS)
def test_every_optional_argument_is_absent_when_it_holds_one(tool):
    takes = TOOLS[tool].takes
    names = [name for name, field in takes.model_fields.items() if field.is_required()]
    needed = {name: REQUIRED.get(name, "null") for name in names}

    for value in NOTHING:
        given = takes.model_validate(needed | optional(tool, value))
        assert given.model_fields_set == set(needed), value


def test_they_name_no_key_or_customer_and_filter_nothing(acme):
    session = id_in(use(acme.support, "get_context", subject="null", max_tokens=0))
    for text in ("Bay 4 is for returns.", "Bay 5 is for returns too."):
        use(acme.support, "write_memory", text=text, key="null", corrects="", session=session)

    found = use(acme.support, "search_memory", query="returns", tags="", kind="none", limit=0)

    assert "Bay 4" in found and "Bay 5" in found
    assert Session.objects.get().subject == ""
    assert [*Note.objects.values_list("key", "version")] == [("", 1)] * 2


@pytest.mark.parametrize("key", ["unknown", "string", "NA"])
def test_a_filler_is_no_key_and_a_wildcard_no_tag(acme, key):
    for text in ("Bay 4 is for returns.", "Bay 5 is for returns too."):
        use(acme.support, "write_memory", text=text, key=key)

    found = use(acme.support, "search_memory", query="returns", tags=["*"])

    assert "Bay 4" in found and "Bay 5" in found


def test_a_zero_beside_another_change_leaves_a_notes_importance(acme):
    note = id_in(use(acme.support, "write_memory", text="Bay 4.", importance=0.9))

    use(acme.support, "update_memory", id=note, text="Bay 5.", importance=0)
    assert Note.objects.get().importance == 0.9
    use(acme.support, "update_memory", id=note, importance=0)
    assert Note.objects.get().importance < 0.1


def test_a_checkpoints_notes_may_hold_them(acme):
    notes = ["", {}, {"text": "Bay 4.", "key": "none"}, {"text": "Bay 5.", "key": "none"}, None]
    use(acme.support, "context_checkpoint", summary="Sorted the depot.", notes=notes)

    assert {*Note.objects.filter(kind="fact").values_list("text", flat=True)} == {
        "Bay 4.",
        "Bay 5.",
    }


def test_they_wipe_nothing_and_clear_does(acme):
    working = acme.support.start()
    note = id_in(use(working, "write_memory", text="Bay 4.", tags="yard", valid_until="2999-01-01"))
    task = id_in(use(working, "create_task", title="Count", description="All of the pallets."))
    use(working, "memory_write", path="MEMORY.md", text="Ring first.")

    for value in ("", "null", []):
        use(
            working,
            "update_memory",
            **optional("update_memory", value) | {"id": note, "importance": 0},
        )
        use(
            working,
            "update_task",
            **optional("update_task", value) | {"id": task, "status": "done"},
        )
        assert "`text`" in refusal(working, "memory_write", path="MEMORY.md", text=value)

    kept = Note.objects.get()
    assert (kept.text, kept.tags, kept.valid_until.year) == ("Bay 4.", ["yard"], 2999)
    assert kept.importance == 0
    assert Task.objects.values_list("title", "description").get() == (
        "Count",
        "All of the pallets.",
    )
    assert Document.objects.get().text == "Ring first."

    assert "not both" in refusal(working, "update_memory", id=note, tags="dock", clear="tags")
    use(working, "update_memory", id=note, clear=["tags", "valid_from", "valid_until"])
    use(working, "update_task", id=task, clear="description")
    assert Note.objects.values_list("tags", "valid_until").get() == ([], None)
    assert Task.objects.get().description == ""


def test_words_that_a_tool_needs_are_taken_as_written(acme):
    working = acme.support.start()
    said = [{"role": "user", "content": "The total came back undefined."}]
    working.post(f"sessions/{working.session}/messages", messages=said)
    use(working, "memory_write", path="MEMORY.md", text="It returns null, always.")
    use(working, "memory_edit", path="MEMORY.md", old="null", new="None")
    use(working, "memory_edit", path="MEMORY.md", old=", always", new="")

    assert Document.objects.get().text == "It returns None."
    assert "The total" in use(working, "search_sessions", query="undefined")


@pytest.mark.parametrize("tool", TOOLS)
def test_a_schema_has_nothing_that_gemini_refuses(tool):
    def check(schema):
        assert not {"format", "additionalProperties", "anyOf", "$ref", "const"} & set(schema)
        assert schema["type"] in ("string", "number", "integer", "boolean", "array", "object")
        assert "enum" not in schema or (schema["type"] == "string" and all(schema["enum"]))
        assert set(schema.get("required", ())) <= set(schema.get("properties", ()))
        if schema["type"] == "array":
            check(schema["items"])
        if schema["type"] == "object":
            assert schema["properties"]
            for field in schema["properties"].values():
                check(field)

    check(TOOLS[tool].schema)


def test_figures_are_taken_as_the_schema_lists_them(acme):
    working, late = acme.support.start(), {"name": "late parcels", "value": 42}

    for bad in ([late, late], [{"value": 1}], [{"name": "late"}], [3]):
        refusal(working, "recommend_action", title="Hire", metrics_before={"figures": bad})
    use(working, "recommend_action", title="Hire", metrics_before={"figures": [late]})

    assert Action.objects.get().metrics_before == {"late parcels": 42}
