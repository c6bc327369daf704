from django.db.models import Q
from rest_framework import serializers as s

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.items import links
from governance.api.base import Call, Hands, Needs, Paging, Reply, Route, route
from governance.api.fields import Input
from governance.api.serializers.notes import LinkSerializer
from governance.api.views.notes import OfSubject
from memory.models import Link, LinkKind


class NewLink(Input):
    kind = s.ChoiceField(LinkKind.values)
    from_id = s.UUIDField(help_text="A note that you may change.")
    to_id = s.UUIDField(help_text="A note, document, task, source or session that you may read.")


class LinkFilters(Paging, OfSubject):
    note = s.UUIDField(help_text="Links from or to this note.")


class Links(Route):
    @route("list_links", Can.READ, Hands.NOTHING, query=LinkFilters)
    def get(self, call: Call) -> Reply[list[LinkSerializer]]:
        """A note's links. An agent gets those that start at the note."""
        note = lookups.note(call.actor, call.data["note"], **call.pick("subject"))
        ends = Q(from_id=note.id) if call.actor.agent else Q(from_id=note.id) | Q(to_id=note.id)
        return call.paged(Link.objects.filter(ends))

    @route("add_link", Needs.IN_ACTION, Hands.NOTHING, query=OfSubject, body=NewLink, status=201)
    def post(self, call: Call) -> Reply[LinkSerializer]:
        """Link a note to another item. `derived_from` lowers it to that item's trust."""
        return Reply(links.add(actor=call.actor, **call.data))
