"""The role table, and what each scope of a key lets through."""

from enum import Enum

from governance.models import KeyScope, Role


class Can(Enum):
    """A right. Each value completes the sentence "You may not ..."."""

    GIVE_FEEDBACK = "give feedback"
    READ = "read memory"
    PROPOSE = "make proposals"
    SAVE_OWN_MEMORY = "open sessions or write as an agent"
    SEND_SOURCES = "add sources or send signals"
    SEND_OUTCOMES = "record outcomes"
    ADD_TASKS = "add or change tasks"
    READ_MANAGED_FEEDBACK = "read feedback"
    DECIDE_MANAGED_LESSONS = "decide lessons or actions"
    READ_ALL_FEEDBACK = "read all feedback and proposals"
    DECIDE_ANY_LESSON = "reword lessons, or decide those of agents that you don't manage"
    EDIT_COMPANY_MEMORY = "change company memory or decide its proposals"
    MANAGE_AGENTS = "manage agents and projects"
    OVERSEE = "read receipts and the audit log"
    EDIT_AGENT_MEMORY = "change an agent's notes or documents"
    MANAGE_COMPANY = "manage the company and its people"
    IMPORT = "import memory"
    EXPORT = "export memory"
    WITHDRAW = "withdraw anything, or put it back"
    ERASE = "erase anything, or export a subject"


_MEMBER = frozenset(
    {
        Can.GIVE_FEEDBACK,
        Can.READ,
        Can.PROPOSE,
        Can.SEND_OUTCOMES,
        Can.ADD_TASKS,
        Can.READ_MANAGED_FEEDBACK,
        Can.DECIDE_MANAGED_LESSONS,
    }
)
_MANAGER = _MEMBER | {
    Can.SEND_SOURCES,
    Can.READ_ALL_FEEDBACK,
    Can.DECIDE_ANY_LESSON,
    Can.EDIT_COMPANY_MEMORY,
    Can.MANAGE_AGENTS,
}

OF_ROLE: dict[str, frozenset[Can]] = {
    Role.ADMIN: _MANAGER
    | {
        Can.OVERSEE,
        Can.EDIT_AGENT_MEMORY,
        Can.MANAGE_COMPANY,
        Can.IMPORT,
        Can.EXPORT,
        Can.WITHDRAW,
        Can.ERASE,
    },
    Role.MANAGER: _MANAGER,
    Role.MEMBER: _MEMBER,
    Role.AUDITOR: frozenset({Can.READ, Can.OVERSEE}),
    Role.PORTAL: frozenset({Can.GIVE_FEEDBACK}),
}
OF_APP = frozenset({Can.GIVE_FEEDBACK, Can.SEND_SOURCES, Can.SEND_OUTCOMES})
OF_AGENT = OF_APP | {Can.READ, Can.PROPOSE, Can.SAVE_OWN_MEMORY}

OF_SCOPE: dict[str, frozenset[Can]] = {
    KeyScope.READ: frozenset(
        {Can.READ, Can.READ_MANAGED_FEEDBACK, Can.READ_ALL_FEEDBACK, Can.OVERSEE}
    ),
    KeyScope.WRITE: OF_APP | {Can.PROPOSE, Can.SAVE_OWN_MEMORY},
    KeyScope.DECIDE: frozenset(
        {
            Can.ADD_TASKS,
            Can.DECIDE_MANAGED_LESSONS,
            Can.DECIDE_ANY_LESSON,
            Can.EDIT_COMPANY_MEMORY,
            Can.EDIT_AGENT_MEMORY,
            Can.MANAGE_AGENTS,
            Can.IMPORT,
            Can.EXPORT,
        }
    ),
    KeyScope.ERASE: frozenset({Can.ERASE}),
}


def roles_that(can: Can) -> list[str]:
    return [role for role, rights in OF_ROLE.items() if can in rights]
