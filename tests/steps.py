"""Everyday steps, each as one call. Things go in and come out as the API shows them."""

from contextlib import contextmanager
from datetime import timedelta

import time_machine
from django.utils import timezone

from governance.actions.items import notes
from governance.actions.review import decisions, rule_checks
from governance.models import Feedback
from memory.models import Note
from tests.cast import ok, run_jobs

COMPLAINT = "You forgot the VAT."
LESSON = "Quote totals with tax included."
CREDENTIAL = "AKIA" + "Q7RT2LMN5PWZ3BCD"


def now():
    return timezone.now().isoformat()


@contextmanager
def later(**gap):
    with time_machine.travel(timezone.now() + timedelta(**gap)):
        yield


def listed(api, path, **query):
    return ok(api.get(path, **query))["results"]


def found(api, query, **options):
    return texts(ok(api.post("search", query=query, **options))["results"])


def texts(items):
    return [item["text"] for item in items]


def fields_of(item, *names):
    return tuple(item[name] for name in names)


def at(note, route=""):
    return f"notes/{note['id']}/{route}".rstrip("/")


def row(note):
    return Note.objects.get(id=note["id"])


def current(cast, note):
    return ok(cast.admin.api.get(at(note)))


def trust(cast, note):
    return current(cast, note)["trust"]


def links(cast, note):
    """The links that start at the note."""
    both_ways = listed(cast.admin.api, "links", note=note["id"])
    return {(link["kind"], link["to_id"]) for link in both_ways if link["from_id"] == note["id"]}


def company_note(cast, text, **fields):
    return ok(cast.manager.api.post("company/notes", text=text, **fields))


def check(cast, note, **fields):
    """An admin ticks "I checked this" on the edit form."""
    notes.edit(actor=cast.admin.actor, note=row(note), fields=fields, checked=True)
    return current(cast, note)


def dismiss(person, note):
    """Take a rule off the list to check."""
    rule = row(note)
    rule_checks.dismiss(actor=person.actor, agent=rule.agent, seen={rule.id: rule.version})


def proposal(cast, proposal_id):
    return ok(cast.manager.api.get(f"proposals/{proposal_id}"))


def propose(cast, api, text, **fields):
    return proposal(cast, ok(api.post("proposals", text=text, **fields))["id"])


def decide(person, item, verb, **body):
    return person.api.post(f"proposals/{item['id']}/{verb}", **{"version": item["version"], **body})


def approve(cast, item, **body):
    return ok(decide(cast.manager, item, "approve", **body))["note"]


def approve_checked(cast, item, *, actor=None, to_company=False, **fields):
    approved = decisions.approve(
        actor=actor or cast.manager.actor,
        proposal_id=item["id"],
        seen_version=item["version"],
        edit=decisions.Edit(fields, to_company=to_company),
        checked=True,
    )
    return current(cast, {"id": approved.note_id})


def decline(cast, item, **body):
    return ok(decide(cast.manager, item, "decline", **body))


def give(api, text=COMPLAINT, *, event="changes_requested", agent="support", **fields):
    return ok(api.post("feedback", agent=agent, event=event, text=text, **fields))


def outcome(cast, feedback):
    """What became of the feedback, once the worker has caught up."""
    run_jobs()
    return ok(cast.manager.api.get(f"feedback/{feedback['id']}"))


def draft_of(cast, feedback):
    result = outcome(cast, feedback)
    assert result["drafting"] == "drafted", result
    return proposal(cast, result["proposal"])


def script(model, lesson=LESSON, same_as=None):
    model.reply({"lesson": lesson, "same_as": same_as})


def another_complaint():
    """Identical feedback counts once, so each complaint after the first differs."""
    return COMPLAINT + "!" * Feedback.objects.filter(text__startswith=COMPLAINT).count()


def draft(cast, model, lesson=LESSON, *, said=None, by=None, **fields):
    said = another_complaint() if said is None else said
    script(model, lesson)
    return draft_of(cast, give(by or cast.manager.api, said, **fields))


def unmarked(context):
    """The instructions and the agent's own notes."""
    return context["text"].partition("<information>")[0]


def own_notes(context):
    return unmarked(context).partition("<own_notes>")[2]


def marked_block(context):
    return context["information"].partition("<information>")[2]
