import json

import pytest

from tests.compatibility import names, snapshots


@pytest.mark.parametrize(
    "snapshot",
    [snapshots.API, snapshots.NAMES],
    ids=lambda one: one.path.name,
)
def test_nothing_promised_is_broken_and_the_record_is_current(snapshot):
    broken, text = snapshot.compare()

    assert broken == []
    is_current = text == snapshot.path.read_text()
    assert is_current, f"{snapshot.path.name} is out of date. Run `make schema`."


def test_the_names_outside_the_adapters_are_as_recorded():
    recorded = json.loads(snapshots.NAMES.path.read_text())
    was = {name: parts for name, parts in recorded.items() if not name.startswith(names.ADAPTERS)}

    now = names.current(adapters=())

    assert list(names.breaks(was, now)) == []
    assert now == was, "names.json is out of date. Run `make schema`."


def test_rewriting_records_an_addition_and_refuses_a_break(tmp_path):
    path = tmp_path / "names.json"
    path.write_text('{"save": ["text!"]}')

    def rewrite(now):
        return snapshots.rewrite([snapshots.Snapshot(path, lambda: now, names.breaks, 1)])

    assert rewrite({"save": ["kind", "text!"]}) == []
    assert rewrite({"save": ["text!"]}) == ["save has lost kind"]
    assert json.loads(path.read_text()) == {"save": ["kind", "text!"]}


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ({"save": ["text", "text@0", "kind", "key"], "other": ["id!"]}, []),
        ({}, ["save is gone"]),
        ({"save": ["text!", "text@1", "kind"]}, ["save has lost text@0"]),
        ({"save": ["text!", "text@0", "kind!"]}, ["save now needs kind"]),
        ({"save": ["text!", "text@0", "kind", "key!"]}, ["save now needs key"]),
    ],
)
def test_a_name_may_gain_only_optional_parts(now, expected):
    assert list(names.breaks({"save": ["text!", "text@0", "kind"]}, now)) == expected
