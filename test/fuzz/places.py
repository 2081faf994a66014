"""Places for a query other than the top of its statement."""

from dataclasses import replace

from joins import JoinBuilder
from statements import Draft

CHECKSUM = 'sum(hashtext(whole::text COLLATE "C"))'


def condensed(sql: str) -> str:
    return f"SELECT count(*), {CHECKSUM} FROM ({sql}) whole"


def in_subplan(builder: JoinBuilder, draft: Draft) -> Draft:
    """The leader finds such a plan outside the main tree; its workers do not."""
    if builder.rng.random() < 0.5:
        builder.traits.add("in a scalar subquery")
        value = f"SELECT ROW(count(*), {CHECKSUM}) FROM ({draft.sql}) whole"
        return replace(draft, sql=f"SELECT ({value})")
    builder.traits.add("in a CTE")
    builder.ctes.append(f"placed AS MATERIALIZED ({draft.sql})")
    return replace(draft, sql="SELECT * FROM placed")


def with_growing_limit(builder: JoinBuilder, sorted_sql: str) -> str:
    """The first rows, for several limits.  No bound may outlast its scan."""
    rng = builder.rng
    builder.traits.add("growing LIMIT")
    builder.is_rescanned = True
    limits = [rng.choice((1, 1, 2, 5)), rng.choice((10, 50, "NULL"))]
    limits += rng.choice(([], [], [0], [3], [1000]))
    rows = ", ".join(f"({limit}::int4)" for limit in limits)
    return (
        f"SELECT wanted.n, top.* FROM (VALUES {rows}) wanted(n), "
        f"LATERAL ({sorted_sql} LIMIT wanted.n) top"
    )
