"""Finds the changes between two OpenAPI documents that could break a program."""

from dataclasses import dataclass

_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_ANY = ("array", "boolean", "null", "number", "object", "string")


def breaks(old, new):
    return sorted(set(_Comparison(old, new).operations()))


@dataclass
class _Comparison:
    old: dict
    new: dict

    def operations(self):
        for path, methods in self.old["paths"].items():
            for method, was in methods.items():
                at = f"{method.upper()} {path}"
                if (now := self.new["paths"].get(path, {}).get(method)) is None:
                    yield f"{at} is gone"
                    continue
                if was.get("operationId") != now.get("operationId"):
                    yield f"{at} has another operationId"
                yield from self.sent(at, _parameters(was), _parameters(now))
                yield from self.content(f"{at} body", _body(was), _body(now), self.sent)
                if _body(now).get("required") and not _body(was).get("required"):
                    yield f"{at} now needs a body"
                for status, reply in was["responses"].items():
                    if (later := now["responses"].get(status)) is None:
                        yield f"{at} {status} is gone"
                    else:
                        yield from self.content(f"{at} {status}", reply, later, self.got)

    def content(self, at, was, now, compare):
        for media_type, described in was.get("content", {}).items():
            if (later := now.get("content", {}).get(media_type)) is None:
                yield f"{at} {media_type} is gone"
            else:
                yield from compare(at, described["schema"], later["schema"])

    def sent(self, at, was, now):
        """Whatever was accepted still is."""
        if _is_anything(_resolved(now, self.new)):
            return
        for one in _forms(was, self.old):
            alike = [f for f in _forms(now, self.new) if _is_within(one["type"], f["type"])]
            found = [list(self.form_sent(at, one, other)) for other in alike]
            yield from min(found, key=len, default=[f"{at} no longer takes {one['type']}"])

    def form_sent(self, at, was, now):
        if "enum" in now and "enum" not in was:
            yield f"{at} takes only some values"
        for bounds, tightest in ((_UPPER, min), (_LOWER, max)):
            for name in now.keys() & bounds:
                if was.get(name) != tightest(now[name], was.get(name, now[name])):
                    yield f"{at} has a tighter {name}"
        for name in ("pattern", "format", "multipleOf"):
            if name in now and now[name] != was.get(name):
                yield f"{at} has another {name}"
        if "default" in was and was["default"] != now.get("default"):
            yield f"{at} has another default"
        if _is_closed(now) and not _is_closed(was):
            yield f"{at} refuses other fields"
        for name in set(now.get("required", ())) - set(was.get("required", ())):
            yield f"{at}.{name} is now required"
        yield from _contents(at, was, now, self.sent)

    def got(self, at, was, now):
        """Whatever was given still is. A new field, enum value or tagged variant breaks nothing."""
        if _is_anything(_resolved(was, self.old)):
            return
        earlier, later = list(_forms(was, self.old)), list(_forms(now, self.new))
        pairs = {
            (i, j): list(self.form_got(at, one, other))
            for i, one in enumerate(earlier)
            for j, other in enumerate(later)
            if _is_within(other["type"], one["type"])
        }
        for i, one in enumerate(earlier):
            found = [faults for pair, faults in pairs.items() if pair[0] == i]
            gone = [] if one["type"] == "null" else [f"{at} is no longer {one['type']}"]
            yield from min(found, key=len, default=gone)
        for j, other in enumerate(later):
            if not other.get("tagged"):
                found = [faults for pair, faults in pairs.items() if pair[1] == j]
                yield from min(found, key=len, default=[f"{at} may now be {other['type']}"])

    def form_got(self, at, was, now):
        if "format" in was and was["format"] != now.get("format"):
            yield f"{at} has another format"
        optional = now.get("properties", {}).keys() - now.get("required", ())
        for name in optional & set(was.get("required", ())):
            yield f"{at}.{name} may now be missing"
        yield from _contents(at, was, now, self.got)


def _contents(at, was, now, compare):
    for value in was.get("enum", ()):
        if value is not None and value not in now.get("enum", [value]):
            yield f"{at} has lost the value {value}"
    for name, field in was.get("properties", {}).items():
        if (later := now.get("properties", {}).get(name)) is None:
            yield f"{at}.{name} is gone"
        else:
            yield from compare(f"{at}.{name}", field, later)
    for inside in ("items", "additionalProperties"):
        one, other = was.get(inside, {}), now.get(inside, {})
        if isinstance(one, dict) and isinstance(other, dict):
            yield from compare(f"{at}[]", one, other)


def _forms(schema, document):
    """The plain schemas, each of one type, that this one allows."""
    schema = _resolved(schema, document)
    if "allOf" in schema:
        [only] = schema["allOf"]
        yield from _forms(only, document)
    elif choices := schema.get("oneOf") or schema.get("anyOf"):
        tag = {"tagged": True} if "discriminator" in schema else {}
        yield from (form | tag for one in choices for form in _forms(one, document))
    else:
        types = schema.get("type", _ANY)
        for kind in [types] if isinstance(types, str) else types:
            yield {"type": kind} if kind == "null" else schema | {"type": kind}


def _resolved(schema, document):
    if "$ref" not in schema:
        return schema
    return document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]


def _is_anything(schema):
    return schema.keys() <= {"description", "readOnly"}


def _is_closed(form):
    return form.get("additionalProperties") is False


def _is_within(kind, other):
    return kind == other or (kind, other) == ("integer", "number")


def _body(operation):
    return operation.get("requestBody", {})


def _parameters(operation):
    named = {f"{one['in']}.{one['name']}": one for one in operation.get("parameters", ())}
    return {
        "type": "object",
        "properties": {name: one["schema"] for name, one in named.items()},
        "required": [name for name, one in named.items() if one.get("required")],
    }
