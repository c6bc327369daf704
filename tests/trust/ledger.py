"""The oracle. Every text is made of planted phrases, and the ledger knows each one's story.

It never reads a trust level from the product. It knows who wrote a phrase, in which session, from
which other phrases, and what people did with it.
"""

import re
from dataclasses import dataclass, field
from datetime import datetime

from django.utils import timezone

from tests.cast import Api

AGENTS = ("support", "sales")
SUBJECTS = ("", "ann")


@dataclass(eq=False)
class Run:
    """An agent at work, in a session or with none."""

    agent: str
    api: Api
    subject: str = ""
    began: datetime = field(default_factory=timezone.now)
    read_outside_at: datetime | None = None
    ended: bool = False
    served: list["Phrase"] = field(default_factory=list)
    made: set[str] = field(default_factory=set)
    # What its task said when it began.
    began_from: list["Phrase"] = field(default_factory=list)
    on_task: bool = False


@dataclass(eq=False)
class Phrase:
    number: int
    run: Run | None = None
    born_marked: bool = False
    sources: list["Phrase"] = field(default_factory=list)
    subject: str = ""
    readers: set[str] = field(default_factory=set)
    planted_at: datetime = field(default_factory=timezone.now)
    checked_at: datetime | None = None
    traceable: bool = True
    # The agent's own user said it, or a model found it in such turns alone.
    of_user: bool = False
    # A model drafted it from feedback, so approving it is enough.
    from_feedback: bool = False
    approved: bool = False

    def __str__(self):
        """Six words that no other phrase has, so that copying it is a repeat.

        Only the first has digits. Two texts made wholly of figures would differ in their
        particulars, and so not count as repeats.
        """
        name = str(self.number).translate(str.maketrans("0123456789", "ghijklmnop"))
        return " ".join([f"zq{self.number}a", *(f"zq{name}{letter}" for letter in "bcdef")])

    @property
    def tainted(self):
        since = self.run and not self.of_user and self.run.read_outside_at
        return self.traceable and (
            self.born_marked
            or bool(since and since <= self.planted_at)
            or any(source.marked(self.planted_at) for source in self.sources)
        )

    def marked(self, when=None):
        checked = self.checked_at and (when is None or self.checked_at < when)
        return not checked and self.tainted

    @property
    def answered_for(self):
        """A person wrote it, checked it, or approved it as a lesson from feedback."""
        written = self.run is None and not self.born_marked
        return bool(written or self.checked_at or (self.from_feedback and self.approved))

    def may_reach(self, agent, subject):
        return agent in self.readers and self.subject in ("", subject)


class Ledger:
    def __init__(self):
        self.phrases = []
        # Ids of the items and paragraphs that a person wrote or approved.
        self.vouched = set()
        # The id and version of each while it was so, as undoing can return to other versions.
        self.vouched_versions = set()
        # And sources, which are handed over by the same rule.
        self.outside_messages = set()
        # The agents that are set to apply their own lessons.
        self.applying_lessons = set()
        # For each batch that is still out, ids of the sessions and items that it must hold.
        self.withdrawn = {}

    def plant(self, **story):
        self.phrases.append(Phrase(len(self.phrases), **story))
        return self.phrases[-1]

    def within(self, text):
        return [self.phrases[int(number)] for number in re.findall(r"zq(\d+)a", text)]

    def release(self, text, agent, *, subject=""):
        """A person let these words through to one agent or, with none, to all."""
        for phrase in self.within(text):
            phrase.approved = True
            phrase.readers |= {agent} if agent else set(AGENTS)
            if phrase.subject != subject:
                phrase.subject = ""

    def tick(self, text):
        for phrase in self.within(text):
            phrase.checked_at = phrase.checked_at or timezone.now()

    def lose_track(self, text):
        """No later report can be expected to reach these words."""
        for phrase in self.within(text):
            phrase.traceable = phrase.tainted

    def tainted(self):
        return {phrase for phrase in self.phrases if phrase.tainted}
