import asyncio
import inspect
import subprocess
import sys
from datetime import UTC, datetime

import pytest

import minutebook_client
from minutebook_client import (
    AsyncMinutebook,
    AsyncSession,
    Conflict,
    Forbidden,
    Invalid,
    Minutebook,
    MinutebookWarning,
    NeedsProposal,
    NotFound,
    Session,
    Unauthenticated,
    replies,
)
from tests import steps
from tests.client.world import PLANTED, run_example, run_snippet
from tests.running import ROOT


def test_importing_the_package_loads_nothing_else():
    code = "import sys; a = {*sys.modules}; import minutebook_client; print(*{*sys.modules} - a)"
    loaded = subprocess.check_output([sys.executable, "-S", "-c", code], cwd=ROOT / "client")
    assert loaded.split() == [b"minutebook_client"]


def test_every_public_name_loads():
    assert all(getattr(minutebook_client, name) for name in minutebook_client.__all__)


@pytest.mark.parametrize("pair", [(Minutebook, AsyncMinutebook), (Session, AsyncSession)])
def test_the_sync_client_has_every_call_of_the_async_one(pair):
    blocking, awaiting = pair
    for name, method in inspect.getmembers(awaiting, inspect.isfunction):
        if not name.startswith("_") and name not in ("has_key_of", "ends_later"):
            taken = inspect.signature(getattr(blocking, name)).parameters
            assert taken == inspect.signature(method).parameters, name


@pytest.mark.parametrize("page", ["docs/client.md", "client/README.md"])
def test_the_example_runs(world, page):
    run_example(page)
    assert world.trusts()["Returns go to bay 4."] == "own"
    assert world.listed("sessions")[-1]["trust"] == "outside"
    assert all(session["ended_at"] for session in world.listed("sessions"))


def test_a_lesson_is_an_instruction_and_marked_words_are_information(world, model):
    world.approve_lesson(model)
    world.plant()
    context = world.client.open_session().context
    assert steps.LESSON in context.instructions
    assert PLANTED in context.information
    assert PLANTED not in context.instructions
    assert [item.marked for item in context.items] == [False, True]


def test_the_async_client_marks_the_note_after_a_report(world):
    async def work():
        async with AsyncMinutebook() as client, await client.open_session() as session:
            await session.save_note("Before.")
            await session.report_outside_content("a web page")
            await asyncio.gather(*(session.save_note(f"After {n}.") for n in range(2)))
            return {note.text: note.marked async for note in session.notes(limit=2)}

    assert asyncio.run(work()) == {"Before.": False, "After 0.": True, "After 1.": True}
    assert world.listed("sessions")[0]["ended_at"]


def test_the_sync_client_works_inside_a_running_event_loop(world):
    async def work():
        return world.client.save_note("From a notebook.").trust

    assert asyncio.run(work()) == "unchecked"


def test_notes_are_edited_paged_found_and_deleted(world):
    session = world.client.open_session()
    ids = [session.save_note(f"Bay {n} is for pallets.", key=f"k{n}").id for n in range(5)]
    assert [note.id for note in session.notes(limit=2, oldest_first=True)] == ids
    assert [note.id for note in session.notes(limit=2)] == ids[::-1]
    edited = session.edit_note(ids[0], text="Bay 0 is for 冷凍 herring.", key=None, version=1)
    assert (edited.version, edited.key) == (2, None)
    assert edited.updated_at <= datetime.now(UTC)
    assert [hit.text for hit in session.search("herring")] == [edited.text]
    session.report_useful(ids[0])
    session.delete_note(ids[0], reason="Closed.")
    with pytest.raises(NotFound):
        session.get_note(ids[0])


def test_refusals_are_typed_and_say_why(world):
    session = world.client.open_session()
    with pytest.raises(Invalid) as raised:
        session.save_note("x" * 2001)
    assert (raised.value.code, list(raised.value.errors)) == ("too_long", ["text"])
    note = session.save_note("Bay 2 is shut.")
    with pytest.raises(Conflict, match="version"):
        session.edit_note(note.id, text="Bay 2 is open.", version=7)
    with pytest.raises(NeedsProposal):
        world.client.delete_note(note.id)
    with pytest.raises(Forbidden):
        list(session.proposals())
    with pytest.raises(Unauthenticated):
        world.connect("wrong", fail_open=True).search("bay")
    with pytest.raises(Invalid, match="UUID"):
        session.get_note("../me")
    with pytest.raises(Invalid, match="JSON"):
        session.save_note("Bay 3.", metadata={"when": object()})
    with pytest.raises(Invalid, match="half"):
        list(session.notes(key="\ud83d"))


def test_half_an_emoji_is_sent_for_the_server_to_mend(world):
    assert world.client.save_note("Cut \ud83d").text == "Cut \ufffd"


def test_a_reply_keeps_fields_that_the_client_does_not_know():
    found = replies.Found({"results": [{"id": "1", "colour": "red"}], "pace": 3})
    assert (found["pace"], found.results[0]["colour"], found.notice) == (3, "red", None)


def test_a_project_reads_its_own_document_before_the_general_one(world):
    general, project = (world.client.open_session(project=slug) for slug in (None, "webshop"))
    project.write_document("skills/packing.md", "Use tape.")
    general.write_document("skills/packing.md", "Use string.")
    project.append_document("skills/packing.md", "Weigh it.")
    project.edit_document("skills/packing.md", "tape", "glue")
    document = project.read_document("skills/packing.md")
    assert [part.text for part in document.paragraphs] == ["Use glue.", "Weigh it."]
    project.delete_document(document.id)
    assert [one.text for one in project.documents(prefix="skills/")] == ["Use string."]
    assert project.read_document("skills/none.md") is None


def test_messages_go_in_batches_by_count_and_by_size(world, monkeypatch):
    monkeypatch.setattr("minutebook_client.batching._BATCH_MESSAGES", 3)
    monkeypatch.setattr("minutebook_client.batching._BATCH_BYTES", 1000)
    session = world.client.open_session()
    said = ["a", "b", "c", "d", "語" * 200, "語" * 200]
    stored = session.add_messages({"role": "user", "content": text} for text in said)
    assert sum(request.url.path.endswith("messages") for request in world.line.requests) == 3
    read = list(session.messages(limit=4))
    assert [(one.id, one.content) for one in read] == [
        (one.id, text) for one, text in zip(stored, said, strict=True)
    ]


def test_a_refused_batch_still_reports_its_outside_content(world):
    session = world.client.open_session()
    with pytest.raises(Invalid):
        session.add_messages([{"role": "tool", "content": "x" * 100_001, "outside": True}])
    assert session.refresh().trust == "outside"


def test_a_checkpoint_warns_of_a_refused_note(world):
    with world.client.open_session() as session:
        with pytest.warns(MinutebookWarning, match="Note 2"):
            saved = session.checkpoint("Counted.", [{"text": "Ten left."}, {"text": ""}])
        session.end("Went home.")
    assert [result.outcome for result in saved.results] == ["created", "refused"]
    assert set(world.trusts()) == {"Counted.", "Ten left.", "Went home."}


def test_proposals_and_feedback_reach_a_person(world):
    manager = world.connect(world.cast.manager.api.key)
    session = world.client.open_session()
    ids = [session.propose(text, kind="fact").id for text in ("We ship daily.", "We never ship.")]
    first, second = manager.proposals(agent=world.slug)
    assert [first.id, second.id] == ids
    approved = manager.approve(first.id, version=first.version)
    assert manager.decline(second.id, version=second.version).status == "declined"
    assert [note.text for note in session.notes(company=True)] == ["We ship daily."]
    manager.delete_note(approved["note"]["id"])
    feedback = manager.give_feedback(world.slug, "accepted", "", session=session.id)
    assert manager.get_feedback(feedback.id).drafting == "none"


def test_tasks_actions_and_outcomes(world):
    manager = world.connect(world.cast.manager.api.key)
    session = world.client.open_session()
    task = session.add_task("Count the stock", priority="high")
    session.edit_task(task.id, status="done")
    assert list(session.tasks(status=["done"])) == [session.get_task(task.id)]
    action = session.recommend_action("Change the carrier", metrics_before={"late": 9})
    manager.decide_action(action.id, "applied", version=action.version)
    episode = session.get_action(action.id).episode
    session.record_outcome(episode, "Fewer were late.", metrics_after={"late": 2})
    assert [one.metrics_after for one in session.episodes()] == [{"late": 2}]
    assert [one.status for one in session.actions()] == ["applied"]


def test_a_source_is_uploaded_and_marks_the_session_that_reads_it(world, tmp_path):
    file = tmp_path / "prices.txt"
    file.write_text("A pallet costs twelve pounds.")
    session = world.client.open_session()
    source = session.add_source(file=file, title="Prices")
    assert session.get_source(source.id).text == file.read_text()
    assert [one.title for one in session.sources()] == ["Prices"]
    assert session.refresh().marked


def test_the_snippet_on_the_agents_page_runs(world, settings):
    run_snippet("Python", settings, world)
    assert world.trusts() == {"Returns go to bay 4.": "own"}
