"""Steps that export, and that read an export back. Paths are real ones."""

import io
import json
import zipfile

from django.core.management import call_command

from ingestion.readers.tree import open_tree
from ingestion.transfer import archive_reading, exporting, markdown_reading
from tests.cast import Cast, ok
from tests.copies import copy_of
from tests.items.steps import edit, say, shelve, turn, write
from tests.steps import at, company_note, give, propose


def export(cast, path, *options):
    out = io.StringIO()
    call_command("export_memory", str(path), f"--company={cast.slug}", *options, stdout=out)
    return out.getvalue()


def downloaded(cast, format, agent=None):
    return b"".join(exporting.download(cast.admin.actor, cast.agents.get(agent), format))


def archive_of(cast, agent=None):
    return json.loads(downloaded(cast, "archive", agent))


def markdown_of(cast, agent=None):
    with zipfile.ZipFile(io.BytesIO(downloaded(cast, "markdown", agent))) as bundle:
        return {name: bundle.read(name).decode() for name in bundle.namelist()}


def entries(path, *types, for_agent=False):
    with open_tree(path, path.name) as tree:
        [reader] = [one for one in (markdown_reading, archive_reading) if one.recognises(tree)]
        found = reader.contents(tree, for_agent=for_agent).entries
        return [entry for entry in found if not types or entry.type in types]


def rewrite(file, old, new):
    text = file.read_text()
    assert old in text, text
    file.write_text(text.replace(old, new, 1))


def furnished():
    """Acme with a little of everything, and history."""
    return copy_of(_furnished)


def _furnished():
    cast = Cast("acme")
    session = cast.support.start(work="Answer the mail", external_id="run-1")
    say(
        session,
        "Where is my parcel?",
        turn("On its way.", "assistant", at="2026-03-01T09:00+02:00"),
    )
    rate = session.save("VAT is 19%.", key="vat", tags=["tax"], metadata={"rate": 19, "de": True})
    ok(session.patch(at(rate), text="VAT is 20%.", version=1))
    lesson = session.save("Quote totals with tax.", kind="lesson", summary="Totals")
    ok(session.post("links", kind="supports", from_id=lesson["id"], to_id=rate["id"]))
    ok(session.delete(at(session.save("The old depot is in Leeds."))))
    skill = write(session, "skills/refunds.md", "# Refunds\n\nAsk for the order number.")
    ok(edit(session, skill, append="Then check the date."))
    ok(session.post("tasks", title="Chase the carrier", description="Ring first.\n\nThen write."))
    cast.sales.start(outside=True, subject="cust-7").save("Wants a discount.")
    company_note(cast, "Refunds take five days.", project="webshop")
    shelve(cast, "business_context.md", "We sell desks.")
    ok(cast.manager.api.patch("company/profile", one_liner="Desks.", hard_rules=["No, never: lie"]))
    propose(cast, session, "Offer free returns.")
    give(cast.manager.api, "Thanks.", event="positive")
    return cast
