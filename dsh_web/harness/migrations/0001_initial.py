import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Contact",
            fields=[
                ("harness", models.CharField(max_length=20, primary_key=True, serialize=False, verbose_name="harness")),
                ("at", models.DateTimeField(verbose_name="time")),
            ],
            options={
                "verbose_name": "contact",
                "verbose_name_plural": "contacts",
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
