"""A profile's part in a withdrawal: what a draft or an import put in it goes."""

import copy
from collections.abc import Collection, Iterable, Sequence
from typing import Any
from uuid import UUID

from governance.access.actor import Actor
from governance.actions.oversight.reverters.base import Edit, ItemReverter, Part, Reach
from governance.actions.oversight.reverters.undone_edits import Past, differing
from governance.actions.sources.profile_drafts import DRAFT_REASON
from governance.rules import lineage
from governance.rules.lineage import Family
from governance.rules.vetting import Verdict
from memory import item_types
from memory.models import Change, Profile
from memory.models.profile import RULE_FIELDS, lines
from memory.trust import Trust, rank
from memory.versions import Version

_WORDED = item_types.PROFILE.worded


class Profiles(ItemReverter):
    """A profile never leaves, so even one that the root made is only emptied."""

    def plan(self, actor: Actor, reach: Reach) -> Part:
        return super().plan(actor, reach)._replace(leaving=[])

    def edits(self, reach: Reach) -> Iterable[Edit]:
        return lineage.versions_written(reach.family, self.name)

    def older(self, actor: Actor, ids: Collection[UUID], family: Family) -> Iterable[Any]:
        return Profile.objects.filter(id__in=ids).select_related("project")

    def without(self, past: Past, undone: set[int]) -> Version:
        """Return an unsaved version without what these put in. What people have written stays."""
        plain, _ = _unwound(past, undone)
        result, befores = _unwound(past, past.with_buried(undone))
        # A buried version may have put in words that a person has since written again.
        for name in _WORDED:
            now, left, clean = (getattr(one, name) for one in (past.base, plain, result))
            if name in RULE_FIELDS:
                setattr(result, name, clean + [r for r in left if r in now and r not in clean])
            elif left == now:
                setattr(result, name, now)
        if differing(past.base, result, _WORDED):
            verdict = _verdict(past.base.instance, result.instance, befores)
            result.trust, result.trust_reason = verdict.trust, verdict.reason
        return result

    def go_back(self, actor: Actor, item: Any, earlier: Version) -> None:
        self.return_to(actor, item, earlier, Change.WITHDRAWN, "")


def _unwound(past: Past, undone: set[int]) -> tuple[Version, list[Version]]:
    """Return the base without these versions, and those that it goes back to, newest first."""
    result, befores = copy.copy(past.base), []
    for number in sorted(undone, reverse=True):
        after = past.versions[number]
        # A draft owes nothing to the version before it.
        whole = number == 1 or after.change_reason == DRAFT_REASON
        before = Profile() if whole else past.versions[number - 1]
        for name in _WORDED:
            setattr(result, name, _undone(name, getattr(result, name), before, after))
        befores += [] if whole else [before]
    return result, befores


def _verdict(profile: Profile, result: Profile, befores: Sequence[Any]) -> Verdict:
    """Return the trust of what is left. `befores` are the versions gone back to, newest first."""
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
