"""Each life gets the text that it is found by."""

from typing import Any

from django.db import migrations

from lives.models import search_text_of


def forwards(apps: Any, _editor: Any) -> None:
    lives = apps.get_model("lives", "Life").objects
    for life in lives.all():
        lives.filter(pk=life.pk).update(search_text=search_text_of(life))


class Migration(migrations.Migration):
    dependencies = [("lives", "0002_upkeep")]
    operations = [migrations.RunPython(forwards, migrations.RunPython.noop)]
