import json

from hypothesis import given
from hypothesis import strategies as st

from tests.readers.memory.reading import junk, lines, opened, read, seeded, types, words


def node(parent, role, *parts):
    message = {"author": {"role": role}, "create_time": None, "content": {"parts": list(parts)}}
    return {"parent": parent, "message": message}


def chat(current, **nodes):
    mapping = {"root": {"parent": None, "message": None}, **nodes}
    return {"id": "c1", "title": None, "current_node": current, "mapping": mapping}


def turn(uuid, role, content, **more):
    return {"type": role, "uuid": uuid, "sessionId": "s1", "message": {"content": content}, **more}


def said(entry):
    return [(m["role"], m["content"], m.get("outside", False)) for m in entry.fields["messages"]]


def test_only_chatgpts_current_branch_is_read_and_tool_output_is_outside():
    conversation = chat(
        "d",
        a=node("root", "user", {"content_type": "image_asset_pointer"}, "What is this?"),
        b=node("a", "assistant", "Abandoned"),
        c=node("a", "tool", "From the web"),
        d=node("c", "assistant", "A cat"),
    )
    looped = chat("a", a=node("a", "user", "Again"))
    files = {"conversations.json": json.dumps([looped, conversation]), "chat.html": "<html>"}
    found = opened(files)
    entries = list(found.entries)
    assert (found.format, types(entries)) == ("ChatGPT export", ["skipped", "bad", "transcript"])
    assert said(entries[2]) == [
        ("user", "[image]\n\nWhat is this?", False),
        ("tool", "From the web", True),
        ("assistant", "A cat", False),
    ]


def test_claude_codes_tool_output_is_outside_and_stands_once():
    result = [{"type": "tool_result", "tool_use_id": "t1", "content": [{"text": "a.txt"}]}]
    call = [{"type": "thinking"}, {"type": "tool_use", "id": "t1", "name": "Bash", "input": {}}]
    content = lines(
        {"type": "summary"},
        turn("1", "user", "List files", timestamp="2026-03-01T10:00:00Z"),
        turn("2", "assistant", call),
        turn("3", "user", result, toolUseResult="a.txt"),
        turn("4", "user", result),
        turn("5", "user", "<bash-stdout>b.txt</bash-stdout>"),
    )
    broken, entry = read("s1.jsonl", content + "\n{broken")
    assert broken.place == "s1.jsonl, line 7"
    assert said(entry) == [
        ("user", "List files", False),
        ("assistant", "{}", False),
        ("tool", "a.txt", True),
        ("tool", "<bash-stdout>b.txt</bash-stdout>", True),
    ]
    assert entry.fields["messages"][0]["at"] == "2026-03-01T10:00:00+00:00"
    assert entry.fields["messages"][2]["tool"] == "Bash"


def test_a_long_message_is_split_and_a_long_id_shortened():
    (entry,) = read("a.jsonl", lines(turn("x" * 300, "user", "word " * 50_000)))
    messages = entry.fields["messages"]
    assert "".join(message["content"] for message in messages) == "word " * 50_000
    assert len({message["external_id"] for message in messages}) == len(messages) == 3
    assert all(len(m["content"]) <= 100_000 and len(m["external_id"]) <= 200 for m in messages)


def as_chatgpt(texts):
    nodes = {f"n{n}": node(f"n{n - 1}", "user", text) for n, text in enumerate(texts)}
    return json.dumps([chat(f"n{len(texts) - 1}", **nodes)])


def as_claude_code(texts):
    return lines(*(turn(f"u{n}", "user", text) for n, text in enumerate(texts)))


@seeded
@given(st.lists(words, min_size=2, max_size=6), st.sampled_from([as_chatgpt, as_claude_code]))
def test_a_longer_export_only_adds_messages(texts, written):
    (before,), (after,) = read("a.json", written(texts[:-1])), read("b.json", written(texts))
    assert before.fields["external_id"] == after.fields["external_id"]
    assert before.fields["messages"] == after.fields["messages"][:-1]
    assert [content for _, content, _ in said(after)] == texts


@seeded
@given(junk, junk, junk)
def test_values_of_the_wrong_type_spoil_no_other_chat(one, two, three):
    good = chat("a", a=node("root", "user", "Hello"))
    odd = chat(
        one, a=node(two, three, one), b={"message": {"author": two, "content": three}}, c=one
    )
    assert said(read("a.json", json.dumps([odd, good]))[-1]) == [("user", "Hello", False)]
    block = {"type": "tool_result", "tool_use_id": one, "content": two}
    odd = turn(one, "user", [block, three], timestamp=two)
    entries = read("a.jsonl", lines(odd, turn("good", "user", "Hello")))
    assert said(entries[-1])[-1] == ("user", "Hello", False)
