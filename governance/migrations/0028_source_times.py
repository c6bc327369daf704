from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0027_unfinished_imports"),
    ]

    operations = [
        migrations.AddField(
            model_name="importline",
            name="source_time",
            field=models.DateTimeField(null=True),
        ),
    ]
