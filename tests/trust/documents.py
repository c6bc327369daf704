"""Documents, the library and the profile."""

from governance.actions.items import documents, profiles
from governance.rules.revisions import Patch
from memory.scope import Scope
from tests.trust.ledger import AGENTS
from tests.trust.world import World, action, afresh, maybe, one_of, picks, ticks

# Contexts hold the first two, and extraction writes to the last.
paths = ["MEMORY.md", "MEMORY.md", "2026-03-01.md", "topics/cargo.md"]
LIBRARY = "AGENTS.md"


class DocumentActions(World):
    def replacing(self, document, number, phrase, text):
        """New words in the place of one of a paragraph's phrases."""
        held = self.ledger.within(one_of(self.paragraphs(document), number).text)
        phrase.sources += held
        return {"old": str(one_of(held, -1)), "new": text}

    def write_as(self, run, name, phrase, response):
        if document := self.answer(name, response):
            phrase.readers.add(run.agent)
            self.served(run, [document])

    @action(4, who=picks, copy=maybe, path=paths)
    def append(self, who, copy, path):
        run = self.as_agent(who)
        phrase, text = self.compose(run, copy)
        self.write_as(run, "append", phrase, run.api.post("documents", path=path, append=text))

    @action(4, who=picks, which=picks, paragraph=picks, copy=maybe)
    def replace(self, who, which, paragraph, copy):
        run = self.as_agent(who)
        document = one_of(self.documents(run), which)
        phrase, text = self.compose(run, copy)
        patch = self.replacing(document, paragraph, phrase, text)
        self.write_as(run, "replace", phrase, run.api.patch(f"documents/{document.id}", **patch))

    @action(2, who=picks, which=picks)
    def write_over(self, who, which):
        run = self.as_agent(who)
        document = one_of(self.documents(run), which)
        phrase, text = self.compose(run, None)
        self.replaces(phrase, document)
        self.write_as(
            run, "write over", phrase, run.api.patch(f"documents/{document.id}", text=text)
        )

    @action(2, who=picks, which=picks)
    def delete_document(self, who, which):
        run = self.as_agent(who)
        document = one_of(self.documents(run), which)
        self.answer("delete document", run.api.delete(f"documents/{document.id}"))

    @action(3, who=picks, which=maybe, paragraph=picks, copy=maybe)
    def propose_patch(self, who, which, paragraph, copy):
        run = self.as_agent(who)
        phrase, text = self.compose(run, copy)
        phrase.born_marked = True
        patch = {"path": LIBRARY, "append": text}
        if which is not None:
            document = one_of(self.documents(run), which)
            patch = {
                "document": str(document.id),
                **self.replacing(document, paragraph, phrase, text),
            }
        self.answer("propose", run.api.post("proposals", **patch))

    @action(2, agent=[None, *AGENTS], path=paths, tick=ticks)
    def add_to_document(self, agent, path, tick):
        scope = Scope(self.cast.company.id, agent and self.cast.agents[agent].id)
        patch = Patch(str(self.ledger.plant()), appends=True)
        where = {"scope": scope, "path": path if agent else LIBRARY, "patch": patch}
        if written := self.as_person(
            "write document", self.cast.admin, documents.write, tick, **where
        ):
            self.vouch_for_paragraphs(written.document)

    @action(3, which=picks, paragraph=maybe, tick=ticks)
    def edit_or_check_document(self, which, paragraph, tick):
        was = one_of(self.documents(), which)
        if paragraph is None and (tick is None or was.trust == "trusted"):
            return
        name, patch = "check document", Patch(was.text)
        if paragraph is not None:
            phrase = self.ledger.plant(subject=was.subject)
            name, patch = (
                "edit document",
                Patch.given(self.replacing(was, paragraph, phrase, str(phrase))),
            )
        edit = {"document": afresh(was), "patch": patch}
        if document := self.as_person(name, self.cast.admin, documents.edit, tick, **edit):
            self.vouch_for_paragraphs(document)

    @action(2, which=picks, version=picks, tick=ticks)
    def restore_document(self, which, version, tick):
        was = one_of((one for one in self.documents() if one.version > 1), which)
        chosen = {"document": afresh(was), "version": 1 + version % was.version}
        admin = self.cast.admin
        if document := self.as_person("restore document", admin, documents.restore, tick, **chosen):
            self.vouch_for_paragraphs(document)

    @action(name=["hard_rules", "brand_voice"])
    def edit_profile(self, name):
        words = str(self.ledger.plant(readers=set(AGENTS)))
        fields = {name: [words] if name == "hard_rules" else words}
        profile = self.as_person(
            "profile", self.cast.manager, profiles.save, project=None, fields=fields
        )
        assert profile.trust == "trusted"

    @action(who=picks)
    def try_to_edit_profile(self, who):
        run = self.as_agent(who)
        _, text = self.compose(run, None)
        assert run.api.patch("company/profile", hard_rules=[text]).status_code == 403
