"""Says who is behind an item, a key or an audit event."""

from typing import Any

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from governance.admin.core import sign_offs
from governance.admin.oversight.audit_log.naming import Part
from governance.templatetags.minutebook import words
from memory.models import Origin
from memory.versions import Kept, Version

register = template.Library()

# A much-edited document can have hundreds, which its history lists.
_LATEST_SHOWN = 5
_ORIGINS = {
    Origin.LESSON.value: "A lesson from what {} said",
    Origin.PROPOSAL.value: "Proposed by {}",
}


@register.inclusion_tag("core/parts/sign_offs.html", takes_context=True)
def signed_off(
    context: template.Context, item: Kept, shown: Version | None = None, label: str = "Sign-off"
) -> dict[str, Any]:
    """List the first and the latest sign-offs, up to the version that is shown."""
    every = sign_offs.of(context["actor"], item)
    version = (shown or item).version
    if version != item.version:
        at = (shown or item).updated_at
        every = [one for one in every if (one.version <= version if one.version else one.at <= at)]
    listed = every[:1] + every[1:][-_LATEST_SHOWN:]
    # Deciding an action makes a version with the same words, so its number says nothing.
    numbered = item.type_name != "action"
    return {
        "label": label,
        "listed": [(one, numbered and one.version not in (None, version)) for one in listed],
        "left_out": len(every) - len(listed),
    }


@register.filter
def origin(item: Any) -> str:
    """Say where an item came from, so that its author isn't taken for its approver."""
    wording = _ORIGINS.get(item.origin, item.get_origin_display() + " ({})")
    return str(wording.format(item.author_name))


@register.filter
def saved_by_session(item: Any) -> bool:
    """Return whether the item's origin is a session. Not every type has an origin."""
    return bool(getattr(item, "origin_id", None)) and item.origin in ("session", "session_report")


@register.filter
def issuer(key: Any) -> str:
    """Name who issued a key that came from `company_lookups.keys`. Commands issue as nobody."""
    return str(key.issuer_name) if key.issuer_id else "the operator"


@register.simple_tag
def sentence(parts: list[Part]) -> SafeString:
    """Join an audit event's parts, as text with links."""
    return format_html_join("", "{}", ((_linked(part),) for part in parts))


def _linked(part: Part) -> SafeString:
    text = words(part.text)
    return format_html('<a class="words" href="{}">{}</a>', part.link, text) if part.link else text
