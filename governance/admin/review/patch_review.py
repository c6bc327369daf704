"""A proposed change to a document, laid out as a diff of whole paragraphs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from governance.actions.review import patches
from governance.errors import Conflict, Invalid
from governance.models import Proposal
from governance.rules.revisions import Fresh
from memory.documents import paragraphs_of
from memory.models import Document, Paragraph
from memory.text.diff import matched


@dataclass(frozen=True)
class DiffRow:
    """A stretch of paragraphs that stays, or one that gives way to another."""

    kept: list[Paragraph] = field(default_factory=list)
    removed: list[Paragraph] = field(default_factory=list)
    added: list[Paragraph | Fresh] = field(default_factory=list)
    is_last: bool = False

    @property
    def folded(self) -> list[Paragraph]:
        """The last that stays is left in view, to show where the next change stands."""
        return self.kept if self.is_last else self.kept[:-1]

    @property
    def is_one_edit(self) -> bool:
        return len(self.removed) == len(self.added) == 1


@dataclass(frozen=True)
class PatchReview:
    document: Document | None
    # What others have done to the document since the patch was proposed, if it has changed.
    since: list[DiffRow] | None = None
    steps: list[DiffRow] = field(default_factory=list)
    needs_check: bool = False
    # Why it can't be approved in these words, and whether other words would be no help.
    misfit: str = ""
    hopeless: bool = False


def of(proposal: Proposal, text: str) -> PatchReview:
    document = patches.target_of(proposal)
    if document and not document.served:
        return PatchReview(
            document, misfit=f"The document is now {document.status}.", hopeless=True
        )
    now, since = paragraphs_of(document) if document else [], None
    if document and document.version != proposal.target_version:
        base = document.history.filter(version=proposal.target_version or 0).first()
        since = _steps(paragraphs_of(base) if base else [], now)
    try:
        revision = patches.revision_of(proposal, document, text)
    except Conflict as conflict:
        how = "no longer in it" if conflict.code == "no_match" else "now in it more than once"
        misfit = f"This no longer fits the document: the words that it replaces are {how}."
        return PatchReview(document, since, misfit=misfit, hopeless=True)
    except Invalid as invalid:
        return PatchReview(document, since, misfit=invalid.message)
    if not revision.fresh and not revision.removed:
        misfit = "The document already says this."
        return PatchReview(document, since, misfit=misfit, hopeless=text == proposal.text)
    steps = _steps(now, revision.paragraphs)
    return PatchReview(document, since, steps, patches.needs_check(document, revision))


def _steps(old: Sequence[Paragraph], new: Sequence[Paragraph | Fresh]) -> list[DiffRow]:
    runs = list(matched([row.text for row in old], [row.text for row in new]))
    return [
        DiffRow(kept=[old[at] for at in before], is_last=number == len(runs))
        if same
        else DiffRow(removed=[old[at] for at in before], added=[new[at] for at in after])
        for number, (same, before, after) in enumerate(runs, start=1)
    ]
