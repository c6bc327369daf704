import errno
import json

import pytest
from django.core.management import CommandError

from governance.models import AuditEvent
from ingestion.transfer import archive_writing, markdown_writing
from tests.importing.exports import entries, export

ARCHIVE = "--format=archive"


@pytest.mark.parametrize(
    ("name", "options"), [("out", ()), ("o.ZIP", ()), ("o.json", (ARCHIVE,)), ("o.zip", (ARCHIVE,))]
)
def test_each_form_is_written_whole_and_audited(acme, tmp_path, name, options):
    acme.support.save("Ring first.")
    events = AuditEvent.objects.count()

    said = export(acme, tmp_path / name, *options)

    assert f"to {tmp_path / name}" in said
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert [one.fields["text"] for one in entries(tmp_path / name, "note")] == ["Ring first."]
    assert AuditEvent.objects.count() == events + 1


def test_an_empty_folder_is_filled_and_a_full_one_refused(acme, tmp_path):
    export(acme, tmp_path)

    assert sorted(path.name for path in tmp_path.iterdir()) == ["README.md", "minutebook.json"]
    with pytest.raises(CommandError, match="isn't empty"):
        export(acme, tmp_path)


def test_an_earlier_archive_is_replaced_and_no_other_file(acme, tmp_path):
    export(acme, file := tmp_path / "out.json", ARCHIVE)
    acme.support.save("Ring first.")
    export(acme, file, ARCHIVE)
    assert len(json.loads(file.read_text())["notes"]) == 1

    file.write_text('{"notes": ["mine"]}')
    with pytest.raises(CommandError, match="is there already"):
        export(acme, file, ARCHIVE)
    assert "mine" in file.read_text()


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("out", ["--agent=nobody"], "no agent “nobody”. This company has: sales, support"),
        ("missing/out", [], "There is no folder"),
        ("out.json", [], "add --format archive"),
        ("", [ARCHIVE], "is a folder"),
        ("x" * 300, [], "name too long"),
    ],
)
def test_a_mistake_is_named(acme, tmp_path, name, options, cause):
    with pytest.raises(CommandError, match=cause):
        export(acme, tmp_path / name, *options)

    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (OSError(errno.ENOSPC, "No space"), "the disk is full"),
        (OSError(errno.EACCES, "Denied"), "you don't have permission"),
        (KeyboardInterrupt(), "Stopped"),
    ],
)
def test_a_failure_midway_leaves_things_as_they_were(acme, tmp_path, monkeypatch, failure, cause):
    export(acme, earlier := tmp_path / "out.json", ARCHIVE)
    before = earlier.read_bytes()

    def failing(first):
        yield first
        raise failure

    monkeypatch.setattr(archive_writing, "pieces", lambda _: failing("{" * 100_000))
    monkeypatch.setattr(markdown_writing, "files", lambda _: failing(("notes/a.md", "Words.")))
    for arguments in ((earlier, ARCHIVE), (tmp_path / "out",)):
        with pytest.raises(CommandError, match=cause):
            export(acme, *arguments)

    assert list(tmp_path.iterdir()) == [earlier]
    assert earlier.read_bytes() == before
