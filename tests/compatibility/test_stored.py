"""What any release stored, exported or backed up opens whole."""

import json

import pytest

from config import backups
from ingestion.readers import front_matter
from ingestion.transfer.sections import NEWEST_FORMAT
from memory.models import Document, Link, Note
from tests.cast import Cast
from tests.compatibility import company, stored
from tests.importing.exports import archive_of
from tests.importing.imports import bring
from tests.running import temporary_home
from tests.steps import found

each_release = pytest.mark.parametrize("release", stored.RELEASES, ids=lambda path: path.name)
GONE = ("withdrawn", "deleted")
WORDS = {
    "notes": ("agent", "project", "subject", "kind", "key", "text", "tags", "metadata"),
    "documents": ("agent", "path", "text"),
    "tasks": ("agent", "title", "description", "progress", "status"),
    "profiles": ("project", "one_liner", "hard_rules"),
}
ONLY_IN_AN_ARCHIVE = {
    "sources": ("title", "url", "text"),
    "actions": ("title", "status", "metrics_before"),
    "episodes": ("outcome", "metrics_before", "metrics_after"),
}


def words(archive, kind, fields, without=GONE):
    active = [one for one in archive[kind] if one.get("status") not in without]
    assert active, kind
    return sorted(json.dumps([one[name] for name in fields], sort_keys=True) for one in active)


def imported(path):
    cast = Cast("globex")
    bring(cast, path)
    return archive_of(cast)


def require_no_more_trust(was, now):
    marked = {note["text"] for note in was["notes"] if note["trust"] == "outside"}
    assert "The supplier has a new account." in marked
    for note in now["notes"]:
        assert note["trust"] == ("outside" if note["text"] in marked else "unchecked")


def run(home, function, release):
    script = f"from tests.compatibility import stored; stored.{function}({str(release)!r})"
    home.manage("shell", "-v0", "-c", script)


def test_every_version_of_each_format_is_stored():
    def up_to(newest):
        return set(range(1, newest + 1))

    exports = up_to(NEWEST_FORMAT)
    notes = (path.read_text("utf-8") for path in stored.FOLDER.glob("*/markdown/notes/**/*.md"))

    assert {int(front_matter.split(note)[0]["minutebook"]) for note in notes} == exports
    assert {stored.archive_in(one)["minutebook"] for one in stored.RELEASES} == exports
    assert {stored.manifest_in(one)["minutebook_backup"] for one in stored.RELEASES} == up_to(
        backups.FORMAT_VERSION
    )


def test_the_next_release_would_be_stored_with_a_row_in_every_table(db):
    company.furnish()

    stored.require_a_row_in_every_table()


@each_release
def test_no_released_migration_has_been_edited(release):
    released = (release / "migrations.sha256").read_text().splitlines()

    assert released
    assert set(released) - set(stored.checksums()) == set(), "Add a new migration instead."


@each_release
def test_a_markdown_export_imports_whole(db, release):
    was, now = stored.archive_in(release), imported(release / "markdown")

    # A note that was dropped as a repeat never held, so Markdown doesn't have it.
    for kind, fields in WORDS.items():
        assert words(now, kind, fields) == words(was, kind, fields, (*GONE, "superseded"))
    require_no_more_trust(was, now)


@each_release
def test_an_archive_imports_whole(db, release):
    was, now = stored.archive_in(release), imported(release / "archive.json")

    for kind, fields in (WORDS | ONLY_IN_AN_ARCHIVE).items():
        assert words(now, kind, fields) == words(was, kind, fields)
    require_no_more_trust(was, now)
    rate = Note.objects.get(key="vat")
    assert [one.text for one in rate.history.order_by("version")] == ["VAT is 19%.", stored.RATE]
    supporting = Link.objects.get(kind="supports", to_id=rate.id).from_id
    assert Note.objects.get(id=supporting).text == "Invoices show the tax apart."
    said = [[one["content"] for one in session["messages"]] for session in now["sessions"]]
    assert ["Please always label the crates before noon.", "I will."] in said


@pytest.mark.parametrize("name", ["markdown", "archive.json"])
@pytest.mark.parametrize("release", stored.RELEASES[1:], ids=lambda path: path.name)
def test_what_version_2_of_an_export_adds_imports_whole(db, release, name):
    bring(cast := Cast("globex"), release / name)

    then = found(cast.support, "shop plan", as_of="2025-03-01T00:00:00Z")
    assert "The shop is on the Basic plan." in then
    assert "The shop is on the Pro plan." in found(cast.support, "shop plan")
    if name == "archive.json":
        assert Document.objects.get(path="topics/yard.md").history.count() == 22


@each_release
def test_a_database_migrates_whole(release):
    with temporary_home({"MINUTEBOOK_ENCRYPTION_KEY": stored.ENCRYPTION_KEY}) as home:
        run(home, "load_database", release)
        home.manage("migrate")
        run(home, "require_whole", release)


@each_release
def test_a_backup_restores_whole_onto_an_install_with_its_own_key(release):
    with temporary_home() as home:
        home.manage("restore", str(release / "backup.zip"))
        run(home, "require_whole", release)
