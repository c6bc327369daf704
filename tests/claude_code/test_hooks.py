import json
import sys

import pytest

from governance.lib import locks
from governance.mcp.tools import TOOLS
from memory.models import Note, OutsideReport, Session
from minutebook_client.claude_code import tools
from tests.cast import ok
from tests.claude_code.desk import CLIENT, Chat
from tests.mcp_server.serving import over_mcp
from tests.mcp_server.steps import use
from tests.neighbours.stalling import locked

WRITE = "mcp__minutebook__write_memory"


def trust_of_next_note(acme, chat, text, **arguments):
    use(acme.support, "write_memory", **chat.call(WRITE, text=text, **arguments)["updatedInput"])
    return Note.objects.get(text=text).trust


def test_a_lesson_arrives_and_a_fetch_marks_the_next_note_over_mcp(acme, url, chat):
    given = ok(acme.manager.api.post("feedback", agent="support", event="positive", text="Good."))
    ok(acme.manager.api.post(f"feedback/{given['id']}/lesson", text="Quote prices with tax."))
    started = chat.start()
    assert "## Lessons and corrections\n- Quote prices with tax." in started["additionalContext"]
    assert "systemMessage" not in started

    assert chat.call("Read", file_path="a.py") == {}
    assert trust_of_next_note(acme, chat, "Bay 4 is for returns.") == "own"
    assert chat.call("WebFetch", url="https://carrier.example/rates") == {}
    answer = chat.call(WRITE, text="Parcels go by sea.", session=acme.support.start().session)
    assert "permissionDecision" not in answer
    over_mcp(url, acme.support, ("write_memory", answer["updatedInput"]))
    assert Note.objects.get(text="Parcels go by sea.").trust == "outside"
    assert OutsideReport.objects.get().description == "WebFetch https://carrier.example/rates"


def test_a_report_that_fails_is_kept_and_holds_back_writes(acme, url, chat):
    chat.start()
    chat.desk.point_at(None)
    assert "couldn't be reported" in chat.call("mcp__mail__read")["systemMessage"]
    assert chat.call(WRITE, text="Wait.")["permissionDecision"] == "deny"
    assert "permissionDecision" not in chat.call("mcp__minutebook__search_memory", query="bay")
    use(acme.support, "write_memory", text="In between.", session=str(Session.objects.get().id))
    chat.desk.point_at(url)
    assert trust_of_next_note(acme, chat, "Parcels go by sea.") == "outside"
    assert Note.objects.get(text="In between.").trust == "outside"


def test_a_report_that_meets_a_busy_company_is_kept_and_sent_again(acme, chat, monkeypatch):
    chat.start()
    monkeypatch.setattr(locks, "WAIT_SECONDS", 0.05)
    with locked(acme):
        assert "couldn't be reported" in chat.call("mcp__mail__read")["systemMessage"]
        assert chat.call(WRITE, text="Wait.")["permissionDecision"] == "deny"
    monkeypatch.setattr(locks, "WAIT_SECONDS", 60)
    assert trust_of_next_note(acme, chat, "Parcels go by sea.") == "outside"


def test_with_the_server_down_it_starts_with_a_warning_and_writes_are_marked(acme, url, chat):
    chat.desk.point_at(None)
    assert "without its memory" in chat.start()["systemMessage"]
    assert chat.call(WRITE, text="Wait.")["permissionDecision"] == "deny"
    chat.desk.point_at(url)
    assert trust_of_next_note(acme, chat, "Parcels go by sea.") == "outside"


def test_a_fork_is_as_clean_as_what_it_came_from(acme, chat):
    chat.start()
    assert trust_of_next_note(acme, chat.fork(), "Bay 4 is for returns.") == "own"
    # A subagent's reading leaves no trace in the main transcript.
    chat.hook("PreToolUse", tool_name="WebSearch", tool_input={}, agent_id="a1")
    assert trust_of_next_note(acme, chat.fork(), "Parcels go by sea.") == "outside"


@pytest.mark.parametrize("source", ["resume", "compact"])
def test_a_conversation_goes_on_in_its_session_at_its_trust(acme, chat, source):
    chat.start()
    chat.end()
    chat.start(source)
    assert trust_of_next_note(acme, chat, "Bay 4 is for returns.") == "own"
    chat.call("WebSearch", query="rates")
    chat.end()
    chat.start(source)
    assert trust_of_next_note(acme, chat, "Parcels go by sea.") == "outside"
    assert Session.objects.count() == 1
    cleared = Chat(chat.desk)
    cleared.start("clear")
    assert trust_of_next_note(acme, cleared, "Labels are blue.") == "own"


def test_a_past_that_no_hook_watched_is_outside(acme, chat):
    chat.say("user", "Hello.")
    chat.start("resume")
    assert trust_of_next_note(acme, chat, "Parcels go by sea.") == "outside"
    assert trust_of_next_note(acme, Chat(chat.desk), "No start was seen.") == "outside"
    unplugged = Chat(chat.desk)
    unplugged.start()
    unplugged.use("WebFetch", "A page.")
    unplugged.start("resume")
    assert trust_of_next_note(acme, unplugged, "Labels are blue.") == "outside"


def test_a_reading_that_cannot_even_be_remembered_is_denied(chat):
    (chat.desk.home / ".local").write_text("A file where a folder should be.")
    assert "failed" in chat.hook("SessionStart", source="startup")["systemMessage"]
    assert chat.call("WebFetch", url="https://a.example")["permissionDecision"] == "deny"
    assert chat.call(WRITE, text="Wait.")["permissionDecision"] == "deny"
    assert chat.call("Edit") == {}


def test_the_context_fits_the_cap_with_the_information_whole_and_last(acme, chat):
    working = acme.support.start()
    for number in range(15):
        working.save(f"Crate {number} is labelled " + "📦" * 500)
        acme.support.save(f"Pallet {number} is labelled " + "🚚" * 500)
    text = chat.start()["additionalContext"]
    assert 5_000 < len(text.encode("utf-16-le")) // 2 <= 10_000
    assert "Crate" in text and text.endswith("</information>")


def test_standing_instructions_over_the_cap_are_said_to_be(acme, chat):
    for number in range(12):
        words = " ".join(f"w{number}x{place}" for place in range(150))
        ok(acme.admin.api.post("company/notes", text=f"{words}.", kind="constraint"))
    started = chat.start()
    assert "must always read" in started["systemMessage"]
    text = started["additionalContext"]
    assert len(text) <= 10_000 and "get_context" in text[:300] and text.endswith("x149.\n")


def test_a_projects_hook_gives_way_to_the_users_own_but_its_connection_wins(acme, url, chat):
    chat.desk.connect(url, acme.sales.key, "--scope=project", "--project=webshop")
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": chat.id})
    assert chat.desk.run([*CLIENT, "hook", "claude-code", "--shared"], event).stdout == ""
    chat.start()
    session = Session.objects.get()
    assert (session.agent.slug, session.project.slug) == ("sales", "webshop")


def test_someone_with_no_key_is_told_once_and_bad_input_is_named(desk):
    def hook(typed):
        return desk.run([*CLIENT, "hook", "claude-code", "--shared"], typed)

    assert "connect claude-code" in hook('{"hook_event_name": "SessionStart"}').stdout
    assert hook('{"hook_event_name": "PreToolUse"}').stdout == ""
    assert "one of Claude Code's events" in hook("[]").stderr


def test_a_hook_imports_nothing_slow(desk):
    code = "import sys, minutebook_client.cli, minutebook_client.claude_code.hooks as h; "
    loaded = desk.run([sys.executable, "-S", "-c", code + "print(*sys.modules)"]).stdout.split()
    assert "minutebook_client.claude_code.api" in loaded
    assert not {"argparse", "http.client", "ssl", "subprocess", "typing"} & set(loaded)


def test_the_tools_let_through_are_those_that_only_read():
    assert {name for name, tool in TOOLS.items() if tool.only_reads} == tools.READING
