import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import senses.basics.validators
import senses.perception.own_phrases


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="CustomTemperament",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.SlugField(allow_unicode=True, unique=True, verbose_name="name")),
                ("constants", models.JSONField(blank=True, default=dict, verbose_name="constants")),
            ],
            options={
                "verbose_name": "temperament",
                "verbose_name_plural": "temperaments",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Mind",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.SlugField(max_length=80, unique=True, verbose_name="name")),
                (
                    "role",
                    models.CharField(
                        choices=[("agent", "agent"), ("life", "digital life"), ("example", "example")],
                        default="agent",
                        editable=False,
                        max_length=10,
                        verbose_name="role",
                    ),
                ),
                (
                    "workspace",
                    models.CharField(blank=True, max_length=800, null=True, unique=True, verbose_name="workspace"),
                ),
                (
                    "remote",
                    models.BooleanField(
                        default=False,
                        help_text="On another machine: never scanned or written to.",
                        verbose_name="remote",
                    ),
                ),
                (
                    "paused",
                    models.BooleanField(default=False, help_text="No scans, files or events.", verbose_name="paused"),
                ),
                ("fallback", models.BooleanField(default=False, editable=False)),
                ("temperament", models.CharField(default="default", max_length=50, verbose_name="temperament")),
                (
                    "timezone",
                    models.CharField(
                        blank=True,
                        help_text="Leave it empty for this machine's zone.",
                        max_length=64,
                        validators=[senses.basics.validators.validate_time_zone],
                        verbose_name="time zone",
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="created"),
                ),
                ("resumed_at", models.DateTimeField(editable=False, null=True)),
                ("arrivals", models.BigIntegerField(default=0, editable=False)),
                ("unsettled", models.BooleanField(default=True, editable=False)),
                ("shown_body", models.CharField(blank=True, editable=False, max_length=100)),
                ("shown_face", models.CharField(blank=True, editable=False, max_length=100)),
            ],
            options={
                "verbose_name": "mind",
                "verbose_name_plural": "minds",
            },
        ),
        migrations.CreateModel(
            name="SeenFolder",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.CharField(max_length=800, unique=True, verbose_name="folder")),
                ("seen_at", models.DateTimeField(verbose_name="last seen")),
            ],
            options={
                "verbose_name": "unwatched folder",
                "verbose_name_plural": "unwatched folders",
            },
        ),
        migrations.CreateModel(
            name="Room",
            fields=[
                (
                    "mind",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="senses.mind",
                        verbose_name="mind",
                    ),
                ),
                ("scanned_at", models.DateTimeField(null=True, verbose_name="scanned")),
                ("file_count", models.PositiveIntegerField(default=0, verbose_name="files")),
                ("truncated", models.BooleanField(default=False, verbose_name="truncated")),
                ("recent_changes", models.JSONField(default=list)),
                ("change_times", models.JSONField(default=list)),
                ("scan_problem", models.TextField(blank=True, verbose_name="scan problem")),
                ("write_problem", models.TextField(blank=True, verbose_name="write problem")),
            ],
            options={
                "verbose_name": "room",
                "verbose_name_plural": "rooms",
            },
        ),
        migrations.CreateModel(
            name="SenseSettings",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "disabled",
                    models.JSONField(
                        blank=True,
                        default=list,
                        validators=[senses.basics.validators.validate_senses],
                        verbose_name="disabled senses",
                    ),
                ),
                (
                    "mood_in_note",
                    models.BooleanField(default=True, verbose_name="Tell the agent its mood on each turn"),
                ),
                (
                    "praise",
                    models.TextField(
                        blank=True,
                        default=senses.perception.own_phrases.default_praise,
                        max_length=10000,
                        verbose_name="praise phrases",
                    ),
                ),
                (
                    "rebuke",
                    models.TextField(
                        blank=True,
                        default=senses.perception.own_phrases.default_rebuke,
                        max_length=10000,
                        verbose_name="rebuke phrases",
                    ),
                ),
                (
                    "default_mind",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="default_in",
                        to="senses.mind",
                    ),
                ),
                (
                    "saved_mind",
                    models.ForeignKey(
                        blank=True,
                        limit_choices_to={"fallback": False, "role": "agent"},
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="senses.mind",
                        verbose_name="default workspace",
                    ),
                ),
            ],
            options={
                "verbose_name": "sense settings",
                "verbose_name_plural": "sense settings",
            },
        ),
        migrations.CreateModel(
            name="Stimulus",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("event_id", models.CharField(max_length=255, verbose_name="event ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("message", "message"),
                            ("praise", "praise"),
                            ("rebuke", "rebuke"),
                            ("tool_ok", "tool_ok"),
                            ("tool_failed", "tool_failed"),
                            ("turn_done", "turn_done"),
                            ("turn_stopped", "turn_stopped"),
                            ("turn_failed", "turn_failed"),
                            ("activity", "activity"),
                            ("loop_opened", "loop_opened"),
                            ("loop_resolved", "loop_resolved"),
                            ("loop_reopened", "loop_reopened"),
                            ("temperament", "temperament"),
                        ],
                        max_length=20,
                        verbose_name="kind",
                    ),
                ),
                ("at", models.DateTimeField(verbose_name="time")),
                ("arrival", models.BigIntegerField(default=0)),
                ("detail", models.TextField(blank=True, verbose_name="detail")),
                ("level", models.FloatField(default=0, verbose_name="level")),
                ("count", models.PositiveIntegerField(default=0, verbose_name="changes")),
                ("since", models.DateTimeField(blank=True, null=True)),
                ("retracted", models.BooleanField(default=False, verbose_name="retracted")),
                (
                    "mind",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="stimuli",
                        to="senses.mind",
                        verbose_name="mind",
                    ),
                ),
            ],
            options={
                "verbose_name": "stimulus",
                "verbose_name_plural": "stimuli",
            },
        ),
        migrations.CreateModel(
            name="Checkpoint",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(verbose_name="time")),
                ("state", models.JSONField()),
                (
                    "mind",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="checkpoints",
                        to="senses.mind",
                        verbose_name="mind",
                    ),
                ),
                (
                    "temperament",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="senses.stimulus",
                    ),
                ),
            ],
            options={
                "verbose_name": "checkpoint",
                "verbose_name_plural": "checkpoints",
            },
        ),
        migrations.CreateModel(
            name="OpenLoop",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(editable=False, max_length=100, verbose_name="ID")),
                ("title", models.CharField(max_length=500, verbose_name="title")),
                ("note", models.TextField(blank=True, max_length=5000, verbose_name="note")),
                ("created_at", models.DateTimeField(editable=False, verbose_name="created")),
                ("resolved_at", models.DateTimeField(editable=False, null=True, verbose_name="resolved")),
                (
                    "mind",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="loops",
                        to="senses.mind",
                        verbose_name="mind",
                    ),
                ),
            ],
            options={
                "verbose_name": "open loop",
                "verbose_name_plural": "open loops",
                "constraints": [models.UniqueConstraint(fields=("mind", "key"), name="one_loop_per_key")],
            },
        ),
        migrations.AddIndex(
            model_name="stimulus",
            index=models.Index(fields=["mind", "at"], name="stimulus_by_time"),
        ),
        migrations.AddIndex(
            model_name="stimulus",
            index=models.Index(fields=["mind", "kind", "at"], name="stimulus_by_kind"),
        ),
        migrations.AddConstraint(
            model_name="stimulus",
            constraint=models.UniqueConstraint(fields=("mind", "event_id"), name="one_stimulus_per_event"),
        ),
        migrations.AddConstraint(
            model_name="checkpoint",
            constraint=models.UniqueConstraint(fields=("mind", "at"), name="one_checkpoint_at_a_time"),
        ),
    ]
