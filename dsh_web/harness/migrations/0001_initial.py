import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Adoption",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("requested", models.BooleanField(default=False)),
                ("claimed_at", models.DateTimeField(null=True)),
                ("done", models.PositiveIntegerField(default=0)),
                ("total", models.PositiveIntegerField(default=0)),
                ("finished_at", models.DateTimeField(null=True, verbose_name="time")),
                ("report", models.JSONField(default=dict)),
                ("settings_taken", models.JSONField(default=list)),
            ],
            options={
                "verbose_name": "move from the plugins",
                "verbose_name_plural": "move from the plugins",
            },
        ),
        migrations.CreateModel(
            name="Contact",
            fields=[
                ("harness", models.CharField(max_length=20, primary_key=True, serialize=False, verbose_name="harness")),
                ("at", models.DateTimeField(verbose_name="time")),
                ("cwd", models.TextField(blank=True, verbose_name="folder")),
            ],
            options={
                "verbose_name": "contact",
                "verbose_name_plural": "contacts",
            },
        ),
        migrations.CreateModel(
            name="FollowedLog",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.CharField(max_length=800, unique=True, verbose_name="file")),
                ("harness", models.CharField(max_length=20, verbose_name="harness")),
                ("offset", models.BigIntegerField(default=0, verbose_name="bytes read")),
                ("header", models.JSONField(default=dict)),
                ("until", models.DateTimeField(db_index=True, null=True, verbose_name="followed until")),
            ],
            options={
                "verbose_name": "followed log",
                "verbose_name_plural": "followed logs",
            },
        ),
        migrations.CreateModel(
            name="OwnCall",
            fields=[
                ("key", models.CharField(max_length=255, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, verbose_name="time")),
            ],
            options={
                "verbose_name": "call of our tools",
                "verbose_name_plural": "calls of our tools",
            },
        ),
    ]
