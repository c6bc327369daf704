"""A memory too large to rank whole, with the sizes turned down so that 300 rows are one."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from memory.models import Passage
from memory.search import candidates, gathering, rarity, sketches
from tests.cast import ok, run_jobs
from tests.items.steps import say, turn, write
from tests.memory.search.steps import hits, stock
from tests.steps import at, company_note, found, texts

WORDS = """anchor barrel cable drum engine funnel gasket hinge ingot jack kettle ladder magnet
nozzle oven piston quilt rivet spring tarp urn valve winch yoke zipper""".split()
NEWEST = datetime(2025, 12, 1, 12, tzinfo=UTC)
# The scripted embedder sees these words and keyword search doesn't, so only meaning finds them.
UNSPOKEN = "these very few"
SIZES = {
    candidates: {"SAMPLE": 60},
    gathering: {"SAMPLE": 60, "DEPTH": 20, "_CENTRES": 8, "_OF_THE_TIME": 40},
    rarity: {"SAMPLE": 60, "MATCHES": 90},
    sketches: {"_ROUGH": 120, "SHORTLIST": 40, "_CENTRED_ON": 50, "_LOADED_AT_ONCE": 128},
}


@contextmanager
def small_limits():
    with pytest.MonkeyPatch.context() as patch:
        for module, sizes in SIZES.items():
            for name, size in sizes.items():
                patch.setattr(module, name, size)
        yield


@pytest.fixture
def large():
    with small_limits():
        yield


@pytest.fixture
def notes(acme):
    """One a day, the newest first. All have the word "stock"."""
    random = Random(1)
    lines = [f"Stock {1000 + n} {' '.join(random.sample(WORDS, 3))}" for n in range(300)]
    return stock(acme, lines, newest=NEWEST, gap=timedelta(days=1))


def test_it_finds_what_ranking_the_whole_memory_finds(acme, embedder, notes):
    say(acme.support.start(), "Which carrier takes the pallets?", "Nordfrakt.")
    run_jobs()
    queries = [note["text"].split(maxsplit=2)[2] for note in notes[::60]]
    queries += ["1234", "stock 1299", "carrier pallets"]

    def best():
        return [found(acme.support, q, types=["note", "message"], limit=5) for q in queries]

    whole = best()
    assert not sketches._sketches
    with small_limits():
        bounded = best()

    assert sketches._sketches
    assert [five[0] for five in bounded] == [five[0] for five in whole]
    shared = [len({*ours} & {*theirs}) for ours, theirs in zip(bounded, whole, strict=True)]
    assert sum(shared) >= 0.8 * 5 * len(queries)
    assert "Nordfrakt." in bounded[-1]


def test_it_keeps_to_the_scope_the_types_and_the_filters(acme, globex, embedder, notes, large):
    def text(label):
        return f"Lantern {UNSPOKEN} {label}"

    stock(acme, [text("general")], kind="skill", tags=["yard"])
    stock(acme, [text("expired")], expires_at=NEWEST)
    stock(acme, [text("shop")], project=acme.project)
    stock(acme, [text("ann")], subject="ann")
    stock(acme, [text("sales")], agent="sales")
    stock(globex, [text("globex")])
    # Enough of them to fill a shortlist that ignored the subject.
    stock(acme, [f"{UNSPOKEN} {UNSPOKEN} {n}" for n in range(50)], subject="bob")
    company_note(acme, text("company"))
    session = acme.support.start()
    write(session, "topics/a.md", text("document"))
    say(session, text("message"), turn(text("stranger"), outside=True))
    run_jobs()
    usual, everything = {"general", "company", "document"}, {"types": ["note", "message"]}
    cases = [
        (acme.support, {}, usual),
        (acme.support, {"project": "webshop"}, usual | {"shop"}),
        (acme.support, {"subject": "ann"}, usual | {"ann"}),
        (acme.support, {"types": ["note"]}, {"general", "company"}),
        (acme.support, everything, {"general", "company", "message"}),
        (session, everything, {"general", "company", "message", "stranger"}),
        (acme.support, {"kind": ["skill"]}, {"general"}),
        (acme.support, {"kind": ["fact"]}, {"company"}),
        (acme.support, {"until": NEWEST.isoformat()}, set()),
        (acme.admin.api, {"agent": "sales"}, {"sales"}),
        (acme.admin.api, {"subject": "ann"}, {"ann"}),
    ]

    def labels(api, query, **options):
        return {one.split()[-1] for one in found(api, query, **options) if "Lantern" in one}

    for api, options, expected in cases:
        for query in ("lantern", UNSPOKEN):
            assert labels(api, query, **options) == expected, (query, options)
    assert labels(acme.admin.api, "lantern") == usual | {"shop", "ann", "sales"}
    # The member manages this agent, and so reads its transcripts.
    both = labels(acme.member.api, "lantern", **everything)
    assert both == {"general", "company", "shop", "ann", "sales", "message", "stranger"}


def test_a_person_searches_every_agent_by_meaning(acme, embedder, notes, large):
    stock(acme, [f"{UNSPOKEN} sales"], agent="sales", subject="ann", project=acme.project)
    stock(acme, [f"{UNSPOKEN} support"])
    company_note(acme, f"{UNSPOKEN} company")
    run_jobs()

    best = found(acme.member.api, UNSPOKEN, limit=3)

    assert {text.split()[-1] for text in best} == {"sales", "support", "company"}


@pytest.mark.parametrize("width", [37, 100])
def test_new_vectors_count_and_deleted_ones_go_at_once(acme, embedder, notes, large, width):
    embedder.dimensions = width
    run_jobs()
    assert len(found(acme.support, UNSPOKEN)) == 10

    note = acme.support.save(f"{UNSPOKEN} lanterns")
    assert found(acme.support, "lanterns")[0] == note["text"]
    run_jobs()
    assert found(acme.support, UNSPOKEN)[0] == note["text"]

    ok(acme.support.delete(at(note)))
    assert note["text"] not in found(acme.support, UNSPOKEN)

    # So many go that the sketch's shortlist is all but empty.
    nearest = hits(acme.support, UNSPOKEN, limit=20)
    while Passage.objects.count() > 240:
        Passage.objects.filter(item_id__in=[hit["id"] for hit in nearest]).delete()
        nearest = hits(acme.support, UNSPOKEN, limit=20)
        assert len(nearest) >= 10


def test_without_embeddings_a_common_word_gives_the_newest_first(acme, notes, large):
    oldest = notes[-1]["text"]

    assert found(acme.support, "stock") == texts(notes[:10])
    assert found(acme.support, "stock 1299", limit=3) == [oldest, *texts(notes[:2])]
    assert found(acme.support, "stock", until="2025-11-01T23:00:00Z") == texts(notes[30:40])
    assert found(acme.support, "the") == found(acme.support, "lantern") == []


def test_a_time_in_the_query_reaches_old_passages(acme, embedder, notes, large, settings):
    run_jobs()
    asked = {"now": NEWEST.isoformat(), "limit": 5}
    day = notes[(NEWEST - datetime(2025, 3, 14, 12, tzinfo=UTC)).days]

    for settings.MINUTEBOOK_EMBEDDINGS in ("openai:small", "off"):
        in_march = hits(acme.support, "stock in March", **asked)
        assert [hit["created_at"][:7] for hit in in_march] == ["2025-03"] * 5
    assert found(acme.support, "stock on 14 March", **asked)[0] == day["text"]


def test_odd_queries_and_dates_give_results_or_a_400(acme, notes, large):
    for query in ("stock & (b", "stock 😀 !:*", "stock " + " ".join(WORDS), "stock 仓 ZK-1 v2"):
        assert len(found(acme.support, query)) == 10, query
    for day in ("1000-01-01", "1900-01-01", "9000-12-31", "9999-12-28"):
        for query in ("stock 999 years ago", "stock past 999 years", "stock today"):
            response = acme.support.post("search", query=query, now=f"{day}T12:00:00Z")
            assert response.status_code == 400 or len(ok(response)["results"]) == 10
