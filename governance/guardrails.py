"""The rules that bear on a recommended action."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from governance.errors import Conflict
from memory import sql
from memory.models import Note, Profile
from memory.models.note import RULE_KINDS
from memory.scope import Scope
from memory.search.filters import Filters
from memory.search.query import Query
from memory.text.keywords import keywords, overlap
from memory.trust import Trust

NEAREST = 5
# An item is often written as an order, or with its reason after it.
_ORDER = re.compile(
    r"^(?:please )?(?:do not|don['\u2019]t|never) (?:touch|change|edit|alter) ", re.I
)
_REASON = re.compile(r"\s\(|:\s|;|\s[-\u2013\u2014]\s|\s(?:because|until|without|unless)\s", re.I)


@dataclass(frozen=True)
class Rule:
    # Of the note or the profile.
    id: UUID
    version: int
    kind: str
    text: str
    trust: str


def require_untouched(scope: Scope, words: str) -> None:
    items = [item for profile in _confirmed(scope) for item in profile.do_not_touch]
    if not items:
        return
    things = [_REASON.split(_ORDER.sub("", item))[0] or item for item in items]
    said, *wanted = _stems([words, *things])
    for item, thing, stems in zip(items, things, wanted, strict=True):
        # A name such as "IT" is all stop words, so it must stand as it is written.
        if _near_together(stems, said) if stems else re.search(rf"\b{re.escape(thing)}\b", words):
            raise Conflict(
                f"This names “{item}”, which is on the project's do-not-touch list. "
                "Recommend something that leaves it alone.",
                code="do_not_touch",
            )


def nearest(scope: Scope, words: str) -> list[Rule]:
    """Hard rules, then anti-patterns and constraints. Marked words are no rules."""
    hard = [
        Rule(profile.id, profile.version, "hard_rule", text, profile.trust)
        for profile in _confirmed(scope)
        for text in profile.hard_rules
    ]
    hard.sort(key=lambda rule: -overlap(words, rule.text))
    filters = Filters(kinds=RULE_KINDS, trusts=(Trust.TRUSTED.value, Trust.OWN.value))
    ids = [hit.item_id for hit in Query(words[:2000]).run(scope, filters, NEAREST)]
    found = Note.objects.served().in_bulk(ids)
    notes = [found[id_] for id_ in ids if id_ in found and not found[id_].marked]
    return hard[:NEAREST] + [Rule(n.id, n.version, n.kind, n.text, n.trust) for n in notes]


def _confirmed(scope: Scope) -> list[Profile]:
    return list(scope.narrow(Profile.objects.filter(trust=Trust.TRUSTED)))


def _stems(texts: Sequence[str]) -> list[list[str]]:
    """Each text's words in order, as search reads them: "Pages" is "page", and "the" is nothing."""
    found = sql.rows(
        """SELECT ARRAY(SELECT stem FROM string_to_table(terms, ' ') WITH ORDINALITY t (word, n),
                                         unnest(ts_lexize('english_stem', word)) stem ORDER BY n)
           FROM unnest(%s::text[]) WITH ORDINALITY given (terms, place) ORDER BY place""",
        [[" ".join(keywords(text)) for text in texts]],
    )
    return [stems for (stems,) in found]


def _near_together(wanted: list[str], said: list[str]) -> bool:
    """All of them, in any order, with at most one other word among them."""
    span = len(wanted) + 1
    return any(set(wanted) <= set(said[start : start + span]) for start in range(len(said)))
