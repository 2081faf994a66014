"""Joins under UPDATE, DELETE, MERGE, INSERT and row locks.  All are rolled back."""

from joins import JoinBuilder, where_clause
from queries import outputs, random_join
from relations import Relation
from statements import SERIAL, Draft, Errors


def changing(table: str, sql: str, errors: Errors = Errors.NONE) -> Draft:
    contents = (
        "SET LOCAL hashrel.enabled = off",
        f'SELECT count(*), sum(hashtext(t::text COLLATE "C")) FROM {table} t',
    )
    return Draft(sql, after=contents, settings=SERIAL, errors=errors, written=(table,))


def upsert(builder: JoinBuilder) -> Draft:
    source, rest = random_join(builder, 400)
    key = builder.rng.choice(source.integers).sql
    return changing(
        "totals",
        f"INSERT INTO totals SELECT coalesce({key} % 100, 0), count(*) FROM {rest} "
        "GROUP BY 1 ON CONFLICT (k) DO UPDATE SET n = totals.n + excluded.n",
    )


def merge(builder: JoinBuilder, target: Relation, source: Relation, on: str) -> str:
    """Fails if two rows of the source would change one row of the target."""
    rng = builder.rng
    number = rng.choice(source.integers).sql
    actions = [
        f"WHEN MATCHED AND {builder.conditions.on_relation(target)} THEN DELETE",
        f"WHEN MATCHED THEN UPDATE SET id = {number} % 1000",
        f"WHEN NOT MATCHED THEN INSERT (id) VALUES ({number} % 1000)",
    ]
    chosen = [action for action in actions if rng.random() < 0.7] or actions
    return f"MERGE INTO {target.sql} USING {source.sql} ON {on} {' '.join(chosen)}"


def write_query(builder: JoinBuilder) -> Draft:
    rng = builder.rng
    form = rng.choices(
        ("UPDATE", "DELETE", "MERGE", "FOR UPDATE", "INSERT"), (32, 20, 25, 15, 8)
    )[0]
    builder.traits.add(form)
    table = rng.choice(builder.schema.writable_tables)
    target = builder.scan(table)
    max_rows = rng.choice((100, 400, 1000))
    if form == "INSERT":
        return upsert(builder)
    # A null-safe FULL JOIN fails wherever hashrel may decline it.
    null_safe_share, builder.null_safe_share = builder.null_safe_share, 0
    source = builder.tree(rng.choice((1, 1, 2)), max_rows, rng.choice((0, 1)))
    builder.null_safe_share = null_safe_share
    keys = builder.keys(target, source, max_rows)
    if not keys:
        return upsert(builder)

    terms = [key.condition(rng, reference_must_hash=False) for key in keys]
    if rng.random() < 0.3:
        terms.append(builder.conditions.residual(target, source))
    if form == "MERGE":
        sql = merge(builder, target, source, " AND ".join(terms))
        return changing(table.name, sql, Errors.CERTAIN)

    where = where_clause(terms + builder.filters(target, max_rows, depth=1))
    alias = target.sql.split()[1]
    # A row that joins twice is changed once, by either partner.
    known = source if keys[0].has_one_partner or form == "FOR UPDATE" else target
    columns = [*rng.sample(target.columns, 2), rng.choice(known.columns)]
    printed = ", ".join(column.printed for column in columns)
    if form == "FOR UPDATE":
        lock = rng.choice(("UPDATE", "SHARE", "NO KEY UPDATE"))
        printed += f", {outputs(rng, source)[0]}"
        sql = f"SELECT {printed} FROM {target.sql}, {source.sql}{where}"
        return Draft(f"{sql} FOR {lock} OF {alias}", settings=SERIAL)
    if form == "DELETE":
        sql = f"DELETE FROM {target.sql} USING {source.sql}"
    else:
        changes = f"id = {rng.choice(known.integers).sql} % 1000"
        sql = f"UPDATE {target.sql} SET {changes} FROM {source.sql}"
    return changing(table.name, f"{sql}{where} RETURNING {printed}")
