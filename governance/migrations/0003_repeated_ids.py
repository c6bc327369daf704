from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("governance", "0002_database_rules")]

    operations = [migrations.RenameField("proposal", "repeated_note_ids", "repeated_ids")]
