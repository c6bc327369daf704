"""Hints that a template works out for itself, so that its view needn't know of them."""

from django import template

from governance.admin.company import first_steps
from governance.rules import document_paths
from memory.models import Document

register = template.Library()


@register.simple_tag(takes_context=True)
def steps_to_first_lesson(context: template.Context) -> list[first_steps.FirstStep]:
    return first_steps.of(context["actor"])


@register.filter
def mistaken_for(document: Document) -> str:
    """Return the always-read path that this document's only resembles, if there is one."""
    namesake = document_paths.namesake(document.path, in_library=not document.agent_id)
    return namesake if namesake != document.path else ""
