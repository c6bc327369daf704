from memory.models.agent import Agent, ReadsOutside
from memory.models.base import ActorType, ItemType
from memory.models.company import Company, ModelSettings, Project
from memory.models.link import Link, LinkKind
from memory.models.note import Change, Kind, LateMark, Note, Origin, Status, UsefulReport
from memory.models.passage import Embedding, Passage
from memory.models.receipt import Reading, Receipt
from memory.models.session import OutsideReport, Session
from memory.models.user import User

__all__ = [
    "ActorType",
    "Agent",
    "Change",
    "Company",
    "Embedding",
    "ItemType",
    "Kind",
    "LateMark",
    "Link",
    "LinkKind",
    "ModelSettings",
    "Note",
    "Origin",
    "OutsideReport",
    "Passage",
    "Project",
    "Reading",
    "ReadsOutside",
    "Receipt",
    "Session",
    "Status",
    "UsefulReport",
    "User",
]
