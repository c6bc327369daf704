"""Whose a record is. A field that may name its owner never lets it become everybody's."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

from governance.import_entries import MAY_BE_A_TOPIC, Entry, EntryType, with_tag
from ingestion.readers.memory import notes


class _Sort(IntEnum):
    """What a field's name stands for. Of those that name a subject, the first counts."""

    USER_ID = 1
    PERSON = 2
    # Elsewhere that is often what a note is about.
    SUBJECT = 3
    GROUP = 4
    # In a record, these say whose it is. In front matter, they are part of what the page tells.
    DETAIL = 5
    RUN = 6
    AGENT = 7


class _Field(NamedTuple):
    sort: _Sort
    name: str
    value: Any


_PEOPLE = (
    "user|usr|customer|patient|guest|buyer|kunden?|klant|cliente|usuario|utilisateur|benutzer"
    "|utente|用户|客户|顧客"
)
# With an id, these name a person. Alone, they may say what a note is about.
_WITH_AN_ID = (
    "client|member|contact|person|actor|author|cust|subscriber|student|employee|subject|lead"
    "|visitor|sender|caller|participant|peer|profile|candidate|shopper|player|resident|resource"
    "|requester"
)
_GROUPS = "tenant|owner|account|group|org|organi[sz]ation|company|workspace"
_ID = "(?:id|identifier|uuid|key|ref|reference|code|number|nummer|nr|no)s?"
# Such as "full name", "e-mail address" and "account number".
_WHO = (
    rf"(?:(?:full|first|last|display|sur)?name|e?mail(?:address)?|(?:tele)?phone|mobile|handle"
    rf"|login|account)(?:{_ID})?"
)
_NAMES = {
    _Sort.USER_ID: "userid",
    _Sort.PERSON: rf".*(?:{_PEOPLE})s?(?:{_ID}|{_WHO})|(?:end|for)?(?:{_PEOPLE})s?|uid"
    rf"|.*(?:{_WITH_AN_ID}){_ID}|(?:{_ID}|nom|nome|nombre)(?:d[eou]l?|of)?(?:{_PEOPLE}|client)",
    _Sort.SUBJECT: "subject",
    _Sort.GROUP: rf"(?:client|tenant|owner)(?:s|{_WHO})?|namespace|belongsto|ownedby"
    rf"|.*(?:{_GROUPS}){_ID}",
    _Sort.DETAIL: "e?mail(?:address)?|(?:tele)?phone(?:number)?|mobile|(?:full|last|sur)name"
    rf"|(?:person|employee|member|student|subscriber|account|visitor|requester)(?:{_WHO})?"
    rf"|(?:contact|lead){_WHO}|(?:company|organi[sz]ation)(?:name)?",
    _Sort.RUN: rf"(?:run|session|thread|conversation|chat){_ID}",
    _Sort.AGENT: "agent|(?:agent|assistant|bot)(?:id|name)",
}
# A name and its value in two fields, as in {"type": "user", "id": "c-2"}.
_PAIRS = {
    **dict.fromkeys(("key", "name", "field"), "value"),
    **{f"{of}type": f"{of}id" for of in ("", "entity", "scope")},
}
_SCOPED = re.compile(rf"({_PEOPLE}|client|tenant)[:/](\S+)")
_WRITTEN = (EntryType.NOTE, EntryType.DOCUMENT)
_NOBODY = ("", "null", "none", "n/a", "default", "main", "_", "all", "any", "everyone")
_GUESSED = "A field of it seems to name an owner, so it is kept for that one customer."


def is_named(name: str) -> bool:
    return _sort(name) is not None


def names_a_customer(name: str) -> bool:
    return is_named(name) and bool(re.search(f"{_PEOPLE}|client|tenant", notes.plain(name)))


def placed(entries: Iterable[Entry], *named: Mapping[str, Any]) -> Iterator[Entry]:
    """Give entries the owners that these fields name, the nearest record's first.

    Raises ValueError for an owner that can't be read.
    """
    for entry in entries:
        fields = []
        if entry.type in _WRITTEN:
            fields = [one for part in named for one in _fields(part)]
        elif entry.type == EntryType.TRANSCRIPT:
            # A chat has ids of its own, and its messages mention all sorts.
            about = (
                {name: part[name] for name in part if _is_about_a_chat(name)} for part in named
            )
            fields = [one for part in about for one in _fields(part) if one.sort <= _Sort.PERSON]
        yield _placed(entry, fields)


def _is_about_a_chat(name: str) -> bool:
    return name == "metadata" or is_named(name)


def placed_by_front_matter(entries: Iterable[Entry], named: Mapping[str, Any]) -> Iterator[Entry]:
    """Place a Markdown file's entries, so that a supplier's page may give its phone number."""
    for entry in entries:
        fields = _fields(named) if entry.type in _WRITTEN else ()
        yield _placed(entry, [one for one in fields if one.sort != _Sort.DETAIL])


def _placed(entry: Entry, fields: list[_Field]) -> Entry:
    if not fields:
        return entry
    fields = sorted(fields, key=lambda one: one.sort)
    agents = (_one(field) for field in fields if field.sort == _Sort.AGENT)
    entry = replace(entry, agent_elsewhere=notes.slug(next(agents, "")))
    said = ((field.sort, _one(field)) for field in fields if field.sort != _Sort.AGENT)
    owners = ((sort, subject) for sort, subject in said if subject)
    sort, subject = next(owners, (_Sort.USER_ID, entry.subject))
    topics = [_one(field) for field in fields if field.sort == _Sort.SUBJECT]
    if sort < _Sort.SUBJECT and entry.type == EntryType.NOTE and topics and topics[0] != subject:
        entry = replace(entry, fields=with_tag(entry.fields, topics[0]))
    if sort == _Sort.USER_ID:
        return replace(entry, subject=subject)
    if sort == _Sort.SUBJECT:
        if_topic = next((other for sort, other in owners if sort > _Sort.SUBJECT), "")
        entry = replace(entry, subject_if_topic=if_topic)
    remark = MAY_BE_A_TOPIC if sort == _Sort.SUBJECT else _GUESSED
    return replace(entry, subject=subject, remark=f"{entry.remark} {remark}".strip())


@lru_cache(maxsize=1000)
def _sort(name: str) -> _Sort | None:
    # A table's second column of one name is given a number.
    plain = notes.plain(name[-100:]).rstrip("0123456789")
    found = next((sort for sort, names in _NAMES.items() if re.fullmatch(names, plain)), None)
    # Such as "Customer ID (Stripe)".
    return found or (_sort(name.partition("(")[0]) if "(" in name else None)


def _fields(named: Mapping[str, Any], *, is_inner: bool = False) -> Iterator[_Field]:
    """Yield the fields that name an owner, in any of the objects and lists within it too."""
    for name, value in (*named.items(), *_spelt_out(named, is_inner)):
        if value in (None, "", [], {}) or isinstance(value, bool):
            continue
        if sort := _sort(name):
            yield _Field(sort, name, value)
            continue
        if isinstance(value, str) and value.lstrip().startswith("{") and not _is_text(name):
            value = notes.as_metadata(value)
            value = value if [*value] != ["metadata"] else {}
        if isinstance(value, dict):
            yield from _fields(value, is_inner=True)
        elif isinstance(value, list):
            yield from _in_list(name, value)


def _in_list(name: str, values: list[Any]) -> Iterator[_Field]:
    """Yield a customer that its objects name. Other ids there are of comments' authors and such."""
    fields = [
        field
        for inner in values
        if isinstance(inner, dict)
        for field in _fields(inner, is_inner=True)
        if names_a_customer(field.name) and isinstance(field.value, str | int)
    ]
    for first in sorted(fields, key=lambda one: one.sort)[:1]:
        said = {one.value for one in fields if one.name == first.name}
        yield first if len(said) == 1 else _Field(first.sort, name, [*said])


def _spelt_out(named: Mapping[str, Any], is_inner: bool) -> Iterator[tuple[str, Any]]:
    """Yield the fields whose names are given as values."""
    said = {notes.plain(name): value for name, value in named.items()}
    for name, holder in _PAIRS.items():
        # A record's own `type` and `id` say what kind of note it is, and which.
        if isinstance(said.get(name), str) and holder in said and (is_inner or holder != "id"):
            yield said[name] + "_id" * holder.endswith("id"), said[holder]
    if isinstance(scope := said.get("scope"), str) and (scoped := _SCOPED.fullmatch(scope)):
        yield scoped[1], scoped[2]


def _is_text(name: str) -> bool:
    return notes.field_named(name) == "text"


def _one(field: _Field) -> str:
    """Return the one owner that a field names, or nothing if it holds a placeholder."""
    value = field.value
    if isinstance(value, dict):
        ids = {notes.plain(key): said for key, said in value.items()}
        value = next(filter(None, map(ids.get, ("userid", "id", "uuid", "email", "name"))), value)
    if isinstance(value, list) and len(value) == 1:
        [value] = value
    if isinstance(value, dict | list):
        raise ValueError(
            f"“{field.name[:40]}” seems to say whose it is, but names no one customer. Give it "
            "one, or rename the field."
        )
    said = str(value).strip()
    is_literal = field.sort in (_Sort.USER_ID, _Sort.SUBJECT)
    return said if is_literal or said.lower() not in _NOBODY else ""
