"""Tables that hide rows, in two schemas that differ in nothing but those rows.

They have no statistics and the same size, so a query gets one plan for both.
"""

from datatypes import INT4, PLAIN_TEXT
from relations import Column, Table
from values import Spread

ROWS = 450
KEYS = 40
IS_VISIBLE = "team = 0 OR id < 0"
POLICIES = {
    "by_policy": IS_VISIBLE,
    "by_subquery": "(SELECT open FROM teams WHERE teams.team = by_subquery.team)",
}


def secret_tables() -> tuple[Table, ...]:
    numbers = tuple(str(n) for n in range(KEYS))
    repeats = Spread(ROWS // KEYS, ROWS * ROWS // KEYS, 0)
    columns = (
        Column("id", INT4, Spread(1, ROWS, 0), numbers),
        Column("k", INT4, repeats, numbers),
        Column("note", PLAIN_TEXT, repeats, tuple(f"k{n}" for n in numbers)),
    )
    names = (*POLICIES, "by_view")
    return tuple(Table(name, columns, ROWS, is_view=True) for name in names)


def create_secrets(schema: str, hidden_key: str, hidden_note: str) -> list[str]:
    rows = (
        f"SELECT id, (id % 3 = 1)::int AS team, "
        f"CASE WHEN id % 3 = 1 THEN {hidden_key} ELSE id % {KEYS} END AS k, "
        f"CASE WHEN id % 3 = 1 THEN '{hidden_note}' ELSE 'k' || id % {KEYS} END AS note "
        f"FROM generate_series(1, {ROWS}) id"
    )
    script = [
        f"CREATE TABLE {schema}.{name} WITH (autovacuum_enabled = off) AS {rows};"
        for name in (*POLICIES, "behind_view")
    ]
    script.append(f"CREATE VIEW {schema}.teams AS SELECT 0 AS team, true AS open;")
    for name, policy in POLICIES.items():
        policy = policy.replace("FROM teams", f"FROM {schema}.teams")
        script += [
            f"ALTER TABLE {schema}.{name} ENABLE ROW LEVEL SECURITY;",
            f"CREATE POLICY visible ON {schema}.{name} USING ({policy});",
        ]
    script.append(
        f"CREATE VIEW {schema}.by_view WITH (security_barrier) AS "
        f"SELECT * FROM {schema}.behind_view WHERE {IS_VISIBLE};"
    )
    return script
