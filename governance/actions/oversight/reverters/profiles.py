"""A profile's part in a withdrawal: what a draft or an import put in it goes."""

import copy
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

from governance.access.actor import Actor
from governance.actions.core import item_writes
from governance.actions.oversight.reverters import reverted_items
from governance.actions.oversight.reverters.base import (
    ItemReverter,
    Part,
    Reach,
    list_reverted,
)
from governance.models import Batch, BatchItem, Import
from governance.rules import lineage
from governance.rules.lineage import Family
from governance.rules.vetting import Verdict
from memory import item_types
from memory.models import Change, Link, LinkKind, Profile
from memory.models.profile import RULE_FIELDS, lines
from memory.trust import Trust, rank


class Profiles(ItemReverter):
    """A profile never leaves. Each that changes comes with its new fields and trust."""

    def plan(self, actor: Actor, reach: Reach) -> Part:
        return Part([], _without(reach.family))

    def apply(self, actor: Actor, batch: Batch, part: Part) -> Collection[UUID]:
        for profile, fields in part.reverts:
            vars(profile).update(fields)
            item_writes.save(actor, profile, Change.WITHDRAWN)
            list_reverted(batch, profile, profile.version)
        return ()

    def put_back(self, actor: Actor, item: BatchItem) -> str:
        profile = Profile.objects.get(id=item.item_id)
        if why := reverted_items.obstacle(item, profile, item_types.PROFILE.worded):
            return why
        drafted_from = Link.objects.filter(kind=LinkKind.DERIVED_FROM, from_id=profile.id)
        holding = BatchItem.objects.filter(item_type="source", batch__put_back_at=None)
        if other := holding.filter(item_id__in=drafted_from.values("to_id")).first():
            # That withdrawal found the draft gone already, so it has yet to take it on.
            other.batch.items.get_or_create(
                item_id=item.item_id,
                defaults={
                    name: getattr(item, name)
                    for name in ("company", "item_type", "step", "version")
                },
            )
            return reverted_items.HELD
        return self.return_to(
            actor, profile, reverted_items.before(item, profile), Change.PUT_BACK, ""
        )


def _without(family: Family) -> list[tuple[Profile, dict[str, Any]]]:
    """Return each profile that would change, with what its fields and its trust would become."""
    written: dict[UUID, list[lineage.Written]] = defaultdict(list)
    for one in lineage.versions_written(family, "profile"):
        written[one.id].append(one)
    undone = []
    for profile in Profile.objects.filter(id__in=written).select_related("project"):
        fields = {name: getattr(profile, name) for name in item_types.PROFILE.worded}
        befores = []
        for one in _with_buried(profile, written[profile.id]):
            after = profile.history.get(version=one.version)
            before = Profile() if one.whole else profile.history.get(version=one.version - 1)
            fields = {name: _undone(name, fields[name], before, after) for name in fields}
            befores += [] if one.whole else [before]
        if changes := {n: value for n, value in fields.items() if value != getattr(profile, n)}:
            verdict = _verdict(profile, changes, befores)
            trust = {"trust": verdict.trust, "trust_reason": verdict.reason}
            undone.append((profile, changes | trust))
    return undone


def _with_buried(profile: Profile, theirs: list[lineage.Written]) -> list[lineage.Written]:
    """Return these versions, newest first, and those of withdrawn imports that they wrote over.

    Such a withdrawal found its words gone already, and going back mustn't uncover them.
    """
    first = min(theirs).version
    undoings = profile.history.filter(change=Change.WITHDRAWN, version__lt=first)
    last_undone = max(undoings.values_list("version", flat=True), default=0)
    out = Import.objects.filter(company=profile.company_id, withdrawn=True)
    family: Family = defaultdict(set, {"import": set(out.values_list("id", flat=True))})
    buried = [
        one
        for one in lineage.versions_written(family, "profile")
        if one.id == profile.id and last_undone < one.version < first
    ]
    return sorted([*theirs, *buried], reverse=True)


def _verdict(profile: Profile, changes: Mapping[str, Any], befores: Sequence[Any]) -> Verdict:
    """Return the trust of what is left. `befores` are the versions gone back to, newest first."""
    result = copy.copy(profile)
    vars(result).update(changes)
    if not result.text:
        # No marked word is left to hold down what people write in it next.
        return Verdict(Trust.TRUSTED)
    verdict = Verdict(Trust(profile.trust), profile.trust_reason)
    # A check since then didn't cover the words that come back.
    returning = set(lines(result)) - set(lines(profile))
    for before in befores:
        if not returning.isdisjoint(lines(before)):
            verdict = verdict.no_higher_than(before.trust, before.trust_reason)
    for earliest in befores[-1:]:
        if lines(earliest) == lines(result) and rank(earliest.trust) < rank(verdict.trust):
            return Verdict(Trust(earliest.trust), earliest.trust_reason)
    return verdict


def _undone(name: str, now: Any, before: Any, after: Any) -> Any:
    """What people have written since stays."""
    was, became = getattr(before, name), getattr(after, name)
    if now == became:
        return was
    if name not in RULE_FIELDS:
        return now
    kept = [rule for rule in now if rule in was or rule not in became]
    return kept + [rule for rule in was if rule not in became and rule not in kept]
