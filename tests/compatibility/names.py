"""The other names that programs and operators rely on, each with its parts.

A part that ends in "!" must be given. "text@0" says that `text` can be given first, by position.
"""

import argparse
import dataclasses
import inspect
import typing
from importlib import import_module

from django.conf import settings
from django.core.management import BaseCommand, get_commands, load_command_class

from config.doctor import install
from governance.mcp.tools import TOOLS
from minutebook_client import cli

# Each imports a framework, which takes seconds.
ADAPTERS = ("client.anthropic", "client.langgraph", "client.openai_agents")


def current(adapters=ADAPTERS):
    found = dict([*_tools(), *_commands(), *_client(adapters), ("settings", _settings())])
    return {name: sorted(set(parts)) for name, parts in found.items()}


def breaks(old, new):
    for name, was in old.items():
        if name not in new:
            yield f"{name} is gone"
            continue
        kept = {part.removesuffix("!") for part in new[name]}
        yield from (f"{name} has lost {p}" for p in was if p.removesuffix("!") not in kept)
        yield from (
            f"{name} now needs {p[:-1]}" for p in new[name] if p[-1] == "!" and p not in was
        )


def _part(name, required):
    return f"{name}!" if required else name


def _tools():
    def parts(schema, within=""):
        for name, field in schema.get("properties", {}).items():
            each = field.get("items", field)
            kind = each.get("type", "any") + ("" if each is field else "[]")
            yield _part(f"{within}{name}:{kind}", name in schema.get("required", ()))
            yield from (f"{within}{name}={value}" for value in each.get("enum", ()))
            yield from parts(each, f"{within}{name}.")

    return [(f"tool {name}", parts(tool.schema)) for name, tool in TOOLS.items()]


def _commands():
    djangos = BaseCommand().create_parser("", "")._option_string_actions
    for name, app in get_commands().items():
        if app == "config":
            parser = load_command_class(app, name).create_parser("", name)
            yield f"minutebook {name}", _flags(parser, djangos)
    [commands] = cli._parser("")._subparsers._group_actions
    for name, parser in commands.choices.items():
        yield f"minutebook-client {name}", _flags(parser, ("-h", "--help"))
    # It is matched before any parser is built.
    yield f"minutebook-client {' '.join(cli.HOOK)}", []


def _flags(parser, common):
    positional = [action for action in parser._actions if not action.option_strings]
    for action in parser._actions:
        for name in action.option_strings or [f"@{positional.index(action)}"]:
            if name not in common and action.help != argparse.SUPPRESS:
                # Python's versions disagree on whether a positional that may be absent is required.
                yield _part(name, action.required and action.nargs not in ("?", "*"))
                yield from (f"{name}={choice}" for choice in action.choices or () if choice)


def _settings():
    others = [f"MINUTEBOOK_{name}" for name in install._OTHER_NAMES]
    return [*settings.ENVIRONMENT_NAMES, *others, "DATABASE_URL"]


def _client(adapters):
    for place in ("client", "client.replies", *adapters):
        module = import_module(f"minutebook_{place}")
        own = [
            n for n, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__
        ]
        for name in getattr(module, "__all__", [n for n in own if not n.startswith("_")]):
            yield from _described(f"{place}.{name}", getattr(module, name))


def _described(name, value):
    if not inspect.isclass(value):
        yield name, _parameters(value)
        return
    ours = [base for base in value.__mro__ if base.__module__.startswith("minutebook_client")]
    attributes = [one for base in ours for one in inspect.get_annotations(base)]
    for member in {one for base in ours for one in vars(base)}:
        found = inspect.getattr_static(value, member)
        if member == "__init__" and not dataclasses.is_dataclass(value):
            yield f"{name}()", _parameters(found)
        elif inspect.isfunction(found) and not member.startswith("_"):
            yield f"{name}.{member}()", _parameters(found)
        else:
            attributes.append(member)
    yield name, [one for one in attributes if not one.startswith("_")]


def _parameters(function):
    given = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, one in enumerate(given):
        required = one.default is one.empty
        if typing.get_origin(one.annotation) is typing.Unpack:
            [fields] = typing.get_args(one.annotation)
            yield from (_part(n, n in fields.__required_keys__) for n in fields.__annotations__)
        elif one.kind in (one.VAR_KEYWORD, one.VAR_POSITIONAL):
            yield "**" if one.kind is one.VAR_KEYWORD else "*"
        else:
            yield _part(one.name, required)
            if one.kind is not one.KEYWORD_ONLY:
                yield f"{one.name}@{place}"
