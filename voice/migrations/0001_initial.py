import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import voice.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("senses", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="DayFile",
            fields=[
                ("day", models.DateField(primary_key=True, serialize=False, verbose_name="day")),
                ("stale", models.CharField(blank=True, db_index=True, editable=False, max_length=32)),
                ("blocks", models.JSONField(default=list, editable=False)),
                ("digests", models.JSONField(default=list, editable=False)),
                ("problem", models.TextField(blank=True, verbose_name="write problem")),
            ],
            options={
                "verbose_name": "day file",
                "verbose_name_plural": "day files",
            },
        ),
        migrations.CreateModel(
            name="DeletedEntry",
            fields=[
                (
                    "event_id",
                    models.CharField(max_length=255, primary_key=True, serialize=False, verbose_name="event ID"),
                ),
            ],
            options={
                "verbose_name": "deleted entry",
                "verbose_name_plural": "deleted entries",
            },
        ),
        migrations.CreateModel(
            name="RewriteState",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField(null=True, verbose_name="day")),
                ("count", models.PositiveIntegerField(default=0, verbose_name="rewrites")),
                ("pause", models.TextField(blank=True, verbose_name="paused because")),
                ("paused_for", models.CharField(blank=True, editable=False, max_length=64)),
                ("old_plugin_runs", models.BooleanField(default=False, verbose_name="the old plugin still runs")),
            ],
            options={
                "verbose_name": "state of rewriting",
                "verbose_name_plural": "state of rewriting",
            },
        ),
        migrations.CreateModel(
            name="VoiceSettings",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("enabled", models.BooleanField(default=True, verbose_name="Keep a diary")),
                (
                    "min_chars",
                    models.PositiveIntegerField(
                        default=160,
                        help_text="In characters (minChars).",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                        verbose_name="shortest reasoning",
                    ),
                ),
                (
                    "max_chars",
                    models.PositiveIntegerField(
                        default=400,
                        help_text="In characters (maxChars).",
                        validators=[
                            django.core.validators.MinValueValidator(10),
                            django.core.validators.MaxValueValidator(8000),
                        ],
                        verbose_name="longest excerpt",
                    ),
                ),
                (
                    "label",
                    models.CharField(
                        default="inner voice",
                        help_text="Stands before each rewritten line.",
                        max_length=100,
                        verbose_name="label",
                    ),
                ),
                (
                    "rewrite",
                    models.BooleanField(
                        default=True,
                        help_text="When this is off, nothing leaves the machine.",
                        verbose_name="Rewrite each entry as one line",
                    ),
                ),
                ("sources", models.JSONField(blank=True, default=voice.models.default_sources)),
                (
                    "line_chars",
                    models.PositiveIntegerField(
                        default=20,
                        help_text="In characters. A line in Latin script may be three times as long.",
                        validators=[
                            django.core.validators.MinValueValidator(4),
                            django.core.validators.MaxValueValidator(200),
                        ],
                        verbose_name="longest line",
                    ),
                ),
                (
                    "sent_chars",
                    models.PositiveIntegerField(
                        default=1200,
                        validators=[
                            django.core.validators.MinValueValidator(20),
                            django.core.validators.MaxValueValidator(20000),
                        ],
                        verbose_name="characters sent",
                    ),
                ),
                (
                    "daily_cap",
                    models.PositiveIntegerField(
                        default=500,
                        help_text="0 means no cap.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                        verbose_name="rewrites a day",
                    ),
                ),
                ("prompt", models.TextField(blank=True, max_length=10000, verbose_name="rewrite prompt")),
            ],
            options={
                "verbose_name": "inner voice settings",
                "verbose_name_plural": "inner voice settings",
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("event_id", models.CharField(editable=False, max_length=255, unique=True, verbose_name="event ID")),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("dsh", "DeepSeek Harness"),
                            ("chat", "Chat"),
                            ("api", "API"),
                            ("claude-code", "Claude Code"),
                            ("codex", "Codex"),
                            ("example", "example"),
                        ],
                        default="api",
                        editable=False,
                        max_length=20,
                        verbose_name="source",
                    ),
                ),
                ("at", models.DateTimeField(editable=False, verbose_name="time")),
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
                ("reasoning", models.TextField(blank=True, editable=False)),
                ("error", models.TextField(blank=True, editable=False, verbose_name="error")),
                ("attempts", models.PositiveSmallIntegerField(default=0, editable=False)),
                ("due_at", models.DateTimeField(editable=False, null=True)),
                ("claimed_at", models.DateTimeField(editable=False, null=True)),
                ("mirrored", models.BooleanField(default=True, editable=False)),
                ("block", models.TextField(blank=True, editable=False)),
                (
                    "mind",
                    models.ForeignKey(
                        db_index=False,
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
                "ordering": ["-at", "-pk"],
                "indexes": [
                    models.Index(fields=["at", "id"], name="entry_by_time"),
                    models.Index(fields=["day", "at"], name="entry_by_day"),
                    models.Index(fields=["mind", "at"], name="entry_by_mind"),
                    models.Index(fields=["state", "at"], name="entry_by_state"),
                ],
            },
        ),
    ]
