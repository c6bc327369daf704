from governance.models.audit import AuditEvent, Channel
from governance.models.batch import Batch, BatchItem, Step
from governance.models.feedback import Drafting, Event, Feedback, Standing
from governance.models.job import Job, JobKind, JobState, ModelUsage
from governance.models.key import ApiKey, KeyScope, KeyUse, StoredReply
from governance.models.membership import Invitation, Membership, Role
from governance.models.notification import (
    Delivery,
    Destination,
    DestinationKind,
    Notification,
    Topic,
)
from governance.models.proposal import Proposal, ProposalStatus, ProposalType, Warned
from governance.models.session_pass import Fate, Finding, PassKind, PassState, SessionPass
from governance.models.sign_on import SignOn

__all__ = [
    "ApiKey",
    "AuditEvent",
    "Batch",
    "BatchItem",
    "Channel",
    "Delivery",
    "Destination",
    "DestinationKind",
    "Drafting",
    "Event",
    "Fate",
    "Feedback",
    "Finding",
    "Invitation",
    "Job",
    "JobKind",
    "JobState",
    "KeyScope",
    "KeyUse",
    "Membership",
    "ModelUsage",
    "Notification",
    "PassKind",
    "PassState",
    "Proposal",
    "ProposalStatus",
    "ProposalType",
    "Role",
    "SessionPass",
    "SignOn",
    "Standing",
    "Step",
    "StoredReply",
    "Topic",
    "Warned",
]
