"""Who read what a withdrawal takes out."""

from governance.access.actor import Actor
from governance.actions.oversight import withdrawn_versions
from governance.actions.oversight.withdrawal_plan import Plan
from governance.admin.core import readers
from governance.models import Batch


def before(actor: Actor, plan: Plan) -> readers.Readers:
    ids, only = withdrawn_versions.in_plan(plan)
    return readers.of(actor, ids, only=only)


def after(actor: Actor, batch: Batch) -> readers.Readers:
    ids, only = withdrawn_versions.in_batch(batch)
    return readers.of(actor, ids, only=only)
