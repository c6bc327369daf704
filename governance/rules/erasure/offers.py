"""Turns what was found, and what was derived, into choices for the person who erases."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import UUID

import regex

from governance.rules.erasure.changes import Cut, merged, texts_in
from governance.rules.erasure.clues import Match, means_something
from governance.rules.erasure.places import PLACES
from governance.rules.erasure.searching import Find, Finds
from governance.rules.lineage import Family

_QUOTING = ("feedback", "proposal")
_ID_LIKE = regex.compile(r"\w(?:[\w@.+/-]*\w)?")


@dataclass(frozen=True)
class Related:
    """Something that the person may erase too. With `cuts` it loses those words, and stays."""

    item: Any
    why: str
    suggested: bool
    derived: bool = False
    # The other customer that it belongs to, if any.
    others: str = ""
    cuts: list[Cut] = field(default_factory=list)
    # What the cuts take out.
    words: list[str] = field(default_factory=list)

    @property
    def is_theirs(self) -> bool:
        """Say whether it holds their words or came from them, and harms no other's record."""
        return (self.suggested or self.derived) and not self.others

    @property
    def only_history(self) -> bool:
        return bool(self.cuts) and all(0 < cut.version < self._version for cut in self.cuts)

    @property
    def _version(self) -> int:
        return int(getattr(self.item, "version", 0))


@dataclass(frozen=True)
class Lineage:
    """What came from the erased words, and what the preview says of it if it holds none of them."""

    ids: Family
    why: str
    suggested: bool


def of(finds: Finds, lineage: Lineage, subject: str) -> list[Related]:
    """Return the choices, the ticked ones first. `subject` is whose words are being erased."""
    wanted: Family = defaultdict(set, {name: set(ids) for name, ids in lineage.ids.items()})
    for name, id_ in finds:
        wanted[name].add(id_)
    offers = []
    for name, place in PLACES.items():
        rows = place.model.objects.filter(id__in=wanted[name]).select_related(*place.shown_with)
        for item in rows.order_by("created_at") if wanted[name] else ():
            derived = item.id in lineage.ids.get(name, ())
            offer = _for_finds(item, finds.get((name, item.id), []), subject, derived)
            if derived and (offer is None or (lineage.suggested and name != "profile")):
                offer = _for_lineage(item, lineage, subject)
            offers += [offer] if offer else []
    going = {offer.item.id for offer in offers if not offer.cuts}
    offers = [offer for offer in offers if going.isdisjoint(_goes_with(offer.item))]
    return sorted(offers, key=lambda offer: (not offer.suggested, not offer.derived))


def sparing_others(offers: Sequence[Related], subjects: Collection[str]) -> list[Related]:
    """Return the choices, with any unticked that would take words naming one of these customers."""
    others = {subject.casefold(): subject for subject in subjects if means_something(subject)}
    taken = {offer.item.id: list(offer.words) for offer in offers}
    for name, place in PLACES.items() if others else ():
        whole = [one.item.id for one in offers if one.item.type_name == name and not one.cuts]
        rows = place.every_wording().filter(id__in=whole).values_list("id", *place.columns)
        for id_, *values in rows if whole else ():
            taken[id_] += texts_in(values)
    spared = []
    for offer in offers:
        words = _ID_LIKE.findall("\n".join(taken[offer.item.id]).casefold())
        named = offer.others or next((others[word] for word in words if word in others), "")
        spared.append(replace(offer, others=named, suggested=offer.suggested and not named))
    return sorted(spared, key=lambda offer: not offer.suggested)


def _for_lineage(item: Any, lineage: Lineage, subject: str) -> Related:
    others = _other((item.document if item.type_name == "paragraph" else item).subject, subject)
    return Related(item, lineage.why, lineage.suggested and not others, True, others)


def _for_finds(item: Any, finds: Sequence[Find], subject: str, derived: bool) -> Related | None:
    def is_sure(find: Find, match: Match) -> bool:
        # Even everyday words are no chance in what came from them, or in the same customer's rows.
        near = match.quote is not None and (derived or bool(subject and find.subject == subject))
        # Feedback exists to quote. Memory that shares a brand or a question may be about anybody.
        is_memory = find.column in find.place.essence and find.place.name not in _QUOTING
        telling = match.telling and (match.personal or not is_memory)
        return (telling or near) and match.is_theirs_first

    sure = _keeping(finds, is_sure)
    ours = [find for find in sure if not _other(find.subject, subject)]
    finds = ours or sure or _keeping(finds, lambda _, match: not match.is_stock_phrase)
    if not finds:
        return None
    others = _other(finds[0].subject, subject)
    matches = [(find, match) for find in finds for match in find.matches]
    offer = Related(item, _why(matches, sure=bool(sure)), bool(ours), derived, others)
    now = getattr(item, "version", 0) if finds[0].place.has_history else 0
    if any(find.version == now and find.column in find.place.essence for find in finds):
        return offer
    cuts = [find.cut(whole_lines=not others and bool(sure)) for find in finds]
    words = (
        find.text[start:end]
        for find, cut in zip(finds, cuts, strict=True)
        for start, end in merged(cut.spans)
    )
    return replace(offer, cuts=cuts, words=list(dict.fromkeys(words)))


def _keeping(finds: Sequence[Find], wanted: Any) -> list[Find]:
    kept = (one._replace(matches=[m for m in one.matches if wanted(one, m)]) for one in finds)
    return [find for find in kept if find.matches]


def _why(matches: Sequence[tuple[Find, Match]], *, sure: bool) -> str:
    named = [find.text[match.start : match.end] for find, match in matches if not match.quote]
    if named:
        return f"It holds “{named[0]}”" + ("." if sure else ", which may mean something else here.")
    if sure:
        return "It holds the same words."
    if all(match.is_theirs_first for _, match in matches):
        return "It holds some of the same words, perhaps by chance."
    return "It holds some of the same words, but the company had them first."


def _other(owner: str, subject: str) -> str:
    return "" if owner == subject else owner


def _goes_with(item: Any) -> list[UUID]:
    """Return what a proposal made. It goes when that does, and needs no choice of its own."""
    return [item.note_id, item.task_id] if item.type_name == "proposal" else []
