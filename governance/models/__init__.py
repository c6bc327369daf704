from governance.models.audit import AuditEvent, Channel
from governance.models.feedback import Drafting, Event, Feedback, Standing
from governance.models.job import Job, JobKind, JobState, ModelUsage
from governance.models.key import ApiKey, KeyScope, KeyUse, StoredReply
from governance.models.membership import Invitation, Membership, Role
from governance.models.notification import Delivery, Notification, Topic
from governance.models.proposal import Proposal, ProposalStatus, ProposalType, Warned

__all__ = [
    "ApiKey",
    "AuditEvent",
    "Channel",
    "Delivery",
    "Drafting",
    "Event",
    "Feedback",
    "Invitation",
    "Job",
    "JobKind",
    "JobState",
    "KeyScope",
    "KeyUse",
    "Membership",
    "ModelUsage",
    "Notification",
    "Proposal",
    "ProposalStatus",
    "ProposalType",
    "Role",
    "Standing",
    "StoredReply",
    "Topic",
    "Warned",
]
