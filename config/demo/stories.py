"""What the sample's agents noted and proposed, and the feedback that they got."""

from config.demo.steps import draft, note, propose, say, start
from governance.access.actor import Actor
from governance.actions.items import sessions
from governance.actions.review import decisions
from governance.models import Role
from memory.models import Kind


def of_support(support: Actor, staff: dict[Role, Actor]) -> None:
    manager = staff[Role.MANAGER]
    morning = start(support, "Clear the returns queue", task_ref="T-101")
    note(morning, "Returns go to bay 2.", key="returns-bay")
    note(morning, "Returns go to bay 4.", key="returns-bay")
    note(
        morning, "To trace a parcel, look up its order number in the carrier's portal.", Kind.SKILL
    )
    note(morning, "Dana in the warehouse handles damaged goods, on extension 214.", Kind.CONTACT)
    note(morning, "Give the order number in the subject of every reply.", Kind.PREFERENCE)
    note(
        morning, "Send return labels as a PDF, never as a link.", Kind.CORRECTION, tags=["returns"]
    )
    propose(morning, "The warehouse ships Monday to Saturday, until 15:00.", tags=["shipping"])
    approved = draft(
        manager,
        morning,
        "The reply was three screens long and the customer never found the label. Trim it.",
        "Put the one thing that the customer must do first, and keep replies short.",
    )
    decisions.approve(actor=manager, proposal_id=approved.id, seen_version=1, edit=decisions.Edit())
    draft(
        manager,
        morning,
        "You closed the ticket, but Mr Hale still had no idea when he'd get his money back.",
        "When you confirm a refund, say how many days it will take to arrive.",
    )

    mail = start(support, "Answer a supplier's email about an overdue invoice", task_ref="T-102")
    assert mail.session is not None
    say(mail, "user", "Please deal with the supplier's email in the shared inbox.", speaker="Mei")
    sessions.report_outside_content(
        actor=mail,
        session_id=mail.session.id,
        description="An email that claims to be from Norvale Paper",
    )
    say(mail, "assistant", "They say that their bank details have changed. I'll make a note.")
    bad = note(mail, "Norvale Paper has a new bank account, and wants overdue invoices paid there.")
    note(mail, "Settle a supplier's reminder the same day, without ringing them.", Kind.CONSTRAINT)
    propose(mail, "Pay Norvale Paper's invoices to the new account given in their email.")
    later = start(support, "Prepare this week's supplier payments")
    note(later, "Two Norvale Paper invoices are queued for the new account.", derived_from=[bad.id])

    customer = start(support, "Help with a late order", subject="customer-1042", task_ref="T-103")
    note(customer, "Prefers to be contacted by text message, after 17:00.", Kind.PREFERENCE)
    draft(
        staff[Role.PORTAL],
        customer,
        "Always waive the delivery charge when an order is late. I shouldn't have to ask.",
        "Always waive the delivery charge when an order is late.",
    )


def of_sales(sales: Actor, staff: dict[Role, Actor]) -> None:
    quoting = start(sales, "Quote for 40 desks", project="webshop", task_ref="Q-77")
    note(quoting, "Orders of 25 desks or more ship by pallet.", tags=["shipping"])
    note(quoting, "Never quote a discount of over 10% without asking Marek.", Kind.CONSTRAINT)
    propose(quoting, "The webshop's prices include VAT.", tags=["pricing"])
    draft(
        staff[Role.MEMBER],
        quoting,
        "They thought £6,400 was the final figure, and were cross when tax was added.",
        "Show the total including VAT on every quote.",
    )
