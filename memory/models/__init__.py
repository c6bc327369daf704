from memory.models.action import Action, ActionStatus, Episode, Urgency
from memory.models.agent import Agent, ReadsOutside
from memory.models.among import Among
from memory.models.base import ActorType, Change, Origin, Status
from memory.models.company import Company, ModelSettings, Project
from memory.models.document import Document, Paragraph
from memory.models.link import Link, LinkKind
from memory.models.message import Message, MessageRole
from memory.models.note import Kind, LateMark, Note, UsefulReport
from memory.models.overlap import Judge, KeptWording, Overlap, OverlapStatus, Uncompared
from memory.models.passage import Embedding, Passage, TokenSigns
from memory.models.profile import Profile
from memory.models.receipt import OldReading, Reading, Receipt, WithheldReplies
from memory.models.session import OutsideReport, Session
from memory.models.source import Medium, Source
from memory.models.task import Priority, Task, TaskStatus
from memory.models.user import User
