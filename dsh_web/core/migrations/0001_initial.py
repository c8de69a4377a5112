import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import dsh_web.core.llm.profiles
import dsh_web.core.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Endpoint",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True, verbose_name="name")),
                (
                    "profile",
                    models.CharField(
                        choices=dsh_web.core.llm.profiles.profile_choices,
                        default="generic",
                        max_length=20,
                        verbose_name="kind",
                    ),
                ),
                ("url", models.CharField(max_length=500, verbose_name="base URL")),
                ("key", models.CharField(blank=True, max_length=1000, verbose_name="API key")),
                ("model", models.CharField(blank=True, max_length=200, verbose_name="model")),
                (
                    "context_tokens",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="In tokens. Long conversations are fitted to it. Leave it empty for a safe guess.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1000),
                            django.core.validators.MaxValueValidator(100000000),
                        ],
                        verbose_name="context size",
                    ),
                ),
            ],
            options={
                "verbose_name": "endpoint",
                "verbose_name_plural": "endpoints",
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                ("name", models.CharField(max_length=100, primary_key=True, serialize=False, verbose_name="name")),
                ("at", models.DateTimeField(verbose_name="time")),
            ],
            options={
                "verbose_name": "heartbeat",
                "verbose_name_plural": "heartbeats",
            },
        ),
        migrations.CreateModel(
            name="PasswordAttempt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("account", models.CharField(max_length=64)),
                ("address", models.CharField(max_length=100, verbose_name="address")),
                ("at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="time")),
            ],
            options={
                "verbose_name": "failed sign-in",
                "verbose_name_plural": "failed sign-ins",
            },
        ),
        migrations.CreateModel(
            name="Preferences",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "language",
                    models.CharField(
                        choices=[("en", "English"), ("zh-hans", "简体中文")],
                        default=dsh_web.core.models.system_language,
                        help_text="For text that has no browser: diary lines, readings, the note and the command line.",
                        max_length=10,
                        verbose_name="language",
                    ),
                ),
            ],
            options={
                "verbose_name": "preferences",
                "verbose_name_plural": "preferences",
            },
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True, verbose_name="name")),
                (
                    "scope",
                    models.CharField(
                        choices=[("full", "full: the whole API"), ("agent", "agent: tools, events and the note")],
                        default="full",
                        max_length=10,
                        verbose_name="scope",
                    ),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="created"),
                ),
            ],
            options={
                "verbose_name": "token",
                "verbose_name_plural": "tokens",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="DailyUsage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField(verbose_name="day")),
                (
                    "purpose",
                    models.CharField(
                        choices=[("voice", "Inner voice"), ("lives", "Consultations"), ("chat", "Chat")],
                        max_length=10,
                        verbose_name="purpose",
                    ),
                ),
                ("calls", models.PositiveIntegerField(default=0, verbose_name="calls")),
                ("input_tokens", models.PositiveBigIntegerField(default=0, verbose_name="input tokens")),
                ("output_tokens", models.PositiveBigIntegerField(default=0, verbose_name="output tokens")),
            ],
            options={
                "verbose_name": "token usage",
                "verbose_name_plural": "token usage",
                "ordering": ["-day", "purpose"],
                "constraints": [models.UniqueConstraint(fields=("day", "purpose"), name="one_usage_a_day")],
            },
        ),
        migrations.CreateModel(
            name="ModelChoice",
            fields=[
                (
                    "purpose",
                    models.CharField(
                        choices=[("voice", "Inner voice"), ("lives", "Consultations"), ("chat", "Chat")],
                        max_length=10,
                        primary_key=True,
                        serialize=False,
                        verbose_name="purpose",
                    ),
                ),
                ("model", models.CharField(blank=True, max_length=200, verbose_name="model")),
                (
                    "endpoint",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="core.endpoint",
                        verbose_name="endpoint",
                    ),
                ),
            ],
            options={
                "verbose_name": "model choice",
                "verbose_name_plural": "model choices",
            },
        ),
        migrations.CreateModel(
            name="SignInLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("expires_at", models.DateTimeField(verbose_name="expires")),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL, verbose_name="user"
                    ),
                ),
            ],
            options={
                "verbose_name": "sign-in link",
                "verbose_name_plural": "sign-in links",
            },
        ),
    ]
