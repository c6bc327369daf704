"""Readies the imports that release 0.1 left unfinished, as files are now read differently."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Count, Q
from django.db.models.fields.json import KT

_OWNERS = (
    "user|customer|cust|patient|guest|buyer|kunde|client|usuario|utilisateur|member|contact|person"
    "|actor|subscriber|student|employee|subject|tenant|owner|namespace|account|group|org|uid|mail"
    "|run|session|thread|conversation|phone|mobile|belongs.?to|owned.?by|author.?id"
    "|usr|klant|benutzer|utente|用户|客户|顧客|visitor|requester|company|organi[sz]ation|workspace"
    "|(?:lead|sender|caller|participant|peer|profile|candidate|shopper|player|resident|resource"
    "|chat).?id|(?:full|last|sur|lead).?name"
)
_AGENTS = "agent|assistant|bot"
_ENDINGS = (
    "id|identifier|uuid|key|ref|reference|code|number|nummer|nr|no|name|email|address|phone|handle"
)
_REMARK = (
    "A field of it may say whose it is, which wasn't looked for before the upgrade. "
    "Import the file again."
)


def _naming(words: str) -> Q:
    """Match a note's metadata, which has the fields that that release didn't know, as JSON."""
    return Q(metadata__iregex=rf'"[^"]*(?:{words})n?[ _.-]?(?:{_ENDINGS})?s?\d*":')


def ready_unfinished_imports(apps: Apps, _: object) -> None:
    imports = apps.get_model("governance", "Import").objects
    lines = apps.get_model("governance", "ImportLine").objects
    # Reading goes on by counting records, and today's readers may count others.
    half_read = imports.filter(status="reading", upload__isnull=False)
    lines.filter(run__in=half_read).delete()
    half_read.update(total=0, counts={})

    unfinished = imports.filter(status__in=["preview", "importing"])
    for run in unfinished.exclude(format__startswith="Minutebook "):
        waiting = lines.filter(run=run, number__gt=run.done, type="note")
        widened = waiting.annotate(metadata=KT("entry__fields__metadata")).filter(
            (Q(entry__subject="") & _naming(_OWNERS)) | (Q(entry__agent="") & _naming(_AGENTS))
        )
        if widened.update(entry=None, outcome="failed", item_id=None, remark=_REMARK):
            run.counts = dict(lines.filter(run=run).values_list("outcome").annotate(Count("id")))
            run.save(update_fields=["counts"])


class Migration(migrations.Migration):
    dependencies = [("governance", "0026_lines_that_left")]

    operations = [migrations.RunPython(ready_unfinished_imports, migrations.RunPython.noop)]
