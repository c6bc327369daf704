"""Whatever a route declares, the memory in its reply to an agent is on a receipt."""

import json
from unittest import mock

import pytest

from governance.api.base import Hands
from memory.models import Action, Document, Episode, Message, Note, Profile, Receipt, Source, Task
from tests.access import planted
from tests.access.matrix import API
from tests.access.world import undone

pytestmark = pytest.mark.django_db

REMEMBERED = (Note, Document, Task, Profile, Action, Episode, Message, Source)
WORDED = ("text", "title", "content", "summary", "description", "one_liner")
PLANTED = [word for name, word in vars(planted).items() if name.startswith("IN_")]
FOR_AGENTS = [row for row in API if "agent" in row.allowed and not row.is_public]


@pytest.fixture(scope="module")
def stored_ids(world):
    return {str(id_) for model in REMEMBERED for id_ in model.objects.values_list("id", flat=True)}


def in_project(world):
    return world.agent.start(project=world.names["project"]).session


def unreceipted(world, stored_ids, row, session=None):
    """Return the stored items that the reply has words of, and that no new receipt lists."""
    given = set()

    def note(part):
        if any(part.get(name) for name in WORDED):
            given.add(part.get("id"))
        return part

    with undone():
        earlier = list(Receipt.objects.values_list("id", flat=True))
        response = row.send(world, "agent", headers={"Minutebook-Session": session or ""})
        new = Receipt.objects.exclude(id__in=earlier).values_list("item_ids", flat=True)
        listed = {str(id_) for ids in new for id_ in ids}
    # A session narrows what the agent reaches, so there a row may be refused.
    assert session or response.status_code in row.statuses
    json.loads(response.text or "{}", object_hook=note)
    # Words that come without their item's id need a receipt too.
    loose = set() if listed else {word for word in PLANTED if word in response.text}
    return (given & stored_ids) - listed | loose


@pytest.mark.parametrize("row", FOR_AGENTS, ids=str)
def test_no_route_gives_an_agent_memory_without_a_receipt(world, stored_ids, row):
    assert not unreceipted(world, stored_ids, row)
    assert not unreceipted(world, stored_ids, row, in_project(world))


@pytest.mark.parametrize("name", ["note", "document", "task", "action", "episode", "source"])
def test_a_route_that_left_no_receipt_would_be_found(world, stored_ids, name):
    row = next(row for row in FOR_AGENTS if str(row) == f"GET /api/v1/{name}s/{{{name}}}")
    session = in_project(world)

    with mock.patch.object(Hands, "over"):
        assert str(world.names[name]) in unreceipted(world, stored_ids, row, session)
