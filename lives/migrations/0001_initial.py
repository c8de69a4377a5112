import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("senses", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="LifeSettings",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "provider",
                    models.CharField(
                        choices=[
                            ("spawn", "spawn: a fresh call to the model that is set in this app"),
                            ("dsh", "dsh: a real DeepSeek Harness subagent, with no tools"),
                        ],
                        default="spawn",
                        help_text="Who runs a consultation. Either way the life sees only its identity and the question. dsh takes about two seconds and 300 MB more, and needs an endpoint that speaks Anthropic's Messages API.",
                        max_length=10,
                        verbose_name="Subagent provider",
                    ),
                ),
                (
                    "max_batch_size",
                    models.PositiveSmallIntegerField(
                        default=3,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(32),
                        ],
                        verbose_name="Most lives asked in one category",
                    ),
                ),
            ],
            options={
                "verbose_name": "digital life settings",
                "verbose_name_plural": "digital life settings",
            },
        ),
        migrations.CreateModel(
            name="Life",
            fields=[
                (
                    "id",
                    models.CharField(
                        error_messages={"unique": "Another life has this ID."},
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[a-z0-9][a-z0-9-]*\\Z",
                                "Use lowercase letters, digits and hyphens, such as startup-mentor.",
                            )
                        ],
                        verbose_name="ID",
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("description", models.CharField(blank=True, max_length=2000, verbose_name="description")),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("business", "business"),
                            ("science", "science"),
                            ("culture", "culture"),
                            ("custom", "custom"),
                        ],
                        default="custom",
                        max_length=10,
                        verbose_name="category",
                    ),
                ),
                ("custom_category", models.CharField(blank=True, max_length=100, verbose_name="custom category")),
                ("tag_text", models.CharField(blank=True, max_length=2000, verbose_name="tags")),
                ("agent", models.CharField(blank=True, max_length=1000, verbose_name="Agent file")),
                ("model", models.CharField(blank=True, max_length=200, verbose_name="model")),
                ("enabled", models.BooleanField(default=True, verbose_name="enabled")),
                ("moody", models.BooleanField(default=False, verbose_name="Let its mood colour its answers")),
                ("greeting", models.TextField(blank=True, max_length=10000, verbose_name="greeting")),
                ("folders", models.TextField(blank=True, max_length=10000, verbose_name="folders that it may read")),
                ("origin", models.CharField(blank=True, db_index=True, editable=False, max_length=64)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="created"),
                ),
                ("owns_file", models.BooleanField(default=False, editable=False)),
                (
                    "mind",
                    models.OneToOneField(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="life",
                        to="senses.mind",
                    ),
                ),
            ],
            options={
                "verbose_name": "digital life",
                "verbose_name_plural": "digital lives",
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Consultation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("batch", models.UUIDField(db_index=True, null=True)),
                ("question", models.TextField(verbose_name="question")),
                ("answer", models.TextField(blank=True, verbose_name="answer")),
                ("error", models.TextField(blank=True, verbose_name="error")),
                ("at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="time")),
                ("seconds", models.FloatField(default=0, verbose_name="seconds")),
                ("input_tokens", models.PositiveIntegerField(default=0, verbose_name="input tokens")),
                ("output_tokens", models.PositiveIntegerField(default=0, verbose_name="output tokens")),
                (
                    "life",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="consultations",
                        to="lives.life",
                        verbose_name="digital life",
                    ),
                ),
            ],
            options={
                "verbose_name": "consultation",
                "verbose_name_plural": "consultations",
                "ordering": ["-at", "-pk"],
            },
        ),
    ]
