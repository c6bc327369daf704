"""What people have written about the sample company: its profiles and its library."""

from config.demo.steps import write
from governance.access.actor import Actor
from governance.actions.items import profiles
from memory.models import Project

_BUSINESS_CONTEXT = """\
# Fernhill Supply

We sell office furniture and paper to small firms in the north, from one warehouse in Leeds.

Most customers have no office manager, so whoever writes to us has another job to get back to.
"""
_AGENTS = """\
# Working here

- Sign every message with your own name, and say that you are an AI agent.
- Hand anything about prices to the sales agent.
- Write what you did in your daily log before you finish.
"""
RETURNS_POLICY = "policies/returns.md"
LAST_RETURNS_RULE = "- Made-to-measure desks can't be returned unless they are faulty."
_RETURNS = f"""\
# Returns

Customers have 30 days from delivery to send something back.

## Conditions

- Unopened paper and stationery get a full refund.
- Assembled furniture gets a refund less the £25 collection charge.
{LAST_RETURNS_RULE}

## Refunds

Money goes back to the card that paid, once the warehouse has seen the goods.
"""


def write_it(manager: Actor, webshop: Project) -> None:
    of_company = {
        "name": "Fernhill Supply",
        "one_liner": "Office furniture and paper for small firms, delivered in two days.",
        "stage": "Established, with 34 staff",
        "ideal_customer": "A firm of 5 to 50 people that is moving or growing.",
        "brand_voice": "Plain, warm and brief. No exclamation marks.",
        "hard_rules": [
            "Never ask a customer for their card number.",
            "Never share one customer's details with another.",
        ],
    }
    of_webshop = {
        "one_liner": "The online shop, which takes two orders in three.",
        "current_focus": "Fewer abandoned baskets on phones.",
        "known_weaknesses": "Stock levels can be up to an hour old.",
        "hard_rules": ["Never show a product as in stock without checking."],
        "do_not_touch": ["The checkout page", "Trade customers' agreed prices"],
    }
    profiles.save(actor=manager, project=None, fields=of_company)
    profiles.save(actor=manager, project=webshop, fields=of_webshop)
    write(manager, "business_context.md", _BUSINESS_CONTEXT)
    write(manager, "AGENTS.md", _AGENTS)
    write(manager, RETURNS_POLICY, _RETURNS)
