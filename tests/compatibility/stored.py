"""What each release stored, and the checks that run on an install which has opened it."""

import gzip
import hashlib
import json
import zipfile
from pathlib import Path

from allauth.mfa.models import Authenticator
from django.db import connection
from django.test.utils import setup_test_environment

from config import backups
from governance.access.actor import Actor
from governance.lib.encryption import decrypt
from governance.models import Channel, Delivery, Import, Job, Proposal
from ingestion.transfer import exporting
from memory import integrity, sql
from memory.models import Company, Embedding, Note, Uncompared, User
from tests.cast import PASSWORD, Api, ok, run_jobs
from tests.compatibility import company
from tests.running import ROOT
from tests.steps import found, listed

FOLDER = Path(__file__).with_name("releases")
RELEASES = sorted(path for path in FOLDER.iterdir() if path.is_dir())
ENCRYPTION_KEY = "throw-away-encryption-key-only-for-tests"
# allauth makes these, and Minutebook never writes to them.
UNUSED_TABLES = {
    "account_emailconfirmation",
    "socialaccount_socialapp",
    "socialaccount_socialtoken",
}
RATE = "VAT is 20% in Zürich\\Basel.\n\tAsk 経理."


def checksums():
    """As `sha256sum` writes them."""
    return [
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(ROOT).as_posix()}"
        for path in sorted(ROOT.glob("*/migrations/0*.py"))
    ]


def archive_in(release):
    return json.loads((Path(release) / "archive.json").read_text(encoding="utf-8"))


def manifest_in(release):
    with zipfile.ZipFile(Path(release) / "backup.zip") as backup:
        return json.loads(backup.read("manifest.json"))


def load_database(release):
    with connection.cursor() as cursor:
        cursor.execute(gzip.decompress((Path(release) / "database.sql.gz").read_bytes()).decode())


def require_a_row_in_every_table():
    empty = {name for name in backups._tables() if not sql.rows(f"SELECT 1 FROM {name} LIMIT 1")}
    assert empty <= UNUSED_TABLES, f"Give these a row in company.py: {empty - UNUSED_TABLES}"


def require_whole(release):
    setup_test_environment()
    for table, about in manifest_in(release)["tables"].items():
        assert sql.rows(f"SELECT count(*) FROM {table}")[0][0] >= about["rows"], table
    acme = Company.objects.get(slug=company.SLUG)
    now = b"".join(exporting.download(Actor.system(acme, Channel.COMMAND), None, "archive"))
    was = archive_in(release)
    del was["minutebook"], was["exported_at"]
    require_within(was, json.loads(now), "archive")
    assert not integrity.out_of_index() and not integrity.out_of_history()
    assert Embedding.objects.get().vector == [0.5] * 4
    # No release was stored with its notes compared, so each must be waiting its turn.
    lasting = Note.objects.filter(status="active").exclude(kind="episodic")
    assert lasting and not lasting.exclude(id__in=Uncompared.objects.values("item_id"))

    admin = User.objects.get(email=f"admin@{company.SLUG}.example")
    assert admin.check_password(PASSWORD)
    assert decrypt(Authenticator.objects.get(user=admin).data["secret"]) == company.SECOND_FACTOR
    assert decrypt(acme.encrypted_notion_token) == company.NOTION_TOKEN

    agent = Api(company.AGENT_KEY)
    assert RATE in found(agent, "Zürich")
    assert "Quote totals with tax included." in agent.context()["instructions"]
    agent.start().save("Bay 9 is for quinces.")
    assert found(agent, "quinces") == ["Bay 9 is for quinces."]
    _finish_waiting_work(Api(company.ADMIN_KEY))


def _finish_waiting_work(admin):
    waiting = Proposal.objects.get(text="Offer free returns.")
    ok(admin.post(f"proposals/{waiting.id}/approve", version=waiting.version))
    # These would call the servers that stood in when the release was stored.
    Job.objects.filter(id__in=Delivery.objects.values("job")).delete()
    run_jobs()
    for run in Import.objects.filter(status="preview"):
        ok(admin.post(f"imports/{run.id}/confirm"))
    run_jobs()
    texts = {note["text"] for note in listed(admin, "notes", agent="support")}
    assert {"The ramp is steep.", "The gate shuts at six."} <= texts


def require_within(was, now, at):
    """A later release may add fields."""
    if isinstance(was, dict):
        for name, value in was.items():
            require_within(value, now[name], f"{at}.{name}")
    elif isinstance(was, list):
        for place, pair in enumerate(zip(was, now, strict=True)):
            require_within(*pair, f"{at}[{place}]")
    else:
        assert now == was, f"{at} was {was!r}, and is {now!r}"
