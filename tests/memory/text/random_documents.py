"""Markdown built from a tree, so that what each word stands under is known without parsing it."""

import re

WORD = re.compile(r"w\d+x")


class RandomDocument:
    def __init__(self, dice, *, sections, longest):
        self.dice, self.longest = dice, longest
        # Each part has one word of its own. These are the words of its leads.
        self.leads = {}
        self.text = "\n\n".join(part for _ in range(sections) for part in self._section(1, ()))

    def assert_leads_come_first(self, passages):
        """Each word is somewhere, after its leads, and under no heading but its own."""
        seen = set()
        for passage in passages:
            before, headings = [], {}
            for line in passage.split("\n"):
                if hashes := re.match(r"#+(?= w)", line):
                    headings = {n: word for n, word in headings.items() if n < len(hashes[0])}
                for word in WORD.findall(line):
                    assert set(self.leads[word]) <= set(before), (word, passage)
                    assert set(headings.values()) <= set(self.leads[word]), (word, passage)
                    before.append(word)
                if hashes:
                    headings[len(hashes[0])] = before[-1]
            seen.update(before)
        assert seen == self.leads.keys()

    def _word(self, leads):
        word = f"w{len(self.leads)}x"
        self.leads[word] = leads
        return word

    def _filler(self):
        return " and so on" * self.dice.choice([0, 0, 1, 5, 20])

    def _section(self, level, leads):
        title = self._word(leads)
        yield f"{'#' * level} {title}"
        for _ in range(self.dice.randint(1, 3)):
            yield self.dice.choice([self._prose, self._list, self._table])((*leads, title))
        for _ in range(self.dice.randint(0, 2) if level < 3 else 0):
            yield from self._section(level + 1, (*leads, title))

    def _prose(self, leads):
        return f"{self._word(leads)}{self._filler() * self.dice.choice([1, 8])}."

    def _lead_in(self, leads):
        word = self._word(leads)
        ending = self.dice.choice([":\n", ":\n\n", ".\n\n"])
        return f"{word}{self._filler()}{ending}", (*leads, word)

    def _list(self, leads):
        lead_in, leads = self._lead_in(leads)
        return lead_in + "\n".join(self._items(self.dice.choice(["-", "*", "1."]), 0, leads))

    def _items(self, marker, depth, leads):
        for _ in range(self.dice.randint(1, self.longest // (depth + 1) + 1)):
            word = self._word(leads)
            yield f"{'    ' * depth}{marker} {word}{self._filler()}"
            if depth < 2 and self.dice.random() < 0.2:
                yield from self._items(marker, depth + 1, (*leads, word))

    def _table(self, leads):
        lead_in, leads = self._lead_in(leads)
        header = self._word(leads)
        rows = (
            f"| {self._word((*leads, header))} | 1{self._filler()} |"
            for _ in range(self.dice.randint(1, self.longest))
        )
        return lead_in + "\n".join([f"| {header} | Price |", "|---|--:|", *rows])
