"""What people say about the company and its projects."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import item_writes
from governance.errors import Invalid
from governance.lib import validation
from governance.rules import vetting
from memory.models import Change, Profile, Project
from memory.models.profile import COMPANY_FIELDS, PROJECT_FIELDS, RULE_FIELDS
from memory.trust import Trust

MOST_RULES = 50
RULE_LENGTH = 500


@transaction.atomic
def save(
    *,
    actor: Actor,
    project: Project | None,
    fields: Mapping[str, Any],
    seen_version: int | None = None,
    reason: str = "",
    checked: bool = False,
) -> Profile:
    """Change the fields given. A profile that nobody has written yet is at version 0."""
    actor.require(Can.EDIT_COMPANY_MEMORY)
    wanted = cleaned(fields, of_project=project is not None)
    item_writes.begin(actor, None)
    profile = of(actor, project)
    item_writes.require_seen(profile, seen_version)
    changes = {name: value for name, value in wanted.items() if getattr(profile, name) != value}
    if not changes and not (checked and profile.trust != Trust.TRUSTED):
        return profile
    verdict = vetting.ceiling(actor).no_higher_than(profile.trust, profile.trust_reason)
    vars(profile).update(changes | verdict.as_fields(actor, checked=checked))
    how = Change.EDITED if changes else Change.CHECKED
    if not profile.version:
        how, profile.version = Change.CREATED, 1
        vars(profile).update(actor.as_author)
    item_writes.save(actor, profile, how, reason=reason, checked=checked)
    return profile


def of(actor: Actor, project: Project | None) -> Profile:
    """The stored profile, or an empty one."""
    owner = {"company": actor.company, "project": project}
    stored = Profile.objects.filter(**owner).select_related("project").first()
    return stored or Profile(**owner, version=0, trust=Trust.TRUSTED)


def cleaned(fields: Mapping[str, Any], *, of_project: bool) -> dict[str, Any]:
    return {name: _cleaned(name, value, of_project) for name, value in fields.items()}


def _cleaned(name: str, value: Any, of_project: bool) -> Any:
    if name not in (PROJECT_FIELDS if of_project else COMPANY_FIELDS):
        raise Invalid(f"“{name}” can't be set on this profile.", field=name)
    if name not in RULE_FIELDS:
        return validation.words(value, name, validation.NOTE_LENGTH)
    rules = dict.fromkeys(validation.words(rule, name, RULE_LENGTH) for rule in value or ())
    if len(rules) > MOST_RULES:
        raise Invalid(f"The limit is {MOST_RULES} in each list.", field=name, code="too_many")
    return [rule for rule in rules if rule]
