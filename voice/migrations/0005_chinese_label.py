from django.apps.registry import Apps
from django.db import migrations

from dsh_web.core.models import system_language


def translate_default_label(apps: Apps, schema_editor: object) -> None:
    """Release 0.1.0 gave everyone the English one."""
    language = apps.get_model("core", "Preferences").objects.values_list("language", flat=True).first()
    if (language or system_language()) == "zh-hans":
        apps.get_model("voice", "VoiceSettings").objects.filter(label="inner voice").update(label="内心独白")


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0001_initial"),
        ("voice", "0004_shown_in_harness"),
    ]

    operations = [
        migrations.RunPython(translate_default_label, migrations.RunPython.noop),
    ]
