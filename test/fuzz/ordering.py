"""Queries that sort: limits, first rows, windows, ordered aggregates, set operations.

Where the order of ties would show, the text of the whole row is the last key.
"""

from random import Random

from datatypes import INTEGER, NUMERIC
from joins import JoinBuilder, where_clause
from places import condensed
from queries import MAX_PRINTED_ROWS, random_driver, random_join
from relations import Column
from statements import Draft

LAST_KEY = 'ROW(base.*)::text COLLATE "C"'
DIRECTIONS = ("", "", " DESC", " NULLS FIRST", " DESC NULLS LAST")
COUNTS = ("1", "1", "2", "3", "10", "100", "1500")
RANKS = ("row_number()", "rank()", "dense_rank()")
# These give all ties the same value.
PEER_CALLS = (
    *("rank()", "dense_rank()", "percent_rank()", "cume_dist()", "count(*)"),
    *("sum({number})", "avg({number})", "max({integer})", "stddev({integer})"),
    "count({any}) FILTER (WHERE {integer} % 2 = 0)",
)
ROW_CALLS = (
    *("row_number()", "ntile(3)", "ntile(2000)", "lag({any})", "lead({any}, 2)"),
    *("lag({integer}, 1100, 0)", "first_value({any})", "last_value({any})"),
    *("nth_value({any}, 3)", "bit_xor({integer})", *PEER_CALLS),
)
FRAMES = (
    *("", "", "ROWS UNBOUNDED PRECEDING", "ROWS 2 PRECEDING", "ROWS CURRENT ROW"),
    *("ROWS BETWEEN 70 PRECEDING AND 300 FOLLOWING", "GROUPS 1 PRECEDING"),
    *("ROWS BETWEEN 3 PRECEDING AND 1 PRECEDING", "ROWS 1 PRECEDING EXCLUDE TIES"),
    "ROWS BETWEEN 1 FOLLOWING AND 4 FOLLOWING",
    "ROWS BETWEEN UNBOUNDED PRECEDING AND 2 FOLLOWING",
    "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING",
    "RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
)
ORDERED_CALLS = (
    "percentile_cont(0.3) WITHIN GROUP (ORDER BY {integer})",
    "percentile_disc('{{0,0.5,1}}'::float8[]) WITHIN GROUP (ORDER BY {integer} DESC)",
    "mode() WITHIN GROUP (ORDER BY {integer}) FILTER (WHERE {any} IS NOT NULL)",
    "md5(string_agg({any}::text, ',' ORDER BY {order}))",
    "md5(array_agg({any}::text ORDER BY {order})::text)",
    "md5(jsonb_agg(DISTINCT {integer})::text)",
    "count(*)",
    "count(DISTINCT {any})",
)
SET_OPERATIONS = ("UNION", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL")


class Ordering:
    """Makes one query over a subquery called "base"."""

    def __init__(self, builder: JoinBuilder, max_rows: int) -> None:
        self.builder = builder
        self.rng: Random = builder.rng
        if self.rng.random() < 0.65:
            source = builder.random_scan(max_rows, bias=1)
            rest = source.sql + where_clause(builder.filters(source, max_rows, 0))
        else:
            source, rest = random_join(builder, max_rows)
        count = min(len(source.columns), self.rng.choice((1, 2, 3, 5)))
        chosen = [self.rng.choice(source.integers), *source.paddings[:1]]
        chosen += self.rng.sample(source.columns, count)
        self.rows = source.rows
        self.columns = [c._replace(sql=f"c{n}") for n, c in enumerate(chosen)]
        outputs = ", ".join(f"{c.printed} AS c{n}" for n, c in enumerate(chosen))
        self.base = f"(SELECT {outputs} FROM {rest}) base"

    def some(self, *counts: int) -> list[Column]:
        count = min(self.rng.choice(counts), len(self.columns))
        return self.rng.sample(self.columns, count)

    def order(self, columns: list[Column], *, is_total: bool) -> str:
        keys = [c.sql + self.rng.choice(DIRECTIONS) for c in columns]
        return ", ".join(keys + [LAST_KEY] * is_total)

    def call(self, forms: tuple[str, ...]) -> str:
        def of(*families: object) -> str:
            fitting = [c for c in self.columns if c.datatype.family in families]
            return self.rng.choice(fitting).sql

        return self.rng.choice(forms).format(
            any=self.rng.choice(self.columns).sql,
            integer=of(INTEGER),
            number=of(INTEGER, NUMERIC),
            order=self.order(self.some(0, 1, 2), is_total=True),
        )

    def window(self, partition: list[Column], *, is_total: bool) -> str:
        order = self.order(self.some(0, 1, 1, 2), is_total=is_total)
        parts = [f"PARTITION BY {names(partition)}"] if partition else []
        parts += [f"ORDER BY {order}"] if order else []
        return " ".join(parts + [self.rng.choice(FRAMES)] * is_total)

    def sorted_rows(self) -> str:
        rng, has_ties = self.rng, self.rng.random() < 0.2
        order = self.order(self.some(1, 1, 2, 3), is_total=not has_ties)
        sql = f"SELECT * FROM {self.base} ORDER BY {order}"
        if has_ties:
            return f"{sql} FETCH FIRST {rng.choice(COUNTS)} ROWS WITH TIES"
        sql += rng.choice(("", f" LIMIT {rng.choice(COUNTS)}"))
        sql += rng.choice(("", "", f" OFFSET {rng.choice(COUNTS)}"))
        return f"SELECT row_number() OVER (), * FROM ({sql}) sorted"

    def distinct_on(self) -> str:
        keys = self.some(1, 1, 2)
        others = [c for c in self.some(0, 1, 2) if c not in keys]
        order = self.order(keys + others, is_total=True)
        return f"SELECT DISTINCT ON ({names(keys)}) * FROM {self.base} ORDER BY {order}"

    def first_ranks(self) -> str:
        rng, rank = self.rng, self.rng.choice(RANKS)
        is_total = rank == RANKS[0] or rng.random() < 0.2
        other = self.call(ROW_CALLS if is_total else PEER_CALLS)
        calls = f"{rank} OVER w AS place" + rng.choice(("", "", f", {other} OVER w"))
        window = self.window(self.some(0, 1, 1, 2), is_total=is_total)
        return (
            f"SELECT * FROM (SELECT *, {calls} FROM {self.base} WINDOW w AS ({window}))"
            f" ranked WHERE place {rng.choice(('<=', '<', '='))} {rng.choice(COUNTS)}"
        )

    def windows(self) -> str:
        """Only one window may tell identical rows apart."""
        rng, partition = self.rng, self.some(0, 1, 1, 2)
        calls = [f"{self.call(ROW_CALLS)} OVER w" for _ in range(rng.randint(0, 3))]
        for _ in range(rng.choice((0, 0, 1, 2)) or not calls):
            keys = rng.choice((partition, partition + self.some(1), self.some(0, 1)))
            window = self.window(keys, is_total=False)
            calls.append(f"{self.call(PEER_CALLS)} OVER ({window})")
        outputs = ", ".join(f"{call} AS f{n}" for n, call in enumerate(calls))
        window = self.window(partition, is_total=True)
        return f"SELECT *, {outputs} FROM {self.base} WINDOW w AS ({window})"

    def ordered_aggregates(self) -> str:
        keys = self.some(0, 1, 1, 2)
        calls = [self.call(ORDERED_CALLS) for _ in range(self.rng.randint(1, 3))]
        outputs = [f"{sql} AS f{n}" for n, sql in enumerate(calls + canonical(keys))]
        groups = f" GROUP BY {names(keys)}" if keys else ""
        return f"SELECT {', '.join(outputs)} FROM {self.base}{groups}"

    def set_operation(self) -> str:
        rng, keys = self.rng, self.some(1, 1, 2, 3)

        def arm() -> str:
            test = f"c0 % {rng.randint(2, 5)} {rng.choice(('=', '<>', '<>'))} 0"
            return f"SELECT {names(keys)} FROM {self.base} WHERE {test}"

        sql = arm()
        for _ in range(rng.choice((1, 1, 2))):
            sql += f" {rng.choice(SET_OPERATIONS)} {arm()}"
        outputs = [f"{key} AS f{n}" for n, key in enumerate(canonical(keys))]
        return f"SELECT {', '.join(outputs)} FROM ({sql}) combined"


def names(columns: list[Column]) -> str:
    return ", ".join(column.sql for column in columns)


def canonical(keys: list[Column]) -> list[str]:
    return [key._replace(is_representative=True).printed for key in keys]


SHAPES = (
    *(Ordering.sorted_rows, Ordering.windows) * 2,
    Ordering.distinct_on,
    Ordering.first_ranks,
    Ordering.ordered_aggregates,
    Ordering.set_operation,
)


def ordered_query(builder: JoinBuilder) -> Draft:
    rng = builder.rng
    max_rows = 800 if builder.should_spill else rng.choice((100, 1500, 5000, 5000))
    if not builder.should_spill and rng.random() < 0.08:
        builder.conditions.outer_value = "outer_row.v"
        builder.conditions.may_be_gated = builder.is_rescanned = True
        max_rows = 400
    ordering, shape = Ordering(builder, max_rows), rng.choice(SHAPES)
    builder.traits.add(shape.__name__.replace("_", " "))
    sql = shape(ordering)
    if ordering.rows > MAX_PRINTED_ROWS or builder.should_spill:
        sql = condensed(sql)
    if builder.conditions.outer_value:
        sql = f"SELECT * FROM {random_driver(rng)} LEFT JOIN LATERAL ({sql}) q ON true"
    return Draft(sql)
