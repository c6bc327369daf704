"""Withdraws and erases a source or an import, given as the API shows it, as its page does."""

from governance.actions.oversight import erasing, putting_back, withdrawing
from governance.models import Import
from memory.models import Note, Session, Source


def _row(shown):
    rows = (
        model.objects.filter(id=shown["id"]).first() for model in (Source, Import, Note, Session)
    )
    return next(filter(None, rows))


def withdraw(cast, shown):
    asked = {"actor": cast.admin.actor, "root": _row(shown)}
    return withdrawing.withdraw(**asked, seen_digest=withdrawing.preview(**asked).digest)


def put_back(cast, batch):
    putting_back.put_back(actor=cast.admin.actor, batch_id=batch.id)


def erase(cast, shown):
    """With all that the preview suggests."""
    asked = {"actor": cast.admin.actor, "root": _row(shown)}
    related = erasing.preview(**asked).related
    erasing.erase(**asked, also=[one.item.id for one in related if one.suggested])
