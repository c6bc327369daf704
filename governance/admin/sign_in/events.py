"""allauth changes accounts in its own views, so its signals are how the audit log hears of that."""

from collections.abc import Callable
from typing import Any

from allauth.account import signals as account
from allauth.mfa import signals as mfa

from governance.actions.company import people
from memory.models import User

_ACTIONS = (
    (account.user_logged_in, "person.signed_in"),
    (account.password_changed, "person.password_changed"),
    (account.password_reset, "person.password_reset"),
    (mfa.authenticator_added, "person.second_factor_added"),
    (mfa.authenticator_removed, "person.second_factor_removed"),
    (mfa.authenticator_reset, "person.recovery_codes_replaced"),
)


def listen() -> None:
    for signal, action in _ACTIONS:
        signal.connect(_recorder(action), weak=False, dispatch_uid=action)


def _recorder(action: str) -> Callable[..., None]:
    def record(user: User, **_: Any) -> None:
        people.record_account_event(user=user, action=action)

    return record
