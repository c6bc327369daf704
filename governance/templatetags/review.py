"""Shows, in an item's history, what a proposal said before its approver reworded it."""

from django import template

from governance.admin.review import proposal_details
from governance.models import Proposal
from memory.versions import Version

register = template.Library()


@register.simple_tag(takes_context=True)
def reworded_from(context: template.Context, version: Version) -> Proposal | None:
    return proposal_details.reworded_from(context["actor"], version)
