"""A made-up company, built through the same actions that pages and the API call."""

from dataclasses import replace
from typing import Any

from governance.access import lookups
from governance.access.actor import Actor
from governance.actions import (
    agents,
    companies,
    decisions,
    feedback,
    keys,
    lessons,
    notes,
    people,
    proposals,
    reading,
    sessions,
)
from governance.models import Channel, Event, Proposal, Role
from memory.context.items import budget
from memory.models import Kind, Note

SLUG = "demo"
NAME = "Fernhill Supply"
PEOPLE = {
    Role.ADMIN: "Ada Okafor",
    Role.MANAGER: "Marek Nowak",
    Role.MEMBER: "Mei Tanaka",
    Role.AUDITOR: "Aurelio Costa",
    Role.PORTAL: "Priya Shah",
}


def email(role: str) -> str:
    return f"{role}@demo.example"


def load(password: str) -> str:
    """Returns the support agent's key."""
    company = companies.add(
        channel=Channel.COMMAND, slug=SLUG, name=NAME, time_zone="Europe/London", is_sample=True
    )
    operator = Actor.system(company, Channel.COMMAND)
    staff = {
        role: Actor.in_browser(
            people.add(actor=operator, email=email(role), role=role, password=password, name=name),
            confirmed=True,
        )
        for role, name in PEOPLE.items()
    }
    admin, manager = staff[Role.ADMIN], staff[Role.MANAGER]
    companies.add_project(actor=admin, slug="webshop", name="Webshop")
    support, secret = _agent(admin, "support", "Support agent")
    sales, _ = _agent(admin, "sales", "Sales agent")

    _note(
        manager, "Promising a delivery date that the carrier hasn't confirmed.", Kind.ANTI_PATTERN
    )
    _note(
        manager, "Refunds over £200 need a manager's approval.", Kind.CONSTRAINT, tags=["refunds"]
    )
    _note(admin, "The warehouse ships Monday to Friday, until 15:00.", tags=["shipping"])
    _support_story(support, staff)
    _sales_story(sales, staff)
    return secret


def _support_story(support: Actor, staff: dict[Role, Actor]) -> None:
    manager = staff[Role.MANAGER]
    morning = _start(support, "Clear the returns queue", task_ref="T-101")
    _note(morning, "Returns go to bay 2.", key="returns-bay")
    _note(morning, "Returns go to bay 4.", key="returns-bay")
    _note(
        morning, "To trace a parcel, look up its order number in the carrier's portal.", Kind.SKILL
    )
    _note(morning, "Dana in the warehouse handles damaged goods, on extension 214.", Kind.CONTACT)
    _propose(morning, "The warehouse ships Monday to Saturday, until 15:00.", tags=["shipping"])
    approved = _draft(
        manager,
        morning,
        "The reply was three screens long and the customer never found the label. Trim it.",
        "Put the one thing that the customer must do first, and keep replies short.",
    )
    decisions.approve(actor=manager, proposal_id=approved.id, seen_version=1, edit=decisions.Edit())
    _draft(
        manager,
        morning,
        "You closed the ticket, but Mr Hale still had no idea when he'd get his money back.",
        "When you confirm a refund, say how many days it will take to arrive.",
    )

    mail = _start(support, "Answer a supplier's email about an overdue invoice", task_ref="T-102")
    assert mail.session is not None
    sessions.report_outside_content(
        actor=mail,
        session_id=mail.session.id,
        description="An email that claims to be from Norvale Paper",
    )
    bad = _note(
        mail, "Norvale Paper has a new bank account, and wants overdue invoices paid there."
    )
    _propose(mail, "Pay Norvale Paper's invoices to the new account given in their email.")
    later = _start(support, "Prepare this week's supplier payments")
    _note(
        later, "Two Norvale Paper invoices are queued for the new account.", derived_from=[bad.id]
    )

    customer = _start(support, "Help with a late order", subject="customer-1042", task_ref="T-103")
    _note(customer, "Prefers to be contacted by text message, after 17:00.", Kind.PREFERENCE)
    _draft(
        staff[Role.PORTAL],
        customer,
        "Always waive the delivery charge when an order is late. I shouldn't have to ask.",
        "Always waive the delivery charge when an order is late.",
    )


def _sales_story(sales: Actor, staff: dict[Role, Actor]) -> None:
    quoting = _start(sales, "Quote for 40 desks", project="webshop", task_ref="Q-77")
    _note(quoting, "Orders of 25 desks or more ship by pallet.", tags=["shipping"])
    _propose(quoting, "The webshop's prices include VAT.", tags=["pricing"])
    _draft(
        staff[Role.MEMBER],
        quoting,
        "They thought £6,400 was the final figure, and were cross when tax was added.",
        "Show the total including VAT on every quote.",
    )


def _agent(admin: Actor, slug: str, name: str) -> tuple[Actor, str]:
    fields = {"name": name, "manager": email(Role.MANAGER)}
    key, secret = keys.issue(actor=admin, holder=agents.add(actor=admin, slug=slug, fields=fields))
    return Actor.with_key(key), secret


def _start(agent: Actor, work: str, **options: Any) -> Actor:
    session, _ = sessions.open_session(actor=agent, work=work, **options)
    working = replace(agent, session=session)
    reading.context(actor=working, scope=session.scope, work="", budget=budget())
    return working


def _note(actor: Actor, text: str, kind: str = Kind.FACT, **fields: Any) -> Note:
    parents = fields.pop("derived_from", ())
    fields |= {"text": text, "kind": kind}
    return notes.save(
        actor=actor, scope=lookups.scope(actor), fields=fields, derived_from=parents
    ).note


def _propose(actor: Actor, text: str, **fields: Any) -> None:
    proposals.propose(actor=actor, scope=lookups.scope(actor), text=text, **fields)


def _draft(author: Actor, working: Actor, said: str, lesson: str) -> Proposal:
    """The sample's drafts are written out here, so that it loads with no model."""
    assert working.agent is not None
    given = feedback.give(
        actor=author,
        agent=working.agent,
        event=Event.CHANGES_REQUESTED,
        text=said,
        session_id=working.session_id,
    )
    assert given.job is not None
    lessons.record_draft(
        actor=Actor.system(author.company),
        job=given.job,
        text=lesson,
        behind=[given],
        same_as=None,
        near=[],
        by_model=True,
    )
    return Proposal.objects.get(feedback=given)
