"""What an admin does to undo things: withdrawing, putting back and erasing."""

import re

from governance.actions.oversight import erasing, later_writes, putting_back, withdrawing
from governance.models import Feedback
from memory.models import Message, Session
from tests.oversight.scanning import tables_holding
from tests.trust.ledger import SUBJECTS
from tests.trust.world import World, action, afresh, one_of, pick, picks


class OverseerActions(World):
    def withdraw(self, name, root, must_go, also=()):
        admin, asked = self.cast.admin, {"root": root, "also": also}
        seen = withdrawing.preview(actor=admin.actor, **asked).digest
        if batch := self.as_person(name, admin, withdrawing.withdraw, **asked, seen_digest=seen):
            self.ledger.withdrawn[batch.id] = must_go
            self.undone(batch)

    @action(which=picks)
    def withdraw_note(self, which):
        root = afresh(one_of(self.notes(), which))
        self.withdraw("withdraw note", root, {str(root.id)})

    @action(3, who=picks)
    def withdraw_session(self, who):
        if run := pick((run for run in self.runs if run.api.session), who):
            root = Session.objects.get(id=run.api.session)
            self.withdraw("withdraw session", root, {run.api.session, *run.made})
            run.ended = True

    @action(3, which=picks, later=picks)
    def withdraw_note_with_a_later_write(self, which, later):
        admin, root = self.cast.admin, afresh(one_of(self.notes(), which))
        asked = {"actor": admin.actor, "root": root}
        offered, _ = later_writes.newest(admin.actor, withdrawing.preview(**asked), 20)
        write = one_of(reversed(offered), later)
        gone = {str(write.id)} if write.made and write.type in ("note", "task") else set()
        self.withdraw("withdraw note", root, {str(root.id), *gone}, also=[write.id])

    @action(3, which=picks)
    def put_back(self, which):
        if batch_id := pick(self.ledger.withdrawn, which):
            asked = {"batch_id": batch_id}
            batch = self.as_person("put back", self.cast.admin, putting_back.put_back, **asked)
            self.undone(batch)
            del self.ledger.withdrawn[batch_id]

    @action(5, what=["note", "document", "task", "session", "episode"], which=picks)
    def erase(self, what, which):
        if what == "session":
            run = one_of((run for run in self.runs if run.api.session), which)
            root = Session.objects.get(id=run.api.session)
        else:
            root = afresh(one_of(getattr(self, f"{what}s")(), which))
        plan = erasing.preview(actor=self.cast.admin.actor, root=root)
        self.carry_out(f"erase {what}", erasing.erase, plan, root=root)
        # A reflection's note quotes its episodes, which stay.
        if what == "session" or root.origin == "reflection":
            return
        if words := re.search(r"zq\d+a[ \w]*", root.text):
            assert tables_holding(words[0]) == set()

    @action()
    def erase_subject(self):
        subject = SUBJECTS[-1]
        theirs = [phrase for phrase in self.ledger.phrases if phrase.subject == subject]
        newest = one_of(theirs, 0)
        plan = erasing.preview_subject(actor=self.cast.admin.actor, subject=subject)
        self.carry_out("erase subject", erasing.erase_subject, plan, subject=subject)
        for phrase in {newest, self.dice.choice(theirs)}:
            assert tables_holding(str(phrase)) == set()

    def carry_out(self, name, verb, plan, **arguments):
        also = [other.item.id for other in plan.related]
        transcripts = set(Message.objects.values_list("content", flat=True))
        self.as_person(name, self.cast.admin, verb, also=also, **arguments)
        assert name in self.reached
        erased = {str(id_) for ids in (also, *plan.certain.values()) for id_ in ids}
        self.step.erased = erased
        # Erasing cuts the trail that a late report would follow.
        for text in transcripts - set(Message.objects.values_list("content", flat=True)):
            self.ledger.lose_track(text)
        for (item_id, _), version in self.before.versions.items():
            if item_id in erased:
                self.ledger.lose_track(str(version["words"]))
        for item_id in erased & self.before.paragraphs.keys():
            self.ledger.lose_track(self.before.paragraphs[item_id].text)
        self.runs = [run for run in self.runs if run.api.session not in erased]
        for run in self.runs:
            run.served.clear()
        left = set(map(str, Feedback.objects.values_list("id", flat=True)))
        self.feedback = [given for given in self.feedback if given[0] in left]
