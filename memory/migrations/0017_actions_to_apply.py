from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = (("memory", "0016_replaced_label"),)

    operations = (
        migrations.AddIndex(
            model_name="action",
            index=models.Index(
                condition=models.Q(("status", "approved"), ("withdrawn", False)),
                fields=["company", "created_at"],
                name="action_to_apply",
            ),
        ),
    )
