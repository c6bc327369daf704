"""How search and context behave as one agent's memory grows, and as its neighbours' does."""

import statistics
from itertools import cycle
from unittest import mock

from tests.benchmarks import locomo, peers
from tests.benchmarks.install import installed, peak_mb
from tests.benchmarks.measuring import Connection, medians, report, report_share, spread, timings

SIZES = (600, 5000, 20_000, 100_000)
NOTES = (600, 20_000)
ROUNDS = 160


def run(given):
    conversations = locomo.read(given.locomo)
    questions = [question for one in conversations for question, _ in one.questions][::3]
    with installed() as install:
        from tests.benchmarks import filling

        halves = filling.Halves([turn for one in conversations for turn in one.turns])
        agents = {}
        for size in SIZES:
            agents[size] = install.agent(f"of-{size}")
            filling.with_messages(agents[size].agent, *halves.take(size))
            if size == 600:
                filling.tidy()
                alone = _against_empty(agents[600], questions)
        with_notes = {size: install.agent(f"notes-{size}") for size in NOTES}
        notes = {size: halves.take(size) for size in NOTES}
        for size, api in with_notes.items():
            filling.with_notes(api.agent, *notes[size])
        filling.tidy()
        _sizes(agents, questions)
        _exactness(agents[100_000], questions)
        _contexts(with_notes, questions)
        _mem0(install, with_notes, notes, questions)
        print(f"  The web process's peak memory: {peak_mb(*install.processes('web')):.0f} MB")
        others = [install.agent(f"other-{number}").agent for number in range(9)]
        filling.copy_passages(agents[100_000].agent, others)
        filling.tidy()
        beside = _against_empty(agents[600], questions)
        report("600 passages beside a million others / alone", beside, alone, 1.5, "×")


def searching(api, questions, **options):
    asked = cycle(questions)
    return lambda: api.post("search", query=next(asked), **{"types": ["message"]} | options)


def floor(api, questions):
    """The least that any search by meaning does: embed the query, and scan once."""
    from memory import sql
    from memory.search import embedders

    asked, owner = cycle(questions), [api.agent.company_id, embedders.model_name(), api.agent.id]
    return lambda: sql.rows(
        """SELECT passage_id FROM memory_embedding
           WHERE company_id = %s AND model = %s AND agent_id = %s
           ORDER BY vector <#> %s::halfvec LIMIT 10""",
        [*owner, sql.vector_literal(embedders.embed_query(next(asked)))],
    )


def _sizes(agents, questions):
    calls = {f"search {size}": searching(api, questions) for size, api in agents.items()}
    calls |= {f"floor {size}": floor(agents[size], questions) for size in (600, 100_000)}
    taken = timings(ROUNDS, **calls)
    for name, times in taken.items():
        print(f"  {name:16}{spread(times)}")
    p50 = {name: statistics.median(times) for name, times in taken.items()}
    report("Search / the floor, at 600", p50["search 600"], p50["floor 600"], 2.5)
    report("Search / the floor, at 100,000", p50["search 100000"], p50["floor 100000"], 1.5)
    report("Search at 100,000 / at 5,000", p50["search 100000"], p50["search 5000"], 2.5)


def _exactness(api, questions):
    """Against the same ranking with no shortcut: every passage scored by every signal."""
    from django.utils import timezone

    from memory.scope import Scope
    from memory.search import candidates, gathering, rarity
    from memory.search.filters import Filters
    from memory.search.query import Query

    scope, filters = Scope(api.agent.company_id, api.agent.id), Filters(types=["message"])
    whole, nearest = [], []
    for question in questions[::5]:
        query = Query(question, now=timezone.now())
        found = {hit["id"] for hit in searching(api, [question])()["results"]}
        among = candidates.Candidates(scope, filters, query.terms, query.model)
        quick = gathering.gather(among, query._vector, ())
        with (
            mock.patch.object(candidates, "SAMPLE", 10**9),
            mock.patch.object(gathering, "SAMPLE", 10**9),
            mock.patch.object(rarity, "SAMPLE", 10**9),
        ):
            exact = {str(hit.item_id) for hit in query.run(scope, filters, 10)}
        whole.append(len(found & exact) / 10)
        by_scan = among.nearest(candidates.sql.vector_literal(query._vector()), 10)["id"].tolist()
        measured = set(quick.rows["id"][quick.cosines == quick.cosines].tolist())
        nearest.append(len(measured.intersection(by_scan)) / 10)
    report_share("Of the ten nearest vectors, found at 100,000", statistics.mean(nearest), 98)
    report_share("Of the exact top ten hits, found at 100,000", statistics.mean(whole), 98)


def _contexts(agents, questions):
    for size, api in agents.items():
        work = cycle(questions)
        taken = timings(
            ROUNDS,
            search=searching(api, questions, types=None),
            context=lambda api=api, work=work: api.post("context", work=next(work)),
        )
        context, search = (statistics.median(taken[name]) for name in ("context", "search"))
        report(f"Context / search, on {size:,} notes", context, search, 2)


def _mem0(install, agents, notes, questions):
    """Against mem0 in its quickest form."""
    if "mem0-plain" not in peers.available():
        return
    with peers.Peer("mem0-plain", peers.empty_database(install.server.home)) as peer:
        served = Connection(peer.listen(), {"Content-Type": "application/json"})
        for size, (said, meanings) in notes.items():
            items = [(str(n), f"{speaker}: {text}") for n, (speaker, text) in enumerate(said)]
            peer.preload(f"of-{size}", items, [one.vector for one in meanings])
            asked = ({"owner": f"of-{size}", "query": text} for text in cycle(questions))
            taken = medians(
                ROUNDS,
                ours=searching(agents[size], questions, types=None),
                theirs=lambda asked=asked: served.send("POST", "/search", next(asked)),
            )
            report(f"Search of {size:,} notes / mem0's, both over HTTP", *taken.values(), 1.3)


def _against_empty(api, questions):
    """In empty calls, because the two measurements are minutes apart."""
    taken = timings(ROUNDS, search=searching(api, questions), empty=lambda: api.get("me"))
    return statistics.median(taken["search"]) / statistics.median(taken["empty"])
