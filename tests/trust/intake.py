"""Sources with the facts drawn from them, and imports."""

from uuid import uuid4

from governance.actions.importing import checking, held, runs, topics
from governance.import_entries import Entry
from governance.models import Import
from memory.models import Source
from tests.trust.ledger import AGENTS, SUBJECTS
from tests.trust.overseers import OverseerActions
from tests.trust.worker import Worker
from tests.trust.world import action, all_words, one_of, owner, picks, ticks


class IntakeActions(OverseerActions, Worker):
    @action(2, by=["agent", "manager", "app"], who=picks)
    def add_source(self, by, who):
        run, sender = self.as_agent(who), getattr(self.cast, by, None)
        readers, subject = ({run.agent}, run.subject) if by == "agent" else (set(AGENTS), "")
        phrase = self.ledger.plant(born_marked=True, readers=readers, subject=subject)
        api = run.api if by == "agent" else getattr(sender, "api", sender)
        if added := self.answer("source", api.post("sources", text=str(phrase), title="Leaflet")):
            self.ledger.outside_messages.add(added["id"])
            self.work()

    @action(which=picks)
    def withdraw_source(self, which):
        root = one_of(Source.objects.filter(status="active").order_by("created_at"), which)
        facts = {str(note.id) for note in self.notes() if note.origin_id == root.id}
        self.withdraw("withdraw source", root, facts)

    @action(2, agent=AGENTS, subject=["", *SUBJECTS], key=["", "bay"], topic=["", "Bays"])
    def import_file(self, agent, subject, key, topic):
        note, title, outcome = (
            str(self.ledger.plant(born_marked=True, readers={agent}, subject=subject))
            for _ in range(3)
        )
        place, id_ = {"place": "file", "agent": agent, "subject": subject}, str(uuid4())
        happened = {"action_id": id_, "summary": title, "outcome": outcome}
        about = {"subject": topic, "subject_if_topic": subject} if topic else {}
        entries = [
            Entry("note", fields={"text": note, "kind": "constraint", "key": key}, **place | about),
            Entry("action", fields={"title": title, "status": "applied"}, id=id_, **place),
            Entry("episode", fields=happened, **place),
        ]

        assert "failed" not in self.bring(entries).counts

    def bring(self, entries):
        def carry_out(actor):
            run = runs.begin(actor=actor, name="file", agent=None)
            list(runs.read(actor, run, "archive", entries))
            if topics.lines_of(run):
                runs.take_subjects_as_tags(actor=actor, import_id=run.id)
                while runs.tag_next_batch(actor, run):
                    self.reached.add("subjects as tags")
            run = runs.confirm(actor=actor, import_id=run.id, by_worker=False)
            runs.carry_out_batch(actor, run)
            return run

        run = self.as_person("import", self.cast.admin, carry_out)
        self.step.in_bulk = True
        return run

    @action(which=picks, tick=[tick for tick in ticks if tick] + ["confirmed"])
    def check_import(self, which, tick):
        run = one_of(Import.objects.order_by("created_at"), which)
        items = checking.items_of(list(checking.waiting(self.cast.admin.actor, run)))

        holding = held.foresee(self.cast.admin.actor, run, [item.id for item in items])
        # The page has no tick for a change that no longer applies.
        shown = [holding[one.id].after if one.id in holding else one for one in items]
        items = [
            one for one, after in zip(items, shown, strict=True) if after or holding[one.id].leaves
        ]

        def check(actor, checked):
            seen = {item.id: item.version for item in items}
            return checking.check(actor=actor, import_id=run.id, seen=seen)

        if self.as_person("check import", self.cast.admin, check, tick):
            self.reached.update(["held change"] * bool(holding))
            for item in filter(None, shown):
                self.ledger.tick(all_words(item))

    @action(agent=AGENTS, keeps=[False, True])
    def import_editions(self, agent, keeps):
        """A checked file comes again, with one note rewritten and another gone."""
        for names in (["a.md", "b.md"], ["a.md"]):
            phrases = {name: self.ledger.plant(born_marked=True, readers={agent}) for name in names}
            run = self.bring(
                [Entry("note", name, {"text": str(one)}, agent) for name, one in phrases.items()]
            )
            self.the_promises_hold()
            if keeps and len(names) == 1:
                self.as_person(
                    "keep from import",
                    self.cast.admin,
                    lambda actor, run=run: checking.keep(
                        actor=actor, import_id=run.id, item_ids=None
                    ),
                )
                self.the_promises_hold()
            self.check_import(0, "confirmed")
            self.the_promises_hold()

    @action(2, who=picks, which=picks, checks=[False, True], reported=[False, False, True])
    def overwrite_and_undo(self, who, which, checks, reported):
        """An import takes the place of a note's words, and is withdrawn."""
        note = one_of((n for n in self.notes() if n.served and n.kind != "episodic"), which)
        readers = {owner(note)} if note.agent else set(AGENTS)
        phrase = self.ledger.plant(born_marked=True, readers=readers, subject=note.subject)
        place = {"place": "file", "agent": owner(note) or "", "subject": note.subject}
        # It fails if the note was imported before, and has been changed here since.
        self.bring([Entry("note", fields={"text": str(phrase)}, id=str(note.id), **place)])
        self.the_promises_hold()
        if checks:
            self.check_import(0, "confirmed")
            self.the_promises_hold()
        if reported:
            self.report_late(who, 11)
            self.the_promises_hold()
        self.withdraw_import(0)

    @action(2, which=picks)
    def withdraw_import(self, which):
        root = one_of(Import.objects.filter(withdrawn=False).order_by("created_at"), which)
        # Erasing an item leaves its line with no id.
        brought = root.lines.filter(outcome="new", item_id__isnull=False)
        made = brought.values_list("item_id", flat=True)
        self.withdraw("withdraw import", root, set(map(str, made)))
