import pytest

from governance.llm.replies import UnusableReply, json_object

JSON = '{"lesson": "Put ```{code}``` in a fence"}'


@pytest.mark.parametrize(
    "text",
    [
        JSON,
        f"```json\n{JSON}\n```",
        f'<think>Maybe {{"lesson": "no"}}?</think>\n{JSON}',
        f'<thought>Maybe {{"lesson": "no"}}?</thought>{JSON}',
        f'[THINK]Maybe {{"lesson": "no"}}?[/THINK]{JSON}',
        f'<|channel|>analysis<|message|>{{"lesson": "no"}}?<|channel|>final<|message|>{JSON}',
        f'Maybe {{"lesson": "no"}}?</think>\n```\n{JSON}\n```',
        f"{JSON}\nI hope {{this}} helps!",
        f"Here is {{the}} lesson: {JSON}",
    ],
)
def test_the_object_is_found_whatever_surrounds_it(text):
    assert json_object(text) == {"lesson": "Put ```{code}``` in a fence"}


def test_a_thinking_tag_inside_a_value_is_kept():
    assert json_object('{"a": "Drop </think> tags"}') == {"a": "Drop </think> tags"}


def test_the_object_is_cleaned():
    assert json_object(r'{"a\u0000": "done \ud83d"}') == {"a": "done \ufffd"}


@pytest.mark.parametrize(
    "text",
    [
        *["", "null", "Sorry.", f"[{JSON}]", f"<think>{JSON}", '{"a": NaN}'],
        *[f'{{"facts": [{JSON}, ', f"{{facts: {JSON}}}", '{"a":' * 5000],
    ],
    ids=lambda text: text[:20],
)
def test_a_part_of_a_reply_never_passes_for_the_whole(text):
    with pytest.raises(UnusableReply):
        json_object(text)
