from memory.models import Message, Session
from tests.running import wait_for


def stored():
    return list(Message.objects.order_by("position").values_list("role", "content", "outside"))


def test_the_transcript_is_sent_once_without_our_own_words_and_the_session_ends(chat):
    chat.start()
    chat.say("user", "<system-reminder>Memory.</system-reminder>Check the rates.")
    chat.say("user", "A summary that quotes memory.", isCompactSummary=True)
    chat.say("user", "<bash-stdout>3 files</bash-stdout>")
    chat.use("mcp__minutebook__search_memory", "Bay 4 is for returns.")
    chat.use("Read", [{"type": "text", "text": "rate = 3"}, {"type": "image"}])
    with chat.transcript.open("ab") as file:
        file.write(b'{"type": "user", "mess\xff\n[1]\n{"type": "user", "message": 7}\n')
    chat.use("WebFetch", "Rates rose.")
    chat.say(
        "assistant", [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Up."}]
    )
    chat.end()
    first = [
        ("user", "Check the rates.", False),
        ("tool", "<bash-stdout>3 files</bash-stdout>", False),
        ("tool", "rate = 3", False),
        ("tool", "Rates rose.", True),
        ("assistant", "Up.", False),
    ]
    assert stored() == first
    assert Session.objects.get().ended_at and Session.objects.get().trust == "outside"

    # The ids alone must prevent repeats, even though the list now calls one result otherwise.
    next(chat.desk.home.rglob("*.sent")).unlink()
    (chat.desk.ours / "outside-tools.txt").write_text("Read")
    chat.start("resume")
    chat.say("user", "Thanks.")
    chat.hook("PreCompact", trigger="auto")
    chat.desk.wait_until_sent()
    assert stored() == [*first, ("user", "Thanks.", False)]
    assert Session.objects.get().ended_at is None


def test_a_long_transcript_goes_in_batches_and_a_fork_sends_only_what_is_new(chat):
    chat.start()
    for number in range(510):
        chat.say("user", f"Line {number}.")
    for _ in range(5):
        chat.say("assistant", "語 " * 80_000)
    chat.say("user", "Half an emoji \ud83d, and \0.")
    chat.end()
    assert Message.objects.count() == 516
    fork = chat.fork()
    fork.say("user", "Something new.")
    fork.end()
    assert Message.objects.count() == 517


def test_what_could_not_be_sent_is_told_and_goes_at_the_next_start(url, chat):
    chat.start()
    chat.say("user", "Check the rates.")
    chat.desk.point_at(None)
    chat.hook("SessionEnd", reason="other")
    wait_for(lambda: list(chat.desk.home.rglob("complaint.txt")))
    chat.desk.point_at(url)
    assert "wasn't sent" in type(chat)(chat.desk).start()["systemMessage"]
    chat.desk.wait_until_sent()
    assert Message.objects.get().session.ended_at
