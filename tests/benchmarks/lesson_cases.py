"""Work for which one lesson matters, and other notes to bury that lesson among.

The cases are model-labelled: a model wrote each pair and its label, without running a search.
"""

import random
import re
import tomllib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

SHARES = {"lesson": 40, "fact": 20, "preference": 13, "contact": 12, "observation": 15}
SLOT = re.compile(r"\{(\w+)\}")
TELLINGS = 5  # Among 1,920 other notes, 768 lessons come from 148 templates.
MOST_NOTES = 20_000  # Well short of what the parts can make, so that drawing always ends.


class Case(NamedTuple):
    work: str
    lesson: str
    wording: str  # "shared" if the two have a content word in common, or else "paraphrase".


def read_toml(name):
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


CASES = [
    Case(work, lesson, wording)
    for area in read_toml("lesson_cases.toml").values()
    for wording, pairs in area.items()
    for work, lesson in pairs
]


def other_notes(count, seed):
    """Distinct (text, kind) notes on the cases' kinds of work, none of which answers a case."""
    if count > MOST_NOTES:
        raise ValueError(f"Ask for at most {MOST_NOTES} notes.")
    parts = read_toml("note_parts.toml")
    areas = list(parts["work"].values())
    chance = random.Random(seed)
    notes, uses = {}, Counter()
    for kind in chance.choices(list(SHARES), list(SHARES.values()), k=count):
        while True:
            area = chance.choice(areas)
            general = parts["templates"][kind]
            own = area.get(kind) if chance.random() < 0.5 else None
            # The less used of two, so that no one sentence crowds the rest out.
            template = min(chance.sample(own or general, 2), key=uses.__getitem__)
            # Advice that recurs comes with its own story, as when an agent learns it again.
            story = " {why}" if kind == "lesson" and own and uses[template] else ""
            text = fill_slots(template + story, parts["slots"] | area, chance)
            if text not in notes:
                break
        uses[template] += 1
        notes[text] = kind
    return list(notes.items())


def tellings(seed):
    """For each case, its lesson as often as a distractor recurs, and with such stories.

    Were each right lesson there only once, serving the most unusual ones would find them all.
    """
    parts, chance = read_toml("note_parts.toml"), random.Random(seed)
    told = {case: {case.lesson: None} for case in CASES}
    for case, texts in told.items():
        while len(texts) < TELLINGS:
            slots = parts["slots"] | chance.choice([*parts["work"].values()])
            texts[f"{case.lesson} {fill_slots('{why}', slots, chance)}"] = None
    return {case: [*texts] for case, texts in told.items()}


def fill_slots(template, slots, chance):
    return SLOT.sub(lambda slot: fill_slots(chance.choice(slots[slot[1]]), slots, chance), template)
