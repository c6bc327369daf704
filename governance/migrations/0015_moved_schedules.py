"""django-q2 stores schedules and waiting tasks by the dotted path of their function."""

from django.core.signing import BadSignature
from django.db import migrations
from django_q.signing import SignedPackage

MOVED = {
    f"governance.actions.{old}.{function}": f"governance.actions.{new}.{function}"
    for old, new, function in (
        ("passes", "extraction.passes", "start_for_idle_sessions"),
        ("auditing", "sources.source_audits", "start_those_due"),
        ("recommending", "outcomes.recommending", "remind_of_stale"),
        ("reflecting", "outcomes.reflecting", "start_for_the_week"),
        ("retention", "oversight.retention", "clean_up"),
    )
}


def follow(moved):
    def run(apps, schema_editor):
        for old, new in moved.items():
            schedules = apps.get_model("django_q", "Schedule").objects.filter(func=old)
            schedules.update(name=new, func=new)
        for waiting in apps.get_model("django_q", "OrmQ").objects.all():
            try:
                task = SignedPackage.loads(waiting.payload)
            except BadSignature:
                # It was signed with another secret, so no worker would have run it either.
                continue
            if task["func"] in moved:
                waiting.payload = SignedPackage.dumps(task | {"func": moved[task["func"]]})
                waiting.save(update_fields=["payload"])

    return run


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0014_takedowns"),
        ("django_q", "0019_alter_task_options_alter_ormq_key_alter_ormq_lock_and_more"),
    ]

    operations = [
        migrations.RunPython(follow(MOVED), follow({new: old for old, new in MOVED.items()}))
    ]
