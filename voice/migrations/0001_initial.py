import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("senses", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("event_id", models.CharField(editable=False, max_length=255, unique=True, verbose_name="event ID")),
                ("at", models.DateTimeField(db_index=True, editable=False, verbose_name="time")),
                ("day", models.DateField(editable=False, verbose_name="day")),
                ("raw", models.TextField(verbose_name="excerpt")),
                ("line", models.TextField(blank=True, verbose_name="line")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "being rewritten"),
                            ("rewritten", "rewritten"),
                            ("silent", "silent"),
                            ("failed", "failed"),
                            ("archived", "archived"),
                        ],
                        default="archived",
                        editable=False,
                        max_length=10,
                        verbose_name="state",
                    ),
                ),
                (
                    "mind",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to="senses.mind",
                        verbose_name="mind",
                    ),
                ),
            ],
            options={
                "verbose_name": "diary entry",
                "verbose_name_plural": "diary entries",
            },
        ),
    ]
