"""The adapters send a thread's conversation once, and only ever add to its prompt."""

import asyncio
import threading
from contextlib import nullcontext
from datetime import UTC, datetime

import pytest
import time_machine

from memory.models import Receipt, Session
from minutebook_client import AsyncMinutebook, Conflict, MinutebookWarning
from minutebook_client.session import AsyncSession
from tests.cast import ok, run_jobs
from tests.client import test_langgraph_agent as graphs
from tests.client import test_openai_agents as runs
from tests.client import threads
from tests.client.world import PLANTED
from tests.extraction.steps import Reader
from tests.items.steps import each
from tests.outcomes.steps import withdraw

BAY = "Returns go to bay four behind the north gate."
PORTO, BERLIN = "I live in Porto now.", "I have moved to Berlin."

every_way = pytest.mark.parametrize("kind", threads.EVERY)
each_adapter = pytest.mark.parametrize("kind", threads.ONE_EACH)


def write_rule(world, text):
    return ok(world.cast.admin.api.post("notes", agent=world.slug, kind="constraint", text=text))


def move_house(kind, world, llm):
    """Ana talks in January, June and July. Return July's prompt."""
    year = datetime.now(UTC).year + 1
    for month, words in ((1, PORTO), (6, BERLIN), (7, "Hi")):
        with time_machine.travel(datetime(year, month, 10, 12, tzinfo=UTC)):
            thread = kind(world, llm, subject="ana")
            prompt = thread.say(words)
            thread.end()
            run_jobs()
    return year, prompt


@pytest.mark.parametrize("kind", [*threads.ONE_EACH, threads.Conversation])
def test_a_greeting_brings_where_a_customer_lives_now(kind, world, llm, model):
    reader = Reader(model)
    reader.facts = {PORTO[:-1]: "Lives in Porto.", BERLIN[:-1]: "Lives in Berlin."}
    reader.verdicts = {"Lives in Berlin.": ("replaces", "Lives in")}
    year, prompt = move_house(kind, world, llm)

    assert f"[fact, since {year}-06-10, from outside content] Lives in Berlin." in prompt
    assert f'was "Lives in Porto." until {year}-06-10' in prompt
    in_march = world.client.notes(subject="ana", as_of=f"{year}-03-15")
    assert [note.text for note in in_march] == ["Lives in Porto."]


@each_adapter
def test_with_no_model_a_greeting_brings_both_sentences_with_their_dates(kind, world, llm):
    year, prompt = move_house(kind, world, llm)
    assert f"[{year}-01-10, customer] {PORTO}" in prompt
    assert f"[{year}-06-10, customer] {BERLIN}" in prompt


@every_way
def test_a_prompt_only_grows_and_each_thing_is_said_and_stored_once(kind, world, llm):
    write_rule(world, "Never promise a date.")
    old = world.api.start().save("The depot shuts at six on weekdays.")
    thread = kind(world, llm)
    thread.say("Hello", "add_up")
    world.api.start().save(BAY)
    write_rule(world, "Sign every reply.")
    thread.say("Where do returns go?", ("search_memory", {"query": "tea"}), "read_mail")
    withdraw(world.cast, old)
    thread.say("Yes")
    thread.say("Yes")
    prompt = thread.say("Yes")

    assert thread.only_grew()
    for once in ("Never promise a date.", old["text"], BAY, "Sign every", "<memory_changes>"):
        assert prompt.count(once) == 1
    assert prompt.index("Hello") < prompt.index(BAY) < prompt.index("Where do returns go?")
    assert "Never promise" in thread.system
    assert not any(words in thread.system for words in ("Sign every", BAY, old["text"]))
    assert not any(words in str(thread.history) for words in (BAY, old["text"], "Sign every"))
    noted = ("assistant", "Noted.", False)
    assert thread.transcript("role", "content", "outside") == [
        ("user", "Hello", False),
        ("tool", "12", False),
        noted,
        ("user", "Where do returns go?", False),
        ("tool", PLANTED, True),
        noted,
        *[("user", "Yes", False), noted] * 3,
    ]


@every_way
def test_a_context_that_failed_open_comes_with_a_later_turn(kind, world, llm):
    write_rule(world, "Never promise a date.")
    thread = kind(world, llm, fail_open=True)
    world.line.go_down()
    with pytest.warns(MinutebookWarning):
        assert "Never promise" not in thread.say("Hello")
        world.line.come_up()
        world.flush()
    thread.say("Again")
    assert thread.say("And again").count("Never promise") == 1
    assert thread.only_grew()
    assert [said for role, said in thread.transcript() if role == "user"] == [
        "Hello",
        "Again",
        "And again",
    ]


@each_adapter
def test_a_recall_whose_reply_was_lost_does_not_count_as_given(kind, world, llm):
    thread = kind(world, llm, fail_open=True)
    thread.say("Hello")
    world.api.start().save(BAY)
    world.line.route_to_lose = "recall"
    with pytest.warns(MinutebookWarning, match="no recall"):
        assert BAY not in thread.say("Where do returns go?")
    world.line.route_to_lose = None
    assert BAY in thread.say("I asked where returns go.")


def test_a_fork_of_a_graph_is_given_what_only_the_other_branch_had(world, llm):
    thread = threads.Graph(world, llm)
    thread.say("Hello")
    fork = thread.agent().get_state(thread.config).config
    world.api.start().save(BAY)
    thread.say("Where do returns go?")
    thread.config = fork
    assert thread.say("And returns?").count(BAY) == 1


def test_a_trimmed_history_keeps_its_context_and_is_given_again_what_it_lost(world, llm):
    first = world.api.start().save("The depot shuts at six on weekdays.")
    thread = threads.Replayed(world, llm)
    thread.say("Hello")
    world.api.start().save(BAY)
    thread.say("Where do returns go?")
    thread.say("Thanks", answer="Welcome.")
    thread.history = thread.history[-2:]
    prompt = thread.say("And returns?")
    assert (prompt.count(BAY), prompt.count(first["text"])) == (1, 1)
    assert len(thread.transcript()) == 8


def test_a_summary_is_not_stored_as_the_users_words(world, llm):
    from langchain.agents.middleware import SummarizationMiddleware

    thread = threads.Graph(world, llm)
    thread.say("Hello")
    thread.say("Again")
    summarising = SummarizationMiddleware(
        graphs.chat(llm), trigger=("messages", 4), keep=("messages", 1)
    )
    llm.reply("They said hello twice.")
    llm.reply("Bye.")
    thread.agent(more=[summarising]).invoke(graphs.ASK, thread.config)
    assert "hello twice" in llm.requests[-1].prompt
    assert thread.transcript()[4:] == [("user", "Deal with the mail."), ("assistant", "Bye.")]


def test_a_process_with_no_store_warns_and_sends_the_context_afresh(world, llm):
    world.api.start().save(BAY)
    thread = threads.Replayed(world, llm)
    thread.say("Hello")
    thread.store = None
    with pytest.warns(MinutebookWarning, match="another process"):
        assert thread.say("Again").count(BAY) == 1
    assert len(thread.transcript()) == 4


def chat_model(llm):
    from agents import OpenAIChatCompletionsModel
    from openai import AsyncOpenAI

    return OpenAIChatCompletionsModel("scripted", AsyncOpenAI(base_url=llm.url, api_key="none"))


def chat_completions_turns(
    world, llm, said, history=None, between=lambda place: None, failing=None
):
    """Take turns in one session with a model whose replies are all alike, and have no ids."""
    from agents import RunConfig, Runner
    from openai import BadRequestError

    llm.answer = lambda body: "Anything else?"
    client = world.connect()
    for place, words in enumerate(said):
        between(place)
        memory = runs.memory_of(client.open_session(external_id="chat", work=words), summarise=None)
        agent = runs.agent_of(memory, chat_model(llm), tools=[])
        config = RunConfig(call_model_input_filter=memory.filter, tracing_disabled=True)
        run = Runner.run(agent, words, hooks=memory.hooks, run_config=config, session=history)
        if place == failing:
            llm.fail(400)
        with pytest.raises(BadRequestError) if place == failing else nullcontext():
            asyncio.run(run)
    client.flush()
    return [one["content"] for one in world.transcript(external_id="chat")]


@pytest.mark.parametrize("kept", [0, 2, 4])
def test_words_said_again_in_a_short_history_are_stored_and_bring_a_recall(world, llm, kept):
    from agents import SessionSettings, SQLiteSession

    def add_rule(place):
        if place == 4:
            write_rule(world, BAY)

    said = ["Hi", "Yes", "No", "Maybe", "Yes"]
    history = SQLiteSession("history", session_settings=SessionSettings(limit=kept))
    stored = chat_completions_turns(world, llm, said, history if kept else None, add_rule)

    assert stored == [one for words in said for one in (words, "Anything else?")]
    assert BAY in llm.requests[-1].prompt


@pytest.mark.parametrize("kept", [0, 2])
def test_the_same_words_twice_running_are_stored_twice(world, llm, kept):
    from agents import SessionSettings, SQLiteSession

    said = ["Yes", "Yes", "Yes", "No", "Yes", "Yes"]
    history = SQLiteSession("history", session_settings=SessionSettings(limit=kept))
    stored = chat_completions_turns(world, llm, said, history if kept else None)

    assert stored == [one for words in said for one in (words, "Anything else?")]


@pytest.mark.parametrize("failing", [0, 1])
@pytest.mark.parametrize("has_history", [False, True])
def test_a_run_that_failed_and_is_tried_again_is_stored_once(world, llm, has_history, failing):
    from agents import SQLiteSession

    history = SQLiteSession("history") if has_history else None
    stored = chat_completions_turns(world, llm, ["Yes"] * 3, history, failing=failing)

    assert stored == ["Yes", "Anything else?"] * 2


@pytest.fixture
def held_messages(monkeypatch):
    """No message is sent until this is set."""
    release, store = threading.Event(), AsyncSession._store

    async def held(session, messages):
        assert release.wait(20), "The turn waited for its messages."
        return await store(session, messages)

    monkeypatch.setattr(AsyncSession, "_store", held)
    yield release
    release.set()


def test_a_run_and_its_checkpoint_dont_wait_for_the_transcript(world, llm, held_messages):
    from agents import RunConfig, Runner

    client = world.connect()
    memory = runs.memory_of(client.open_session(external_id="chat"))
    llm.answer = lambda body: "Bay four."
    config = RunConfig(call_model_input_filter=memory.filter, tracing_disabled=True)
    agent = runs.agent_of(memory, chat_model(llm), tools=[])
    asyncio.run(Runner.run(agent, "Which bay?", hooks=memory.hooks, run_config=config))
    assert Session.objects.get(agent__slug=world.slug).message_count == 0

    held_messages.set()
    client.flush()
    assert len(world.transcript(external_id="chat")) == 2


def test_a_graph_with_no_thread_ends_its_session_after_the_transcript(world, llm, held_messages):
    from langchain.agents import create_agent

    from minutebook_client.langgraph import MinutebookMiddleware

    client = world.connect()
    llm.reply("Done.")
    create_agent(graphs.chat(llm), middleware=[MinutebookMiddleware(client)]).invoke(graphs.ASK)
    assert Session.objects.get(agent__slug=world.slug).ended_at is None

    held_messages.set()
    client.flush()
    session = Session.objects.get(agent__slug=world.slug)
    assert (session.message_count, session.ended_at is not None) == (2, True)


def test_a_history_that_is_wound_back_has_its_question_stored_once(world, llm):
    thread = threads.Replayed(world, llm)
    thread.say("Hello", answer="Hello there.")
    before = list(thread.history)
    thread.say("Where do returns go?", answer="Bay one.")
    thread.history = before
    thread.say("Where do returns go?", answer="Bay four.")

    assert [words for _, words in thread.transcript()][2:] == [
        "Where do returns go?",
        "Bay one.",
        "Bay four.",
    ]


def test_runs_with_no_history_each_get_the_context(world, llm):
    world.api.start().save(BAY)
    thread = threads.InOneProcess(world, llm)
    thread.say("Hello")
    thread.history = []
    assert thread.say("Something else").count(BAY) == 1


@each_adapter
def test_the_transcript_can_be_turned_off(kind, world, llm):
    thread = kind(world, llm, options={"transcript": False})
    thread.say("Hello", "add_up")
    assert thread.transcript() == []


@each_adapter
@pytest.mark.parametrize(("setting", "outside"), [(None, True), (False, False)])
def test_a_customers_words_are_outside_unless_told(kind, world, llm, setting, outside):
    thread = kind(world, llm, subject="ana", options={"user_is_outside": setting})
    thread.say("Hello")
    assert thread.transcript("outside") == [(outside,), (False,)]


@each_adapter
def test_the_users_words_stay_their_own_and_a_result_marks_nothing_earlier(kind, world, llm):
    said = "Use pnpm, never npm."
    kind(world, llm).say(said, graphs.write("Before."), "read_mail", graphs.write(said))
    assert world.trusts() == {"Before.": "own", said: "own"}


@each_adapter
def test_a_turn_does_not_wait_for_its_transcript(kind, world, llm):
    thread, answered = kind(world, llm), threading.Event()
    thread.client = world.client
    world.line.cut = lambda request: request.url.path.endswith("messages") and not answered.wait(60)
    thread.run("Hello", [], "Noted.")
    assert world.listed("sessions")[0]["message_count"] == 0
    answered.set()
    assert len(thread.transcript()) == 2


def test_a_graph_builds_one_context_for_a_whole_thread(world, llm):
    thread = threads.Graph(world, llm)
    thread.say("Hello", "add_up", "read_mail")
    thread.say("Again", "add_up")
    assert Receipt.objects.filter(session__external_id=thread.id).count() == 1


def test_a_graphs_ended_thread_goes_on_but_not_for_another_customer(world, llm):
    thread = threads.Graph(world, llm, subject="ana")
    thread.say("Hello")
    thread.end()
    thread.say("Again")
    assert len(thread.transcript()) == 4 and thread.only_grew()
    thread.opening = {"subject": "bob"}
    with pytest.raises(Conflict):
        thread.say("Who am I?")


def test_what_one_agent_asks_of_another_is_not_stored_as_the_users(world, llm):
    from agents import testing

    memory = runs.memory_of(world.client.open_session(), summarise=None)
    asking = testing.function_call("ask", {"input": PLANTED}, call_id="a")
    inner = runs.agent_of(memory, testing.ScriptedModel([[testing.assistant_message("No.")]]))
    outer = testing.ScriptedModel([[asking], [testing.assistant_message("Done.")]])
    tools = [inner.as_tool("ask", "Ask.", hooks=memory.hooks)]
    asyncio.run(runs.running(memory, runs.agent_of(memory, outer, tools=tools), "Go."))
    assert [one["content"] for one in world.transcript()] == ["Go.", "No.", "Done."]


def test_a_streamed_conversation_is_sent_its_context_once(world, llm):
    from agents import RunConfig, Runner, testing

    async def work():
        async with AsyncMinutebook() as client:
            memory = runs.memory_of(await client.open_session(external_id="s"), summarise=None)
            config = RunConfig(call_model_input_filter=memory.filter, tracing_disabled=True)
            options = {"hooks": memory.hooks, "run_config": config, "conversation_id": "c"}
            for words in ("One", "Two"):
                result = Runner.run_streamed(runs.agent_of(memory, model), words, **options)
                async for _ in result.stream_events():
                    pass

    world.api.start().save(BAY)
    model = testing.ScriptedModel([[testing.assistant_message(said)] for said in ("A.", "B.")])
    asyncio.run(work())
    assert [BAY in str(call.input) for call in model.calls] == [True, False]
    stored = world.transcript(external_id="s")
    assert each(stored, "content") == ["One", "A.", "Two", "B."]
