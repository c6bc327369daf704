"""What an admin does to undo things: withdrawing, putting back and erasing."""

from governance.actions import erasing, withdrawing
from governance.models import Feedback
from memory.models import Note, Session
from tests.trust.world import World, action, pick, picks


class OverseerActions(World):
    def withdraw(self, name, root, must_go):
        admin = self.cast.admin
        seen = withdrawing.preview(actor=admin.actor, root=root).digest
        if batch := self.as_person(name, admin, withdrawing.withdraw, root=root, seen_digest=seen):
            self.ledger.withdrawn[batch.id] = must_go

    @action(which=picks)
    def withdraw_note(self, which):
        root = Note.objects.get(id=pick(self.notes(), which).id)
        self.withdraw("withdraw note", root, {str(root.id)})

    @action(who=picks)
    def withdraw_session(self, who):
        if run := pick((run for run in self.runs if run.api.session), who):
            self.withdraw("withdraw session", Session.objects.get(id=run.api.session), {*run.made})
            run.ended = True

    @action(3, which=picks)
    def put_back(self, which):
        if batch_id := pick(self.ledger.withdrawn, which):
            assert self.as_person(
                "put back", self.cast.admin, withdrawing.put_back, batch_id=batch_id
            )
            del self.ledger.withdrawn[batch_id]

    @action(which=picks)
    def erase_note(self, which):
        note, admin = pick(self.notes(), which), self.cast.admin
        related = erasing.preview(actor=admin.actor, root=note).related
        also = [other.item.id for other in related]
        erased = {str(note.id), *map(str, also)}
        # Other actions count on there being a note to pick.
        if self.before.notes.keys() <= erased:
            return
        self.as_person("erase", admin, erasing.erase_note, note_id=note.id, also=also)
        self.step.erased = erased
        assert not Note.history.filter(text__contains=note.text).exists()
        left = set(map(str, Feedback.objects.values_list("id", flat=True)))
        self.feedback = [given for given in self.feedback if given[0] in left]
