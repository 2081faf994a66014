"""Lasting changes between queries, which leave the column cache with old pages.

They keep each table's rows, and move them to other pages.
"""

from random import Random

from schema import Schema

SHARE = 0.15
MOVE = (
    "WITH moved AS (DELETE FROM {table} WHERE id % {step} = {rest} RETURNING *) "
    "INSERT INTO {table} SELECT * FROM moved"
)
CHANGES = {
    ("VACUUM {table}",): 8,
    (MOVE,): 2,
    (MOVE, "VACUUM {table}"): 6,
    ("VACUUM FREEZE {table}",): 1,
    ("VACUUM FULL {table}", "VACUUM {table}"): 1,
    (
        "ALTER TABLE {table} ADD fleeting int DEFAULT 1",
        "ALTER TABLE {table} DROP fleeting",
    ): 0.2,
}


def changes_before(seed: int, number: int, schema: Schema) -> list[str]:
    rng = Random(f"{seed} churn {number}")
    if rng.random() > SHARE:
        return []
    table = rng.choice([table for table in schema.tables if not table.is_view])
    step = rng.choice((3, 50, 1000))
    templates = rng.choices([*CHANGES], [*CHANGES.values()])[0]
    return [
        t.format(table=table.name, step=step, rest=rng.randrange(step))
        for t in templates
    ]
