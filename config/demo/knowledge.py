"""What the sample company has read and imported. People pick the facts, so no model is needed."""

from governance.access import lookups
from governance.access.actor import Actor
from governance.actions.importing import runs
from governance.actions.review import decisions
from governance.actions.sources import distilling, signals, sources
from governance.import_entries import Entry, EntryType
from governance.models import Proposal, Role, SignalKind
from memory.models import Kind, Project
from memory.scope import Scope

_CARRIER = (
    "Pennine Freight collects from Leeds twice a day, at 11:00 and at 16:00.",
    "Parcels over 30 kg need a two-person delivery, which costs £18 more.",
    "Claims for damage must reach Pennine Freight within seven days of delivery.",
)
_SURVEY = (
    "Four in ten shoppers who left a basket said that the delivery charge appeared too late.",
    "Shoppers on phones asked most often for a way to pay by invoice.",
)
_OLD_NOTES = (
    ("Trade accounts pay 30 days after the invoice date.", Kind.FACT),
    ("Offer a fabric sample before taking an order for more than ten chairs.", Kind.PREFERENCE),
    ("Quotes are valid for 14 days.", Kind.FACT),
)


def bring_in(staff: dict[Role, Actor], sales: Actor, webshop: Project) -> None:
    manager = staff[Role.MANAGER]
    of_company, in_webshop = (lookups.scope(manager, project_slug=x) for x in (None, webshop.slug))
    first, _ = _read(manager, of_company, "Pennine Freight's terms", _CARRIER, picked=2)
    decisions.approve(
        actor=manager, proposal_id=first.id, seen_version=first.version, edit=decisions.Edit()
    )
    _read(manager, in_webshop, "Checkout survey", _SURVEY, picked=1)
    signals.send(
        actor=sales,
        scope=in_webshop,
        kind=SignalKind.ANOMALY,
        description="Orders from phones are down by a fifth since Monday.",
    )
    _import(staff[Role.ADMIN], sales)


def _read(
    actor: Actor, scope: Scope, title: str, said: tuple[str, ...], *, picked: int
) -> list[Proposal]:
    obtained = sources.obtain(actor=actor, text="\n\n".join(said))
    added = sources.add(actor=actor, scope=scope, obtained=obtained, title=title, distil=False)
    facts = [distilling.Fact("", quote) for quote in said[:picked]]
    return list(filter(None, distilling.pick(actor=actor, source=added.source, facts=facts)))


def _import(admin: Actor, sales: Actor) -> None:
    run = runs.begin(actor=admin, name="sales-notes.csv", agent=sales.agent)
    entries = [
        Entry(EntryType.NOTE, f"{run.name}, line {line}", {"text": text, "kind": kind.value})
        for line, (text, kind) in enumerate(_OLD_NOTES, 2)
    ]
    list(runs.read(admin, run, "CSV", entries))
    run = runs.confirm(actor=admin, import_id=run.id, by_worker=False)
    while runs.carry_out_batch(admin, run):
        pass
