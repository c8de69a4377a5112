"""A workspace whose folder's name is not ASCII is called by that name."""

from typing import Any

from django.db import migrations


def forwards(apps: Any, _editor: Any) -> None:
    minds = apps.get_model("senses", "Mind").objects
    for pk, workspace in minds.exclude(workspace=None).values_list("pk", "workspace"):
        name = workspace.replace("\\", "/").rstrip("/").rpartition("/")[2]
        if not name.isascii():
            minds.filter(pk=pk).update(title=name[:100])


class Migration(migrations.Migration):
    dependencies = [("senses", "0004_upkeep")]
    operations = [migrations.RunPython(forwards, migrations.RunPython.noop)]
