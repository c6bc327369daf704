from collections.abc import Collection, Mapping
from typing import Any

from django.db import transaction

from governance.access import company_lookups, lookups, roles
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.company import companies
from governance.actions.core import audit, notifications
from governance.errors import Conflict, Invalid
from governance.lib import locks, validation
from governance.rules import loosening
from memory.models import Agent, ReadsOutside, User


@transaction.atomic
def add(*, actor: Actor, slug: str, fields: Mapping[str, Any]) -> Agent:
    actor.require(Can.MANAGE_AGENTS)
    locks.named(f"people/{actor.company.id}")
    if lookups.agents(actor).filter(slug=validation.slug(slug)).exists():
        raise Conflict(f"There is already an agent “{slug}”.", field="slug", code="duplicate")
    agent = Agent(company=actor.company, slug=slug, name=slug)
    _apply(actor, agent, fields)
    agent.save(force_insert=True)
    audit.record(actor, "agent.added", agent, **_audited(agent))
    return agent


@transaction.atomic
def update(*, actor: Actor, slug: str, fields: Mapping[str, Any]) -> Agent:
    actor.require(Can.MANAGE_AGENTS)
    locks.named(f"people/{actor.company.id}")
    agent = lookups.agent(actor, slug)
    before = companies.settings_of(agent)
    _apply(actor, agent, fields)
    agent.save()
    changed = companies.changed_since(before, agent)
    audit.record(actor, "agent.changed", agent, changed=changed, **_audited(agent))
    if "manager" in changed:
        notifications.follow_manager(agent)
    return agent


@transaction.atomic
def list_in_portal(*, actor: Actor, slugs: Collection[str]) -> None:
    """Have the Portal list these agents and no others."""
    actor.require(Can.MANAGE_COMPANY)
    locks.named(f"people/{actor.company.id}")
    for agent in lookups.agents(actor):
        if agent.in_portal != (agent.slug in slugs):
            agent.in_portal = not agent.in_portal
            agent.save(update_fields=["in_portal"])
            audit.record(actor, "agent.listed" if agent.in_portal else "agent.unlisted", agent)


def _apply(actor: Actor, agent: Agent, fields: Mapping[str, Any]) -> None:
    if fields.get("name"):
        agent.name = validation.name(fields["name"])
    if "manager" in fields:
        agent.manager = _manager(actor, fields["manager"]) if fields["manager"] else None
    if "reads_outside_content" in fields:
        agent.reads_outside_content = validation.choice(
            fields["reads_outside_content"], "reads_outside_content", ReadsOutside
        )
    if "applies_own_lessons" in fields:
        agent.applies_own_lessons = bool(fields["applies_own_lessons"])
    for name in fields.keys() & {"look_for", "never_keep"}:
        setattr(agent, name, validation.words(fields[name], name, validation.REASON_LENGTH))
    companies.set_model(agent, fields)
    loosening.guard_agent(actor, agent)


def _manager(actor: Actor, email: str) -> User:
    address = validation.email(email)
    able = company_lookups.memberships(actor).filter(
        role__in=roles.roles_that(Can.DECIDE_MANAGED_LESSONS)
    )
    membership = able.filter(user__email=address).first()
    if membership is None:
        raise Invalid(
            f"{address} isn't an admin, manager or member of this company.", field="manager"
        )
    return membership.user


def _audited(agent: Agent) -> dict[str, Any]:
    return {
        "manager": agent.manager_id,
        "reads_outside_content": agent.reads_outside_content,
        "applies_own_lessons": agent.applies_own_lessons,
        "base_url": loosening.without_secrets(agent.base_url),
    }
