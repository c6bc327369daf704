"""Exports and imports keep the message that a note quotes."""

import json

import pytest

from governance.actions.importing import runs
from governance.actions.oversight import exporting
from memory.models import Message, Note
from tests.importing.exports import archive_of, markdown_of
from tests.importing.imports import (
    imported,
    imported_archive,
)
from tests.importing.plans import BASIC, JANUARY, JUNE, PRO, remarks
from tests.items.steps import say


def quoting(cast):
    """A customer's note, each of whose two values quotes a message."""
    session = cast.support.start(subject="mei")
    say(session, "I took the Basic plan.", "I moved up to the Pro plan.")
    for message, text, since in zip(
        Message.objects.order_by("position"), (BASIC, PRO), (JANUARY, JUNE), strict=True
    ):
        version = session.save(text, key="plan", valid_from=since)["version"]
        for notes in (Note.objects, Note.history):
            notes.filter(version=version).update(quote=message.content, message_id=message.id)


def citations(cast):
    said = dict(Message.objects.filter(company=cast.company).values_list("id", "content"))
    versions = Note.history.filter(company=cast.company).order_by("version")
    return [(one.quote, one.message_id and said[one.message_id]) for one in versions]


def test_each_versions_quote_links_to_the_imported_message(acme, globex, monkeypatch):
    quoting(acme)
    monkeypatch.setattr(runs, "BATCH", 1)

    imported(globex, json.dumps(archive_of(acme), sort_keys=True), "a.json", agent=None)

    assert citations(globex) == citations(acme) and all(quote for quote, _ in citations(globex))


def test_a_quote_finds_a_transcript_that_an_earlier_archive_brought(acme, globex):
    quoting(acme)
    archive = archive_of(acme)
    imported_archive(globex, sessions=archive["sessions"])

    imported_archive(globex, sessions=archive["sessions"], notes=archive["notes"])

    assert citations(globex) == citations(acme)


@pytest.mark.parametrize("fault", ["no transcript", "other words", "one id twice"])
def test_a_quote_that_no_message_here_bears_out_is_left_out(acme, globex, fault):
    quoting(acme)
    archive = archive_of(acme)
    first, second = archive["sessions"][0]["messages"]
    second |= {"id": first["id"]} if fault == "one id twice" else {"content": "Thanks."}
    sessions = [] if fault == "no transcript" else archive["sessions"]

    run = imported_archive(globex, sessions=sessions, notes=archive["notes"])

    assert citations(globex)[-1] == ("", None) and "quote was left out" in remarks(globex, run)


def test_only_those_who_read_transcripts_can_export_quotes(acme):
    quoting(acme)

    for api in (acme.manager.key("read,write,decide"), acme.admin.key("decide"), acme.support):
        assert api.get("export", format="archive").status_code == 403
    assert "I moved up" not in str(markdown_of(acme))


def test_a_subjects_export_has_dates_earlier_values_and_only_their_quotes(acme):
    quoting(acme)
    say(acme.support.start(subject="ana"), "My sister is on that plan.")
    others = Message.objects.get(subject="ana")
    Note.objects.update(quote=others.content, message_id=others.id)

    [note] = exporting.subject(actor=acme.operator, subject="mei")["notes"]

    [earlier] = note["earlier_values"]
    assert (earlier["text"], earlier["quote"]) == (BASIC, "I took the Basic plan.")
    assert earlier["valid_until"] == note["valid_from"] == Note.objects.get().valid_from
    assert note["history"][1]["quote"] == "I moved up to the Pro plan." and note["quote"] == ""
