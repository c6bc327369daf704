import io
import json

from hypothesis import settings
from hypothesis import strategies as st

from ingestion.readers.memory import contents
from ingestion.readers.tree import Tree

seeded = settings(derandomize=True, max_examples=30, deadline=None)
words = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=20)
junk = st.sampled_from([None, True, -1, 1e300, "", "a", [], [[1]], ["a", None], {}, {"text": {}}])


def opened(files):
    def opener(name):
        return io.BytesIO(files[name].encode() if isinstance(files[name], str) else files[name])

    return contents(Tree(files, opener, single=len(files) == 1))


def read(name, content):
    return list(opened({name: content}).entries)


def texts(entries):
    return [entry.fields["text"] for entry in entries if "text" in entry.fields]


def types(entries):
    return [entry.type for entry in entries]


def lines(*records):
    return "\n".join(map(json.dumps, records))
