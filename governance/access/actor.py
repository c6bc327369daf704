"""Whoever is acting: a person, an agent, an app or the system."""

from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from governance.access import roles
from governance.access.roles import Can
from governance.errors import Forbidden, NeedsConfirmation
from governance.models import ApiKey, Channel, Import, KeyScope, Membership, Takedown
from memory.models import ActorType, Agent, Company, Session


@dataclass(frozen=True)
class Actor:
    company: Company
    type: ActorType
    id: UUID | None
    name: str
    channel: Channel
    rights: frozenset[Can]
    membership: Membership | None = None
    agent: Agent | None = None
    session: Session | None = None
    key: ApiKey | None = None
    confirmed: bool = False
    # An agent that is passing on its own user's words, on which its session's trust has no bearing.
    relays_user: bool = False

    @classmethod
    def in_browser(cls, membership: Membership, *, confirmed: bool) -> "Actor":
        return cls(
            membership.company,
            ActorType.PERSON,
            membership.user_id,
            str(membership.user),
            Channel.PAGE,
            roles.OF_ROLE[membership.role],
            membership=membership,
            confirmed=confirmed,
        )

    @classmethod
    def with_key(cls, key: ApiKey, membership: Membership | None = None) -> "Actor":
        if key.agent:
            holder, rights = ActorType.AGENT, roles.OF_AGENT
        elif key.user_id:
            holder = ActorType.PERSON
            rights = roles.OF_ROLE[membership.role] if membership else frozenset()
        else:
            holder, rights = ActorType.APP, roles.OF_APP
        in_scope = frozenset().union(*(roles.OF_SCOPE[scope] for scope in key.scopes))
        return cls(
            key.company,
            holder,
            key.agent_id or key.user_id or key.id,
            key.holder,
            Channel.API,
            rights & in_scope,
            membership=membership,
            agent=key.agent,
            key=key,
        )

    @classmethod
    def system(cls, company: Company, channel: Channel = Channel.JOB) -> "Actor":
        """Jobs, and commands run by whoever operates the install."""
        rights = frozenset(Can) - {Can.SAVE_OWN_MEMORY}
        return cls(company, ActorType.SYSTEM, None, "Minutebook", channel, rights)

    @classmethod
    def for_author_of(cls, work: Import | Takedown) -> "Actor":
        """A worker, which writes in the name of whoever asked for the work."""
        system, kind = cls.system(work.company), ActorType(work.author_type)
        return replace(system, type=kind, id=work.author_id, name=work.author_name)

    @classmethod
    def after(cls, session: Session) -> "Actor":
        """A pass over a transcript, which writes as the agent did and at the session's trust."""
        agent = session.agent
        return cls(
            session.company,
            ActorType.AGENT,
            agent.id,
            agent.name,
            Channel.JOB,
            roles.OF_AGENT,
            agent=agent,
            session=session,
        )

    @property
    def session_id(self) -> UUID | None:
        return self.session.id if self.session else None

    @property
    def answers_as_person(self) -> bool:
        """People lend keys to agents, so a key speaks for its owner only with `decide`."""
        lent = self.key is not None and KeyScope.DECIDE not in self.key.scopes
        return self.type == ActorType.PERSON and not lent

    @property
    def as_author(self) -> dict[str, Any]:
        return {"author_type": self.type, "author_id": self.id, "author_name": self.name}

    def can(self, right: Can) -> bool:
        return right in self.rights

    def require(self, *any_of: Can) -> None:
        if self.rights.isdisjoint(any_of):
            who = "This key" if self.key else "Your role"
            raise Forbidden(f"{who} may not {any_of[0].value}.")

    def require_confirmed(self) -> None:
        """On pages, some steps need a recent proof of who is at the keyboard."""
        if self.channel == Channel.PAGE and not self.confirmed:
            raise NeedsConfirmation

    def require_in_person(self, to: str, field: str) -> None:
        """Allow only a confirmed person or the operator. Keys get lent to agents, and leak."""
        if self.channel not in (Channel.PAGE, Channel.COMMAND):
            raise Forbidden(
                f"A key may not {to}. Do it in the browser, or ask the operator to.",
                field=field,
                code="needs_person",
            )
        self.require_confirmed()

    def require_able_to_check(self) -> None:
        if self.channel != Channel.PAGE:
            raise Forbidden("Only a person in the browser can tick “I checked this”.")
        self.require_confirmed()

    def manages(self, agent: Agent | None) -> bool:
        return self.type == ActorType.PERSON and agent is not None and agent.manager_id == self.id
