"""The index is no model, so it is in no backup. It fills itself as rows are restored."""

from typing import Any

from django.db import migrations

ADD = "INSERT INTO memory_index (rowid, terms) VALUES (new.id, new.terms);"
REMOVE = "INSERT INTO memory_index (memory_index, rowid, terms) VALUES ('delete', old.id, old.terms);"
CREATE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE memory_index USING fts5(terms, content=memory_memory, content_rowid=id, tokenize='porter unicode61')",
        f"CREATE TRIGGER memory_added AFTER INSERT ON memory_memory BEGIN {ADD} END",
        f"CREATE TRIGGER memory_removed AFTER DELETE ON memory_memory BEGIN {REMOVE} END",
        f"CREATE TRIGGER memory_changed AFTER UPDATE OF terms ON memory_memory BEGIN {REMOVE} {ADD} END",
        "INSERT INTO memory_index (memory_index) VALUES ('rebuild')",
    ],
    "postgresql": ["CREATE INDEX memory_index ON memory_memory USING gin (to_tsvector('english', terms))"],
}
DROP = {
    "sqlite": [
        "DROP TRIGGER memory_added",
        "DROP TRIGGER memory_removed",
        "DROP TRIGGER memory_changed",
        "DROP TABLE memory_index",
    ],
    "postgresql": ["DROP INDEX memory_index"],
}
#: Without it, a deleted memory's words stay in the index's pages until they are next merged.
SECURE_DELETE = "INSERT INTO memory_index (memory_index, rank) VALUES ('secure-delete', 1)"


def create(apps: Any, editor: Any) -> None:
    connection = editor.connection
    for statement in CREATE[connection.vendor]:
        editor.execute(statement)
    if connection.vendor == "sqlite" and connection.Database.sqlite_version_info >= (3, 42):
        editor.execute(SECURE_DELETE)


def drop(apps: Any, editor: Any) -> None:
    for statement in DROP[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("memory", "0001_initial")]
    operations = [migrations.RunPython(create, drop)]
