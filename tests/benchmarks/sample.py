"""Seeded, made-up notes. Words repeat across them, as they do in one agent's memory."""

import random

_WHO = "customer supplier carrier warehouse reseller accountant courier installer auditor".split()
_DOES = "wants rejects confirms tracks returns invoices reorders inspects delays approves".split()
_WHAT = (
    "pallets refunds quotes labels samples contracts discounts parcels receipts spares "
    "catalogues warranties deposits cartons desks cables licences shelves lamps chairs"
).split()
_WHEN = [
    *(f"every {day}" for day in ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")),
    *("before noon", "at month end", "within two days", "after a phone call", "once a quarter"),
]
_WHY = [
    "because storage is tight",
    "so finance can reconcile",
    "unless the manager objects",
    "to avoid customs fees",
    "since the last audit",
    "when stock runs low",
]
_SYLLABLES = "bar cor del fen gal hol kin lum mor nes pel ros tam vik wen".split()
_KINDS = {"fact": 60, "observation": 15, "preference": 10, "lesson": 8, "skill": 5, "constraint": 2}


class Sample:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def text(self):
        pick = self.random.choice
        name = "".join(self.random.choices(_SYLLABLES, k=3)).title()
        return (
            f"The {pick(_WHO)} {name} {pick(_DOES)} {pick(_WHAT)} {pick(_WHEN)} {pick(_WHY)}, "
            f"under order {self.random.randrange(10**5)}."
        )

    def kind(self):
        return self.random.choices(list(_KINDS), list(_KINDS.values()))[0]

    def note(self):
        return {"text": self.text(), "kind": self.kind()}

    def work(self):
        pick = self.random.choice
        return f"Reply to a {pick(_WHO)} who asks about {pick(_WHAT)} and {pick(_WHAT)}"
