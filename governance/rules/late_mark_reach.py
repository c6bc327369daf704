"""What one wave of a late mark reaches, read together because a session may have written a lot."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from uuid import UUID

from governance.rules.session_writes import Taint
from memory.item_types import BY_VERSION
from memory.models import Link, LinkKind, Note, Paragraph
from memory.versions import Markable, Version, all_versions


class Reached:
    def __init__(self, taints: Sequence[Taint]) -> None:
        ids = defaultdict(set)
        for taint in taints:
            ids[taint.type].add(taint.id)
        self.paragraphs = Paragraph.objects.in_bulk(ids["paragraph"])
        self._notes = Note.objects.in_bulk(ids["note"])
        self._histories: dict[UUID, list[Version]] = defaultdict(list)
        for version in all_versions(Note).filter(id__among=ids["note"]).order_by("version"):
            self._histories[version.id].append(version)
        self._links: dict[UUID, list[Link]] = defaultdict(list)
        parents = set().union(*ids.values())
        for link in Link.objects.filter(kind=LinkKind.DERIVED_FROM, to_id__among=parents):
            self._links[link.to_id].append(link)

    def with_versions(self, taint: Taint) -> tuple[Markable, list[Version]]:
        """Return the item, and its versions from the tainted one on.

        Any but a note is read afresh, as the same wave may have lowered it already.
        """
        if taint.type == "note":
            history = self._histories[taint.id]
            return self._notes[taint.id], [one for one in history if one.version >= taint.version]
        item = BY_VERSION[taint.type].model.objects.get(id=taint.id)
        return item, list(item.history.filter(version__gte=taint.version).order_by("version"))

    def children(self, parent_id: UUID, since: datetime, until: datetime | None) -> Iterator[Taint]:
        """Give what was derived from a tainted item in this time, from the version that was."""
        for link in self._links[parent_id]:
            if link.created_at < since or (until and link.created_at >= until):
                continue
            version = 1
            if link.from_type != "paragraph":
                history = all_versions(BY_VERSION[link.from_type].model)
                until_linked = history.filter(id=link.from_id, updated_at__lte=link.created_at)
                version = until_linked.latest("version").version
            yield Taint(link.from_type, link.from_id, version)
