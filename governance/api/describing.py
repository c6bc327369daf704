"""Mends what drf-spectacular can't tell from the serializers, so that the schema is true."""

from collections.abc import Iterator
from typing import Any

from drf_spectacular.plumbing import get_lib_doc_excludes

from governance.api.fields import Input
from governance.api.serializers.hits import Hit

Schema = dict[str, Any]

# `Output` must be told that these are optional, but `as_hit` always fills them in.
_IN_EVERY_HIT = ("type", "score", "text", "snippet")


def mend(result: Schema, **_: Any) -> Schema:
    named = result["components"]["schemas"]
    for part in _parts(result):
        part.pop("x-spec-enum-id", None)
        # Null matches both "anything" and "null", and a short reply matches within a long one.
        if "oneOf" in part and "discriminator" not in part:
            part["anyOf"] = part.pop("oneOf")
    for kind, reference in named["AnyHit"]["discriminator"]["mapping"].items():
        hit = _named(reference, named)
        hit["properties"]["type"]["enum"] = [kind]
        hit["required"] = sorted({*hit["required"], *_IN_EVERY_HIT})
    for methods in result["paths"].values():
        for operation in methods.values():
            for parameter in operation["parameters"]:
                _without_null(parameter["schema"])
            if "requestBody" in operation:
                _describe_body(operation["requestBody"], named)
    return result


def undocumented() -> list[type]:
    """List the classes whose docstrings are for us, or every subclass would show them."""
    return [*get_lib_doc_excludes(), Input, Hit]


def _describe_body(body: Schema, named: Schema) -> None:
    content = body["content"]
    shape = _named(content["application/json"]["schema"]["$ref"], named)
    _close(shape, named)
    if "multipart/form-data" not in content:
        return
    # A form has no null, and JSON no file.
    fields = shape["properties"]
    for_json = {name: dict(one) for name, one in fields.items() if one.get("format") != "binary"}
    for field in fields.values():
        _without_null(field)
    if for_json.keys() >= set(shape.get("required", ())):
        content["application/json"] = {"schema": shape | {"properties": for_json}}
    else:
        del content["application/json"]


def _close(shape: Schema, named: Schema) -> None:
    """Say in an input's schema that it refuses unknown fields, at any depth."""
    shape["additionalProperties"] = False
    for part in _parts(shape):
        if "$ref" in part:
            _close(_named(part["$ref"], named), named)


def _without_null(schema: Schema) -> None:
    if isinstance(schema.get("type"), list):
        [schema["type"]] = [kind for kind in schema["type"] if kind != "null"]
    if "enum" in schema:
        schema["enum"] = [value for value in schema["enum"] if value is not None]


def _named(reference: str, named: Schema) -> Schema:
    return named[reference.rpartition("/")[2]]


def _parts(value: Any) -> Iterator[Schema]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _parts(item)
