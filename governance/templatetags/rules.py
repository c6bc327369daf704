"""The count on the Rules to check tab, which every page of an agent draws."""

from django import template

from governance.admin.review import rule_list
from memory.models import Agent

register = template.Library()


@register.simple_tag(takes_context=True)
def count_rules_to_check(context: template.Context, agent: Agent) -> int:
    return rule_list.count(context["actor"], agent)
