"""Subqueries in FROM.  Each is a Table whose name is the text of its SELECT."""

from dataclasses import replace
from random import Random

from conditions import Conditions
from datatypes import INT8
from relations import Column, Relation, Table
from values import Spread


def as_relation(body: Table, alias: str) -> Relation:
    columns = tuple(c._replace(sql=f"{alias}.{c.sql}") for c in body.columns)
    return Relation(f"({body.name}) {alias}", columns, body.rows)


def select(columns: list[Column], rest: str, rows: int, modifier: str = "") -> Table:
    targets = ", ".join(f"{column.sql} AS x{n}" for n, column in enumerate(columns))
    outputs = tuple(column._replace(sql=f"x{n}") for n, column in enumerate(columns))
    return Table(f"SELECT {modifier}{targets} FROM {rest}", outputs, rows, is_view=True)


def some_columns(rng: Random, source: Relation, most: int = 5) -> list[Column]:
    number = rng.choice(source.integers)
    needed = [number, *source.paddings[:1]]
    others = [column for column in source.columns if column not in needed]
    return needed + rng.sample(others, min(len(others), rng.randint(1, most)))


def representatives(columns: list[Column]) -> list[Column]:
    return [column._replace(is_representative=True) for column in columns]


def positions(columns: list[Column]) -> str:
    return ", ".join(str(n + 1) for n in range(len(columns)))


def counter(sql: str, rows: int) -> Column:
    return Column(sql, INT8, Spread.unknown(rows), ("1", "2", "3"))


def plain(conditions: Conditions, source: Relation, where: str) -> Table:
    fence = conditions.rng.choice(("", "", " OFFSET 0"))
    columns = some_columns(conditions.rng, source)
    return select(columns, source.sql + where + fence, source.rows)


def nested_cte(conditions: Conditions, source: Relation, where: str) -> Table:
    body = plain(conditions, source, where)
    fence = conditions.rng.choice(("", " OFFSET 0"))
    return replace(body, name=f"WITH own AS ({body.name}) SELECT * FROM own{fence}")


def with_placeholders(conditions: Conditions, source: Relation, where: str) -> Table:
    """Outputs that are not NULL by themselves when an outer join finds no match."""
    columns = some_columns(conditions.rng, source)
    for column in conditions.rng.choices(columns, k=2):
        literal = column.datatype.literal(conditions.sample(column))
        if column.datatype.collation or conditions.rng.random() < 0.6:
            sql = f"coalesce({column.sql}, {literal})"
            spread = column.spread.with_nulls_as_a_value()
        else:
            sql, spread = literal, Spread.unknown(source.rows)
        columns.append(column._replace(sql=sql, spread=spread))
    return select(columns, source.sql + where, source.rows)


def grouped(conditions: Conditions, source: Relation, where: str) -> Table:
    rng = conditions.rng
    keys = representatives(rng.sample(source.columns, rng.choice((1, 1, 2))))
    if len(keys) == 1:
        keys = [keys[0]._replace(spread=Spread(1, source.rows, 1))]
    number = rng.choice(source.integers)
    largest = number._replace(
        sql=f"max({number.sql})",
        spread=number.spread.repeated(1, more_nulls=1),
    )
    rest = f"{source.sql}{where} GROUP BY {positions(keys)}"
    return select([*keys, largest, counter("count(*)", source.rows)], rest, source.rows)


def distinct(conditions: Conditions, source: Relation, where: str) -> Table:
    columns = representatives(some_columns(conditions.rng, source, most=2))
    return select(columns, source.sql + where, source.rows, "DISTINCT ")


def limited(conditions: Conditions, source: Relation, where: str) -> Table:
    """Sorted by every column, so that only equal rows can trade places."""
    columns = representatives(some_columns(conditions.rng, source, most=3))
    limit = conditions.rng.choice((1, 10, source.rows // 2, source.rows))
    rest = f"{source.sql}{where} ORDER BY {positions(columns)} LIMIT {limit}"
    return select(columns, rest, min(limit, source.rows))


def windowed(conditions: Conditions, source: Relation, where: str) -> Table:
    rng = conditions.rng
    columns = some_columns(rng, source)
    a, b = rng.choice(columns).sql, rng.choice(columns).sql
    window = rng.choice(
        (
            f"count(*) OVER (PARTITION BY {a})",
            f"rank() OVER (ORDER BY {a})",
            f"dense_rank() OVER (PARTITION BY {a} ORDER BY {b})",
        )
    )
    columns.append(counter(window, source.rows))
    return select(columns, source.sql + where, source.rows)


def guarded(rng: Random, scan: Relation) -> Table:
    """Its integers fail if they are computed ahead of the scan's condition."""
    row_id = scan.row_id
    columns = [
        column._replace(sql=f"({column.sql} + 0 / ({row_id} % 5))")
        for column in rng.choices(scan.integers, k=2)
    ]
    return select(columns, f"{scan.sql} WHERE {row_id} % 5 <> 0", scan.rows)


def union_all(
    rng: Random, first: Relation, first_where: str, second: Relation, second_where: str
) -> Table:
    upper, lower = [], []
    for column in some_columns(rng, first):
        # The same type lets the planner flatten the union into an Append.
        partners = [c for c in second.columns if c.datatype is column.datatype]
        if not partners and column in first.integers:
            partners = second.integers
        if partners:
            partner = rng.choice(partners)
            upper.append(column._replace(spread=column.spread.plus(partner.spread)))
            lower.append(partner.sql)
    table = select(upper, first.sql + first_where, first.rows + second.rows)
    tail = f"SELECT {', '.join(lower)} FROM {second.sql}{second_where}"
    return replace(table, name=f"{table.name} UNION ALL {tail}")


SHAPES = (
    plain,
    plain,
    nested_cte,
    with_placeholders,
    with_placeholders,
    grouped,
    distinct,
    limited,
    windowed,
)
