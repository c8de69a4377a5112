"""Inserting many rows at once, where `bulk_create` would spend most of its time on preparing plain values."""

from collections.abc import Sequence

from django.db import connections, models

#: The database's driver takes the values of these as they are.
PLAIN_FIELDS = (models.CharField, models.TextField, models.FloatField, models.IntegerField, models.BooleanField)


def insert_all(rows: Sequence[models.Model]) -> None:
    """Of one model, and at least one. The rows do not get their primary keys."""
    connection = connections["default"]
    options = rows[0]._meta
    fields = [field for field in options.concrete_fields if not field.primary_key]
    columns = []
    for field in fields:
        values = [getattr(row, field.attname) for row in rows]
        if not isinstance(field, PLAIN_FIELDS):
            values = [field.get_db_prep_save(value, connection) for value in values]
        columns.append(values)
    quote = connection.ops.quote_name
    names = ", ".join(quote(str(field.column)) for field in fields)
    places = ", ".join(["%s"] * len(fields))
    with connection.cursor() as cursor:
        statement = f"INSERT INTO {quote(options.db_table)} ({names}) VALUES ({places})"
        cursor.executemany(statement, list(zip(*columns, strict=True)))
