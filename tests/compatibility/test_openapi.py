"""Which changes to a schema count as breaking."""

import pytest

from tests.compatibility.openapi import breaks

TEXT, NUMBER, WHOLE = ({"type": kind} for kind in ("string", "number", "integer"))
TEXT_OR_NULL = {"type": ["string", "null"]}


def shape(*required, **fields):
    return {"type": "object", "properties": fields, "required": list(required)}


def many(schema):
    return {"type": "array", "items": schema}


def enum(*values):
    return TEXT | {"enum": list(values)}


def tagged(*tags):
    choices = [shape("type", tag, type=enum(tag), **{tag: TEXT}) for tag in tags]
    return {"oneOf": choices, "discriminator": {"propertyName": "type"}}


def document(sent=TEXT, got=TEXT, *, method="post", status="200", media="a/b", **operation):
    def content(name):
        return {"content": {media: {"schema": {"$ref": f"#/components/schemas/{name}"}}}}

    operation |= {"requestBody": content("Sent"), "responses": {status: content("Got")}}
    return {
        "paths": {"/notes": {method: operation}},
        "components": {"schemas": {"Sent": sent, "Got": got}},
    }


def query(schema=TEXT, **options):
    return document(parameters=[{"in": "query", "name": "tag", "schema": schema, **options}])


@pytest.mark.parametrize(
    ("was", "now", "if_sent", "if_got"),
    [
        (shape(a=TEXT), shape(a=TEXT, b=TEXT), None, None),
        (shape(a=TEXT), shape(), ".a is gone", ".a is gone"),
        (shape(a=TEXT), shape("a", a=TEXT), ".a is now required", None),
        (shape(), shape("a", a=TEXT), ".a is now required", None),
        (shape("a", a=TEXT), shape(a=TEXT), None, ".a may now be missing"),
        (shape(), shape() | {"additionalProperties": False}, "refuses other fields", None),
        (TEXT, TEXT_OR_NULL, None, "may now be null"),
        (TEXT_OR_NULL, TEXT, "no longer takes null", None),
        (shape(), {"anyOf": [shape(), {"type": "null"}]}, None, "may now be null"),
        (shape("a", a=TEXT), {"anyOf": [shape("a", a=TEXT), shape()]}, None, ".a is gone"),
        (TEXT, NUMBER, "no longer takes string", "is no longer string"),
        (WHOLE, NUMBER, None, "may now be number"),
        (NUMBER, WHOLE, "no longer takes number", None),
        ({}, TEXT, "no longer takes object", None),
        (TEXT, {}, None, "may now be object"),
        (enum("a", "b"), enum("a"), "lost the value b", "lost the value b"),
        (enum("a"), enum("a", "b"), None, None),
        (TEXT, enum("a"), "takes only some values", None),
        (TEXT, TEXT | {"maxLength": 9}, "tighter maxLength", None),
        (WHOLE | {"maximum": 9}, WHOLE | {"maximum": 8}, "tighter maximum", None),
        (WHOLE | {"minimum": 0}, WHOLE | {"minimum": 1}, "tighter minimum", None),
        (WHOLE | {"minimum": 1, "maximum": 8}, WHOLE | {"minimum": 0, "maximum": 9}, None, None),
        (TEXT, TEXT | {"format": "uuid"}, "another format", None),
        (TEXT | {"format": "uuid"}, TEXT, None, "another format"),
        (WHOLE | {"default": 50}, WHOLE | {"default": 20}, "another default", None),
        (many(shape(a=many(TEXT))), many(shape(a=many(WHOLE))), "[].a[] no", "[].a[] is no"),
        ({"allOf": [shape(a=TEXT)]}, {"allOf": [shape()]}, ".a is gone", ".a is gone"),
        (tagged("a"), tagged("b", "a"), None, None),
        (tagged("a", "b"), tagged("a"), "lost the value b", "lost the value b"),
        (TEXT | {"description": "Old"}, TEXT | {"description": "New"}, None, None),
    ],
)
def test_a_change_of_shape_is_judged_by_who_sends_it(was, now, if_sent, if_got):
    for side, expected in (("sent", if_sent), ("got", if_got)):
        found = breaks(document(**{side: was}), document(**{side: now}))
        assert expected in "\n".join(found) if expected else found == []


@pytest.mark.parametrize(
    ("was", "now", "expected"),
    [
        (document(), {"paths": {}}, "POST /notes is gone"),
        (document(), document(method="put"), "POST /notes is gone"),
        (document(), document(status="201"), "POST /notes 200 is gone"),
        (document(), document(media="a/c"), "POST /notes body a/b is gone"),
        (document(), document(operationId="save"), "POST /notes has another operationId"),
        (query(), document(), "POST /notes.query.tag is gone"),
        (query(), query(WHOLE), "POST /notes.query.tag no longer takes string"),
        (document(), query(required=True), "POST /notes.query.tag is now required"),
    ],
)
def test_a_route_keeps_what_it_had(was, now, expected):
    assert expected in breaks(was, now)


def test_a_new_route_or_optional_parameter_breaks_nothing():
    assert breaks({"paths": {}}, document()) == breaks(document(), query()) == []
