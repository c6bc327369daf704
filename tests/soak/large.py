"""Steps that `manage.py shell` runs on a soaking server's database."""

from governance.access.actor import Actor
from governance.actions.oversight import withdrawing
from memory.models import Session


def withdraw(session_id):
    session = Session.objects.get(id=session_id)
    withdrawing.withdraw(actor=Actor.system(session.company), root=session, seen_digest=None)
