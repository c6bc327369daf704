"""The sidebar and the counts that every page shows."""

from typing import Any

from django.urls import reverse

from governance.access import company_lookups, lookups, overlap_lookups, review_lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.models import ProposalStatus, Role
from memory.models import Company

# Each entry's URL name, label and icon, and then the rights of which it needs one.
_GROUPS: dict[str, list[tuple[Any, ...]]] = {
    "Review": [
        ("index", "Inbox", "inbox", Can.DECIDE_MANAGED_LESSONS),
        ("attention", "Needs attention", "error", Can.DECIDE_MANAGED_LESSONS),
    ],
    "Library and more": [
        ("tidy_up", "Tidy up", "cleaning_services", Can.READ),
        ("agents", "Agents", "smart_toy", Can.READ),
        ("company_memory", "Company memory", "menu_book", Can.READ),
        ("search", "Search", "search", Can.READ),
        ("ask", "Ask", "contact_support", Can.READ),
        ("library", "Library", "library_books", Can.READ),
        ("sources", "Sources", "article", Can.READ),
        ("profile", "Profile", "storefront", Can.READ),
        ("projects", "Projects", "folder", Can.READ),
        ("subjects", "Customers", "person_pin", Can.READ),
        ("graph", "Graph", "hub", Can.READ),
    ],
    "Records": [
        ("overview", "Overview", "bar_chart", Can.MANAGE_AGENTS),
        ("proposals", "Proposals and lessons", "rule", Can.PROPOSE, Can.DECIDE_MANAGED_LESSONS),
        ("decision_log", "Decision log", "monitoring", Can.READ),
        ("reflections", "Reflections", "psychology", Can.READ),
        ("batches", "Withdrawals", "undo", Can.OVERSEE),
        ("audit_log", "Audit log", "receipt_long", Can.OVERSEE),
    ],
    "Administration": [
        ("people", "People", "group", Can.MANAGE_COMPANY),
        ("keys", "Keys", "key", Can.READ),
        ("imports", "Import and export", "import_export", Can.OVERSEE),
        ("company", "Settings", "settings", Can.MANAGE_COMPANY),
    ],
}
# What each role comes for. These leave their groups, and stand unfolded at the top.
_OF_MANAGERS = ("index", "attention", "tidy_up", "agents", "company_memory", "search")
_DAILY: dict[str, tuple[str, ...]] = {
    Role.ADMIN: _OF_MANAGERS,
    Role.MANAGER: _OF_MANAGERS,
    Role.MEMBER: ("index", "attention", "agents", "company_memory", "search"),
    Role.AUDITOR: ("audit_log", "batches", "decision_log", "agents", "search"),
}
# Counting stops here, so that a long queue doesn't slow every page.
_MOST_COUNTED = 1000


def of(actor: Actor, path: str, current: str = "") -> dict[str, Any]:
    """Return the sidebar. Its active entry is `current`, or else the one that the path is under."""
    counts = {
        "index": _count(
            lookups.proposals(actor).filter(status=ProposalStatus.PENDING),
            review_lookups.actions_to_decide(actor),
        ),
        "attention": _count(
            company_lookups.stuck_jobs(actor),
            overlap_lookups.conflicting_instructions(actor),
            lookups.open_signals(actor),
            review_lookups.stale_actions(actor),
            review_lookups.agents_out_of_drafts(actor),
        ),
    }
    daily = _DAILY.get(actor.membership.role, ()) if actor.membership else ()
    entries: dict[str, list[dict[str, Any]]] = {title: [] for title in ("", *_GROUPS)}
    for title, listed in _GROUPS.items():
        for name, label, icon, *rights in listed:
            if any(map(actor.can, rights)):
                link = reverse(f"admin:{name}")
                entries["" if name in daily else title].append(
                    {
                        "name": name,
                        "title": label,
                        "icon": icon,
                        "link": link,
                        "active": name == current if current else _is_under(path, link),
                        "count": counts.get(name),
                    }
                )
    entries[""].sort(key=lambda entry: daily.index(entry["name"]))
    groups = [
        {"title": title, "items": items, "open": any(item["active"] for item in items)}
        for title, items in entries.items()
        if items
    ]
    return {
        "sidebar_navigation": groups,
        "unread": _count(company_lookups.notifications(actor).filter(read=False)),
        "other_companies": Company.objects.filter(memberships__user=actor.id).exclude(
            id=actor.company.id
        ),
    }


def _is_under(path: str, link: str) -> bool:
    return path.startswith(link) and link != reverse("admin:index")


def _count(*lists: Any) -> str:
    count = sum(rows.values("id")[:_MOST_COUNTED].count() for rows in lists)
    return f"{_MOST_COUNTED - 1}+" if count >= _MOST_COUNTED else str(count or "")
