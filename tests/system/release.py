"""What a release must leave behind for later ones to be tested against.

`python -m tests.system.release` writes `tests/data/releases/<version>/`. Run it once for each release.
"""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from dsh_web import __version__
from tests.support import DATA, ROOT, eventually
from tests.support.app import App
from tests.support.model import Model
from tests.support.work import DONE, red, say
from tests.system.names import public_names

KEY = "sk-not-for-backups"
LOREBOOK = {"entries": [{"keys": ["lamp"], "content": "It burns oil."}]}
CARD = {"spec": "chara_card_v2", "data": {"name": "Keeper", "description": "A keeper.", "character_book": LOREBOOK}}


def talk(app, text, **who):
    path = f"/conversations/{app.post('/conversations', **who)['id']}"
    app.post(f"{path}/messages", text=text)
    eventually(lambda: {message["state"] for message in app.get(path)["messages"]} == {"done"})


def fill(app):
    """A little of everything. Returns a time just after it."""
    app.start("--no-browser")
    app.python(
        "from senses.history.minds import save_temperament\n"
        "save_temperament(CustomTemperament(name='own', constants={'sensitivity': 2}))"
    )
    app.post("/minds", slug="kept", workspace="/srv/project", remote=True, temperament="own", timezone="Asia/Shanghai")
    app.python(
        "SenseSettings(saved_mind=Mind.objects.get(slug='kept')).save(); Mind.objects.filter(fallback=True).delete()"
    )
    for kind in ("message", "tool_failed", "tool_failed", "praise", "turn_done"):
        app.send(kind)
    app.send("activity", level=0.5)
    for step in (say("It is still broken"), red(), DONE):
        app.send(session="one", **step)
    app.send("reasoning", text="原来是时区写错了。" * 20)
    for arguments in ({"add": "Open 一", "note": "a\nb"}, {"add": "Closed"}, {"resolve": "Closed"}):
        app.post("/tools/sense_unresolved_weight", arguments=arguments)
    for life in ("mentor", "poet"):
        app.post("/lives", id=life, name="创业导师", category="business", tags=["现金流"], persona=f"You are {life}.")
    (card := app.folder / "card.json").write_text(json.dumps(CARD))
    app.run("lives", "import", card)
    app.http.patch("/lives/mentor", json={"memory": True}).raise_for_status()
    app.post("/lives/mentor/memories", memories=[{"text": "面包店三月开业", "pinned": True}])
    talk(app, "Ask @poet", life="mentor")
    talk(app, "Is the lamp lit?", lives=["mentor", "keeper"])
    eventually(lambda: any("Fine." in path.read_text() for path in app.home.glob("inner-voice/*.md")))
    app.python(f"Endpoint.objects.create(name='local', url='http://127.0.0.1:8080/v1', key='{KEY}')")
    return datetime.now(UTC).isoformat()


def observe(app, at):
    return {
        "senses": {mind: app.get(f"/minds/{mind}/senses", at=at) for mind in ("kept", "life-poet")},
        "sessions": app.get("/minds/kept/sessions"),
        "memories": [app.get("/lives/mentor/memories", q=query) for query in ("", "面包")],
        "lore": app.python("print(*LoreEntry.objects.values_list('content', flat=True))"),
        "voice": app.get("/voice"),
        "lives": app.get("/lives"),
        "conversations": [
            app.get(f"/conversations/{each['id']}") for each in app.get("/conversations")["conversations"]
        ],
    }


def without_sentences(value):
    """A later release may word them better."""
    if isinstance(value, dict):
        return {
            key: without_sentences(each)
            for key, each in value.items()
            if key not in ("notes", "tell", "hint", "summary", "reason")
        }
    return value


def main():
    target = DATA / "releases" / __version__
    target.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as folder, Model() as model:
        app = App(Path(folder))
        app.env |= model.env | {"TZ": "UTC", "LANG": "C.UTF-8"}
        try:
            at = fill(app)
            [day_file] = app.home.glob("inner-voice/*.md")
            expected = {"at": at, "seen": without_sentences(observe(app, at)), "day_file": day_file.read_text()}
            promised = {"openapi": app.get("/openapi.json"), "tools": app.get("/tools")["tools"]}
            app.run("backup", target / "backup.zip")
            app.stop()
        finally:
            app.close()
        with closing(sqlite3.connect(app.data / "db.sqlite3")) as database:
            database.execute("VACUUM")
        shutil.copytree(
            app.home, target / "home", ignore=shutil.ignore_patterns("*.lock", "secret-key", "connection.json")
        )
    for name, content in (("expected", expected), ("api", promised), ("names", public_names(ROOT))):
        (target / f"{name}.json").write_text(json.dumps(content, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main()
