from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0006_outcomes"),
    ]

    operations = [
        migrations.AlterField(
            model_name="auditevent",
            name="channel",
            field=models.CharField(
                choices=[
                    ("page", "Page"),
                    ("api", "API"),
                    ("mcp", "MCP"),
                    ("chat", "Chat"),
                    ("command", "Command"),
                    ("job", "Job"),
                    ("setup", "Set-up"),
                    ("invitation", "Invitation"),
                    ("sign_on", "Single sign-on"),
                ],
                max_length=10,
            ),
        ),
    ]
