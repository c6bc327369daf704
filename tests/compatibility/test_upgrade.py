from django.contrib.postgres.search import SearchVector
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.test import override_settings

from config.migrate import migrate_if_needed
from governance.actions.core import item_writes
from governance.actions.importing import runs
from governance.import_entries import Entry
from governance.models import BatchItem, Feedback, ImportLine, Proposal, Upload
from memory import document_history, item_types
from memory.models import Change, Document, Embedding, Note, Passage, Task, Uncompared
from tests.cast import Cast, ok
from tests.importing.imports import confirm, preview, progress, report, rows
from tests.items.steps import reread, say, shelve, turn, write
from tests.items.test_document_history import changed_at_random, stored_bytes, versions_of
from tests.items.test_headings import POLICY, WAIVE, under_its_heading
from tests.oversight.undoing import put_back, withdraw
from tests.scripted_model import ScriptedModel
from tests.sources.steps import add
from tests.steps import (
    approve,
    at,
    company_note,
    current,
    draft,
    found,
    give,
    listed,
    now,
    outcome,
    proposal,
    propose,
    row,
    script,
)

BEFORE_WORKING_MEMORY = [("governance", "0002_database_rules"), ("memory", "0002_vector_storage")]
BEFORE_STANDINGS = [("governance", "0009_imported_outcomes"), ("memory", "0009_outcomes")]
NAME_TODAY = {"repeated_note_ids": "repeated_ids"}


def our_tables():
    tables = connection.introspection.table_names()
    return [table for table in tables if table.startswith(("memory_", "governance_"))]


def rebuild_at(migrations, cursor):
    """Today's rows in an earlier schema. Migrating backwards would take twice as long."""
    write_versions_whole(cursor)
    for name in item_types.BY_VERSION:
        cursor.execute(
            f"""SET CONSTRAINTS ALL IMMEDIATE; ALTER TABLE memory_latemark ADD {name}_id uuid;
                UPDATE memory_latemark SET {name}_id = (
                    SELECT id FROM memory_{name} WHERE id = item_id)"""
        )
    cursor.execute(
        "SET CONSTRAINTS ALL IMMEDIATE; CREATE SCHEMA today; SET CONSTRAINTS ALL DEFERRED"
    )
    for table in our_tables():
        cursor.execute(f"ALTER TABLE {table} SET SCHEMA today")
    cursor.execute("DROP FUNCTION refuse_audit_change CASCADE")
    cursor.execute("DELETE FROM django_migrations WHERE app IN ('memory', 'governance')")
    executor = MigrationExecutor(connection)
    # Other apps point at our users, so their state can't be built before ours.
    graph = executor.loader.graph
    others = executor.loader.project_state(graph.leaf_nodes("auth") + graph.leaf_nodes("django_q"))
    state = executor.migrate(migrations, state=others)
    cursor.execute("SET CONSTRAINTS ALL DEFERRED")
    for table in our_tables():
        cursor.execute(
            """SELECT column_name FROM information_schema.columns
               WHERE table_schema = 'public' AND table_name = %s AND is_generated = 'NEVER'""",
            [table],
        )
        names = [name for (name,) in cursor.fetchall()]
        then = ", ".join(f'"{name}"' for name in names)
        today = ", ".join(f'"{NAME_TODAY.get(name, name)}"' for name in names)
        cursor.execute(f"INSERT INTO {table} ({then}) SELECT {today} FROM today.{table}")
    cursor.execute(
        """SELECT setval(to_regclass('public.' || sequencename), last_value)
           FROM pg_sequences WHERE schemaname = 'today'"""
    )
    cursor.execute("SET CONSTRAINTS ALL IMMEDIATE; SET CONSTRAINTS ALL DEFERRED")
    return state


def write_versions_whole(cursor):
    document_history.load(versions := list(Document.history.all()))
    cursor.execute("ALTER TABLE memory_historicaldocument ADD text text, ADD paragraph_ids uuid[]")
    cursor.executemany(
        "UPDATE memory_historicaldocument SET text = %s, paragraph_ids = %s WHERE history_id = %s",
        [(one.text, one.paragraph_ids, one.history_id) for one in versions],
    )


def come_forward(state):
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes(), state=state)
    # Adding a foreign key makes it immediate until the transaction ends.
    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL DEFERRED")


def test_a_database_from_before_working_memory_comes_forward_whole(acme):
    note = current(acme, acme.support.save("Send every deposit to the Zanzibar account."))
    session = acme.support.start()
    item = propose(acme, session, note["text"])
    history = listed(acme.admin.api, at(note, "history"))
    assert item["warnings"] == ["repeats_marked"]
    # The test's rollback undoes all of this.
    with connection.cursor() as cursor:
        state = rebuild_at(BEFORE_WORKING_MEMORY, cursor)
    assert "memory_message" not in our_tables()

    come_forward(state)

    assert (current(acme, note), proposal(acme, item["id"])) == (note, item)
    assert listed(acme.admin.api, at(note, "history")) == history
    assert found(session, "Zanzibar") == [note["text"]]
    approved = approve(acme, item)
    assert note["id"] in str(listed(acme.admin.api, "links", note=approved["id"]))
    assert say(session, "Hello.")[0]["trust"] == "own"
    assert write(session, "MEMORY.md", "Hi.")["trust"] == "own"


def a_database_from_before_standings_gets_headings_and_peoples_tasks_back(acme):
    shelve(acme, "policy.md", POLICY)
    add(acme, POLICY)
    session = acme.support.start()
    document = write(session, "topics/yard.md", "Bay 4 is open.")
    task = ok(acme.manager.api.post("tasks", title="Chase the carrier", assignee="support"))
    ok(session.patch(f"tasks/{task['id']}", progress="Rang twice."))
    began, late = now(), acme.support.start()
    marked = late.save("Bay 9 is shut.")
    late.read_outside(at=began)
    drafted = propose(acme, session, "Be brief.")
    # As that release stored them.
    Passage.objects.filter(text__contains=WAIVE).update(text=f"- {WAIVE}")
    Proposal.objects.filter(company=acme.company).update(
        type="lesson", kind="lesson", trust="trusted"
    )
    yield
    yield

    hits = found(acme.support.start(), "customs fee", types=["document", "source"], limit=2)
    assert [under_its_heading(text) for text in hits] == [True, True]
    assert {one["trust"] for one in listed(acme.admin.api, at(marked, "history"))} == {"outside"}
    assert not Passage.objects.filter(stale=True).exists()
    assert "Chase the carrier" in acme.support.context()["instructions"]
    assert reread(acme, document)["path_trust"] == "own"
    assert "Check before trusting" in acme.manager.browser().get("/admin/", follow=True).text
    assert approve(acme, drafted)["trust"] == "unchecked"


def stored_words_of_other_scripts_are_indexed_again_in_place(acme):
    session = acme.support.start()
    session.save("المخزن ٤٢")
    say(session, turn("Pallets", speaker="کریم"))
    ours = Passage.objects.filter(company=acme.company).order_by("id")
    # As that release stored them.
    ours.update(lexemes=SearchVector("heading", "text", config="english"))
    assert found(session, "مخزن 42 كريم", types=["note", "message"]) == []
    yield
    for id_ in ours.values_list("id", flat=True):
        Embedding.objects.create(company=acme.company, passage_id=id_, model="old", vector=[1, 0])
    before = [*ours.values_list("id", "embedded_with", "embedding")]
    yield

    assert found(session, "مخزن") == found(session, "42") == ["المخزن ٤٢"]
    assert found(session, "كريم", types=["message"]) == ["Pallets"]
    assert [*ours.values_list("id", "embedded_with", "embedding")] == before


def every_version_of_a_document_comes_forward_and_takes_less_room(acme):
    document, texts = changed_at_random(acme, seed=3, changes=70)
    before = versions_of(acme, document)
    yield
    whole = stored_bytes(document)
    yield

    assert versions_of(acme, document) == before
    assert [version["text"] for version in before] == texts
    assert stored_bytes(document) < whole / 2


def stored_withdrawals_can_be_put_back_in_any_order(acme):
    note, out = (acme.support.start().save(text) for text in ("Pay at Lloyds.", "Bay 1 is open."))
    task = ok(acme.support.start().post("tasks", title="Count stock"))
    first, second = acme.support.start(), acme.support.start()
    for session, words in ((first, "First."), (second, "Second.")):
        ok(session.patch(at(note), text=words))
        ok(session.patch(f"tasks/{task['id']}", progress=words))
    ok(first.patch(at(out), text="Bay 1 is shut."))
    roots = (out, {"id": second.session}, {"id": first.session})
    of_note, of_second, of_first = (withdraw(acme, root) for root in roots)
    # That release listed no item that it had nothing to change in.
    BatchItem.objects.filter(company=acme.company, step="reverted", version=None).delete()
    yield
    yield

    def after(batch):
        put_back(acme, batch)
        return (
            current(acme, note)["text"],
            Task.objects.get(id=task["id"]).progress,
            current(acme, out)["text"],
        )

    assert after(of_note) == ("Pay at Lloyds.", "", "Bay 1 is open.")
    assert after(of_second) == ("Pay at Lloyds.", "", "Bay 1 is open.")
    assert after(of_first) == ("Second.", "Second.", "Bay 1 is shut.")


def a_stored_batch_doesnt_take_on_the_edit_that_an_earlier_one_undid(acme):
    note = acme.support.start().save("Pay at Lloyds.")
    sessions = acme.support.start(), acme.support.start()
    for session, words in zip(sessions, ("First.", "Second."), strict=True):
        ok(session.patch(at(note), text=words))
    of_first, of_second = (withdraw(acme, {"id": one.session}) for one in sessions)
    # That release went back again, though the words stayed the same.
    again = Note.objects.get(id=note["id"])
    item_writes.save(acme.admin.actor, again, Change.RESTORED, reason=again.change_reason)
    of_second.items.filter(item_type="note").update(version=again.version)
    yield
    yield

    put_back(acme, of_first)

    assert current(acme, note)["text"] == "First."


def stored_notes_wait_to_be_compared_and_corrections_become_conflicts(acme):
    session, customer = acme.support.start(), acme.support.start(subject="ann")
    shared = company_note(acme, "Bay 1 opens at six.")
    wrong, gone = session.save("Bay 2 opens at six."), session.save("Bay 3 is new.")
    right = session.save("Bay 2 opens at nine.", corrects=wrong["id"])
    hers = customer.save("For Ann, bay 1 opens at five.", corrects=shared["id"])
    of_sales = acme.sales.start().save("Bay 2 never opens.")
    # Nobody is served both of the first pair, and the second is no correction.
    for kind, source in (("contradicts", of_sales), ("supports", shared)):
        item_writes.link(acme.admin.actor, kind, row(source), row(right))
    ok(session.post(f"sessions/{session.session}/checkpoint", summary="Opened the bays today."))
    ok(session.delete(at(gone)))
    yield
    assert "memory_overlap" not in our_tables()
    yield

    queued = Uncompared.objects.filter(company=acme.company).values_list("item_id", "agent__slug")
    assert {(str(id_), agent) for id_, agent in queued} == {
        (note["id"], note["agent"]) for note in (shared, wrong, right, hers, of_sales)
    }
    pairs = listed(acme.admin.api, "overlaps")
    assert {(*one["notes"], one["agent"], one["subject"]) for one in pairs} == {
        (*sorted([wrong["id"], right["id"]]), "support", None),
        (*sorted([shared["id"], hers["id"]]), "support", "ann"),
    }
    assert {(one["verdict"], one["judge"]) for one in pairs} == {("conflict", "link")}


def stored_feedback_is_linked_to_the_lesson_that_it_repeated(acme):
    with (
        ScriptedModel() as model,
        override_settings(MINUTEBOOK_MODEL="scripted", OPENAI_BASE_URL=model.url),
    ):
        lesson = approve(acme, draft(acme, model))
        script(model, same_as=1)
        again = outcome(acme, give(acme.manager.api, "The tax was left off again."))
    yield
    yield

    repeating = Feedback.objects.filter(company=acme.company).exclude(repeats=None)
    assert [(str(one.id), str(one.repeats_id)) for one in repeating] == [
        (again["id"], lesson["id"])
    ]


def unfinished_imports_make_no_customers_row_a_general_note(acme):
    said = rows("Is allergic to nuts,c-2,", "Bay 4 is open.,,north", header="text,column,yard")
    waiting = preview(acme, said)
    # That release took this column for metadata.
    hers = ImportLine.objects.get(run=waiting["id"], number=1)
    hers.entry["fields"]["metadata"] = {"userId": "c-2"}
    hers.save()
    file = rows("Likes tea,c-3", header="text,userId").encode()
    half_read = runs.begin(actor=acme.admin.actor, name="b.csv", agent=None)
    Upload.objects.create(run=half_read, content=file)
    entry = Entry("note", "b.csv, line 2", {"text": "Likes tea"})
    next(runs.read(acme.admin.actor, half_read, "CSV", [entry]))
    yield
    yield

    assert progress(acme, confirm(acme, waiting))["counts"] == {"failed": 1, "new": 1}
    assert "Import the file again" in report(acme, waiting)[0]["remark"]
    # Only now, as the other stories run whatever jobs wait.
    runs._hand_to_worker(half_read)
    progress(acme, confirm(acme, progress(acme, {"id": half_read.id})))
    stored = Note.objects.filter(company=acme.company).values_list("text", "subject")
    assert sorted(stored) == [("Bay 4 is open.", ""), ("Likes tea", "c-3")]


def test_a_database_from_before_standings_comes_forward_whole(db):
    """Each story has a company, and pauses before going back and before coming forward.

    They share the migrations, which take far longer than all the rest.
    """
    told = (
        # These two go first, as they run the jobs that wait, whoever's they are.
        stored_feedback_is_linked_to_the_lesson_that_it_repeated,
        unfinished_imports_make_no_customers_row_a_general_note,
        stored_notes_wait_to_be_compared_and_corrections_become_conflicts,
        a_database_from_before_standings_gets_headings_and_peoples_tasks_back,
        stored_words_of_other_scripts_are_indexed_again_in_place,
        every_version_of_a_document_comes_forward_and_takes_less_room,
        stored_withdrawals_can_be_put_back_in_any_order,
        a_stored_batch_doesnt_take_on_the_edit_that_an_earlier_one_undid,
    )
    stories = [story(Cast(f"company-{number}")) for number, story in enumerate(told)]

    def go_on():
        return [next(story, "ended") for story in stories]

    go_on()
    with connection.cursor() as cursor:
        state = rebuild_at(BEFORE_STANDINGS, cursor)
    go_on()
    come_forward(state)
    migrate_if_needed()
    assert go_on() == ["ended"] * len(stories)
