"""kill -9 the workers, and then the database, amid a large late mark, withdrawal and erasure."""

import httpx

from tests.benchmarks.measuring import Api
from tests.installs import journey
from tests.installs.journey import Caller, eventually
from tests.running import running, wait_for
from tests.soak.checks import count, require_in_step, rows
from tests.soak.test_kills import SECONDS_TO_RETURN, kill
from tests.soak.traffic import words
from tests.soak.victims import Victims

NOTES, MESSAGES = 10_000, 40_000
SETTINGS = {"MINUTEBOOK_EMBEDDINGS": "off", "MINUTEBOOK_REQUESTS_PER_MINUTE": "1000000"}
SUBJECT = "cust-1001"


def test_each_survives_kills_and_does_nothing_twice():
    with running(SETTINGS) as server:
        journey.set_up(Caller(server.url), server.output)
        keys, home = journey.issue_keys(server.manage, "agent"), server.home
        session = Api(server.url, keys["agent"]).post("sessions", subject=SUBJECT)
        agent, route = Api(server.url, keys["agent"], session["id"]), f"sessions/{session['id']}"
        for _ in range(NOTES // 50):
            notes = [{"text": words()} for _ in range(50)]
            agent.post(f"{route}/checkpoint", summary=words(), notes=notes)
        for _ in range(MESSAGES // 500):
            said = [{"role": "assistant", "content": words()} for _ in range(500)]
            agent.post(f"{route}/messages", messages=said)
        saved = count(home, "memory_note")

        agent.post(f"{route}/outside-content", at=session["created_at"])
        assert count(home, "memory_note WHERE trust = 'outside'") == saved
        kill_midway(server, "late_mark")
        require_one_each(home, "marked", saved)

        script = f"from tests.soak import large; large.withdraw({session['id']!r})"
        home.manage("shell", "-v0", "-c", script)
        assert count(home, "memory_passage") == 0
        kill_midway(server, "withdrawal")
        require_one_each(home, "withdrawn", saved)

        holder = ("--company=acme", f"--person={journey.EMAIL}", "--scopes=read,write,erase")
        admin = {"Authorization": f"Bearer {server.manage('issue_key', *holder).stdout.strip()}"}
        httpx.delete(
            f"{server.url}/api/v1/subjects/{SUBJECT}", headers=admin, timeout=120
        ).raise_for_status()
        kill_midway(server, "erasure")
        assert count(home, "memory_historicalnote") == count(home, "memory_message") == 0


def kill_midway(server, kind):
    victims, home, done = Victims(server, None), server.home, 0
    of_kind = f"governance_takedown WHERE kind = '{kind}'"
    for name in ("workers", "database"):
        # They are found first, as the job would be over by the time that they had been.
        doomed = getattr(victims, name)()
        wait_for(lambda done=done: count(home, f"{of_kind} AND done > {done}"), SECONDS_TO_RETURN)
        kill(doomed)
        eventually(lambda: count(home, of_kind), SECONDS_TO_RETURN)
        [(done, total)] = rows(home, f"SELECT done, total FROM {of_kind}")
        print(f"Killed the {name} with {done:,} of the {kind}'s {total:,} done.", flush=True)
        assert done < total
    eventually(lambda: count(home, f"{of_kind} AND done = total"), SECONDS_TO_RETURN)
    require_in_step(home)


def require_one_each(home, change, notes):
    assert count(home, f"memory_historicalnote WHERE change = '{change}'") == notes
    assert count(home, f"governance_auditevent WHERE action = 'note.{change}'") == notes
