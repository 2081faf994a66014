"""Queries in which workers have a real part.

Elsewhere the leader often finishes a small table before they have started.
"""

from dataclasses import replace

from datatypes import INT4
from hazards import NAME_LEADER
from joins import JoinBuilder
from places import condensed, with_growing_limit
from queries import aggregates
from relations import Column, Relation
from statements import NEEDS_WORKERS, Draft
from values import Spread

MAX_ROWS = 4000
# Unmatched rows are shared out only from a relation of about this size.
MANY_ROWS = 17_000


def large_scan(builder: JoinBuilder) -> Relation:
    return builder.random_scan(MAX_ROWS, bias=2, tables=builder.schema.plain_tables)


def many_rows(builder: JoinBuilder) -> Relation:
    """The planner expects few of them, and so builds on this side."""
    alias = builder.alias()
    sql = f"SELECT id FROM generate_series(1, {MANY_ROWS}) id WHERE id + 0 = id"
    column = Column(f"{alias}.id", INT4, Spread(1, MANY_ROWS, 0))
    return Relation(f"({sql}) {alias}", (column,), MANY_ROWS)


def outer_join(builder: JoinBuilder, slow: Relation) -> str:
    """Nobody may take a row for unmatched while the leader can still match it."""
    rng = builder.rng
    kept = many_rows(builder) if rng.random() < 0.7 else large_scan(builder)
    source = replace(slow, columns=slow.columns + kept.columns)
    value = (
        f"SELECT ROW({aggregates(rng, source)}) "
        f"FROM {slow.sql} {rng.choice(('RIGHT', 'RIGHT', 'FULL'))} JOIN {kept.sql} "
        f"ON {slow.row_id} = {kept.row_id} * {rng.choice((1, 1, 2))}"
    )
    return rng.choice((value, f"SELECT ({value})", f"SELECT ({value})"))


def top_groups(builder: JoinBuilder, slow: Relation) -> str:
    rng = builder.rng
    key = f"{slow.row_id} % {rng.choice((30, 300, 3000))}"
    count, total = (column.sql for column in rng.choices(slow.integers, k=2))
    sql = (
        f"SELECT {key}, count({rng.choice(('', 'DISTINCT '))}{count}), sum({total}) "
        f"FROM {slow.sql} GROUP BY 1 ORDER BY {rng.choice(('1', '3 DESC, 1'))}"
    )
    return condensed(with_growing_limit(builder, sql))


def slow_leader_query(builder: JoinBuilder) -> Draft:
    builder.traits.add(NEEDS_WORKERS)
    scan = large_scan(builder)
    table, alias = scan.sql.split()
    sql = f"(SELECT * FROM {table} WHERE dawdle(id) IS NOT NULL) {alias}"
    slow = replace(scan, sql=sql, extras=())
    select = builder.rng.choice((outer_join, outer_join, top_groups))
    return Draft(select(builder, slow), before=(NAME_LEADER,))
