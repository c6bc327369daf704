"""What `route` and `Input` do for a route that is written as a Django developer would write it."""

from uuid import UUID

import pytest
from django.core.exceptions import ValidationError as DjangoValidationError
from django.urls import include, path
from rest_framework import serializers as s
from rest_framework.response import Response

from governance.access import lookups
from governance.access.roles import Can
from governance.api.base import Call, Hands, Needs, Reply, Route, route, shown
from governance.api.fields import OPTIONAL, Batch, Count, Input, Text
from governance.api.serializers.notes import NoteSerializer
from memory.models import Receipt
from tests.cast import ok

pytestmark = [pytest.mark.django_db, pytest.mark.urls(__name__)]


def not_shouted(text):
    if text.isupper():
        raise DjangoValidationError("Don't shout.")


def not_thirteen(attrs):
    if attrs["last"] == 13:
        raise s.ValidationError({"last": "That bay is shut."})


class Bays(Input):
    name = Text(validators=[not_shouted])
    first = Count(required=False, default=1)
    last = Count(required=False, default=9)

    class Meta:
        validators = [not_thirteen]

    def validate_name(self, name):
        if name == "nobody":
            raise s.ValidationError("Name somebody.")
        if name == "everybody":
            raise DjangoValidationError("Name one.")
        return name.title()

    def validate(self, attrs):
        if attrs["first"] > attrs["last"]:
            raise s.ValidationError("The first comes after the last.")
        if attrs["last"] > 99:
            raise DjangoValidationError({"last": "There are 99."})
        return attrs | {"count": attrs["last"] - attrs["first"] + 1}


class Booking(Bays):
    others = Batch(Bays(), 5, **OPTIONAL)


class Echo(Route):
    @route("find_bays", Needs.ANY_KEY, Hands.NOTHING, query=Bays)
    def get(self, call: Call) -> Reply[None]:
        return Reply(call.data)

    @route("book_bays", Can.PROPOSE, Hands.NOTHING, body=Booking, status=201)
    def post(self, call: Call) -> Reply[None]:
        return Reply(call.data)


class Peek(Route):
    @route("peek", Can.READ, Hands.ITEMS)
    def get(self, call: Call, id: UUID) -> Reply[NoteSerializer]:
        return Reply(lookups.note(call.actor, id))

    @route("peek_past_the_receipt", Can.READ, Hands.ITEMS, gives={200: NoteSerializer})
    def put(self, call: Call, id: UUID) -> Response:
        return Response(shown(NoteSerializer, lookups.note(call.actor, id)))


urlpatterns = [
    path("api/v1/bays", Echo.as_view()),
    path("api/v1/peek/<uuid:id>", Peek.as_view()),
    path("", include("config.urls")),
]


def test_a_route_gets_what_the_hooks_return_from_a_body_or_a_query(acme):
    wanted = {"name": "Dana", "first": 3, "last": 9, "count": 7}

    assert ok(acme.sales.post("bays", name="dana", first=3)) == wanted
    assert ok(acme.sales.get("bays", name="dana", first=3)) == wanted


def test_a_null_is_not_given_so_its_hook_doesnt_run(acme):
    assert "name" not in ok(acme.sales.post("bays", name=None))


@pytest.mark.parametrize(
    ("body", "detail", "errors"),
    [
        ({"name": "nobody"}, "name: Name somebody.", {"name": ["Name somebody."]}),
        ({"name": "everybody"}, "name: Name one.", {"name": ["Name one."]}),
        ({"name": "DANA"}, "name: Don't shout.", {"name": ["Don't shout."]}),
        ({"last": 13}, "last: That bay is shut.", {"last": ["That bay is shut."]}),
        ({"last": 100}, "last: There are 99.", {"last": ["There are 99."]}),
        ({"first": 10}, "The first comes after the last.", None),
        (
            {"others": [{}, {"name": "nobody"}]},
            "others[1].name: Name somebody.",
            {"others": ["[1].name: Name somebody."]},
        ),
    ],
)
def test_each_kind_of_check_is_refused_in_a_problem_document(acme, body, detail, errors):
    response = acme.sales.post("bays", **body)
    problem = response.json()

    assert (response.status_code, response["Content-Type"]) == (400, "application/problem+json")
    assert (problem["code"], problem["detail"]) == ("invalid", detail)
    assert problem.get("errors") == errors


def test_the_hooks_run_under_is_valid_too():
    good, bad = Bays(data={"name": "dana"}), Bays(data={"first": 10})

    assert good.is_valid()
    assert good.validated_data == {"name": "Dana", "first": 1, "last": 9, "count": 9}
    assert not bad.is_valid()
    assert bad.errors == {"non_field_errors": ["The first comes after the last."]}


def test_a_request_leaves_nothing_behind_for_the_next(acme):
    ok(acme.sales.post("bays", name="dana", first=3))
    assert acme.sales.post("bays", name="nobody").status_code == 400

    assert ok(acme.sales.post("bays")) == {"first": 1, "last": 9, "count": 9}


def test_rights_are_required_after_the_fields_and_before_validate(acme):
    refused = acme.app.post("bays", first=10)

    assert refused.status_code == 403
    assert refused.json()["detail"] == "This key may not make proposals."
    assert acme.app.post("bays", first="one").status_code == 400


@pytest.mark.parametrize("declared", [{}, {"needs": Can.READ}, {"hands": Hands.ITEMS}])
def test_a_route_must_declare_its_rights_and_what_it_hands_over(declared):
    with pytest.raises(TypeError, match="required positional"):
        route("forgetful", **declared)


def test_a_method_with_no_declaration_fails_as_its_class_is_made():
    with pytest.raises(TypeError, match=r"Bare\.get needs @route"):

        class Bare(Route):
            def get(self, request):
                return Response({})


def test_declaring_items_is_enough_to_leave_a_receipt_for_an_agent(acme):
    note = acme.sales.save("Bay 4 takes pallets.")

    assert ok(acme.admin.api.get(f"peek/{note['id']}"))["text"] == note["text"]
    assert not Receipt.objects.exists()
    assert ok(acme.sales.get(f"peek/{note['id']}"))["text"] == note["text"]
    assert Receipt.objects.get().item_ids == [UUID(note["id"])]


def test_a_route_that_declares_a_receipt_cant_answer_around_it(acme):
    note = acme.sales.save("Bay 4 takes pallets.")

    with pytest.raises(TypeError, match="must return a Reply"):
        acme.sales.call("PUT", f"peek/{note['id']}")
