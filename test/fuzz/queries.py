"""Whole queries: a join, what is printed of it, and how it is run."""

from dataclasses import dataclass
from random import Random

from datatypes import NUMERIC
from joins import JoinBuilder, where_clause
from keys import as_reference, as_tested
from relations import Relation, Table

MAX_PRINTED_ROWS = 5000


@dataclass(frozen=True)
class Statement:
    """A SELECT, or the EXECUTE of one with the PREPARE that must come first."""

    sql: str
    prepare: str = ""


@dataclass(frozen=True)
class Query:
    tested: Statement
    # The same, except for null-safe keys that stock cannot join or joins slowly.
    reference: Statement
    largest_input: int
    is_rescanned: bool
    has_null_safe_full_join: bool
    may_be_gated: bool


def random_query(rng: Random, tables: tuple[Table, ...]) -> Query:
    builder = JoinBuilder(rng, tables)
    is_rescanned = rng.random() < 0.13
    if is_rescanned:
        sql = rescanned_select(builder, rng.choices((100, 1000, 4000), (60, 36, 4))[0])
    else:
        max_rows = rng.choices((100, 400, 1500, 5000, 50_000), (18, 32, 28, 21, 1))[0]
        sql = plain_select(builder, max_rows)
    if builder.ctes:
        sql = f"WITH {', '.join(builder.ctes)} {sql}"

    def statement(text: str) -> Statement:
        parameters = builder.conditions.parameters
        if not parameters:
            return Statement(text)
        types = ", ".join(datatype.name for datatype, _ in parameters)
        values = ", ".join(datatype.literal(value) for datatype, value in parameters)
        return Statement(f"EXECUTE q({values})", f"PREPARE q({types}) AS {text}")

    return Query(
        statement(as_tested(sql)),
        statement(as_reference(sql)),
        builder.largest_input,
        is_rescanned,
        builder.has_null_safe_full_join,
        builder.conditions.may_be_gated,
    )


def random_join(builder: JoinBuilder, max_rows: int) -> tuple[Relation, str]:
    """The FROM item, and the text from there to the end of WHERE."""
    rng, chance = builder.rng, builder.rng.random()
    depth = rng.choice((0, 1, 1, 2))
    terms = []
    if chance < 0.3:
        source = builder.tree(rng.choice((1, 1, 1, 2)), max_rows, depth)
        for _ in range(rng.choice((1, 1, 1, 2))):
            terms.append(builder.sublink(source, max_rows, max(depth - 1, 0)))
    elif chance < 0.47:
        source = builder.star(rng.randint(1, 4), max_rows)
    else:
        inputs = rng.choices((2, 3, 4, 5), (55, 28, 12, 5))[0]
        source = builder.tree(inputs, max_rows, depth)
    terms += builder.filters(source, max_rows, depth)
    if builder.conditions.outer_value and rng.random() < 0.6:
        terms.append(builder.conditions.on_outer_value(source))
    rng.shuffle(terms)
    return source, source.sql + where_clause(terms)


def outputs(rng: Random, source: Relation) -> list[str]:
    wanted = min(len(source.columns), rng.choice((1, 2, 3, 4, 6, 12)))
    printed = [column.printed for column in rng.sample(source.columns, wanted)]
    if source.extras and rng.random() < 0.12:
        printed.append(rng.choice(source.extras))
    if rng.random() < 0.15:
        a, b = rng.choices(source.integers, k=2)
        printed.append(f"coalesce({a.sql} # {b.sql}, -1)")
    return printed


def checksum(rng: Random, source: Relation) -> str:
    return f'sum(hashtext(ROW({", ".join(outputs(rng, source))})::text COLLATE "C"))'


def aggregates(rng: Random, source: Relation) -> str:
    chosen = ["count(*)"]
    if rng.random() < 0.15:
        return chosen[0]  # no column is needed above the join
    numerics = [c for c in source.columns if c.datatype.family is NUMERIC]
    for column in rng.choices(source.integers + numerics, k=rng.randint(0, 2)):
        chosen.append(f"sum({column.printed})")
    chosen.append(f"count({rng.choice(source.columns).sql})")
    if rng.random() < 0.65:
        chosen.append(checksum(rng, source))
    return ", ".join(chosen)


def plain_select(builder: JoinBuilder, max_rows: int) -> str:
    rng = builder.rng
    source, rest = random_join(builder, max_rows)
    chance = rng.random()
    if chance < 0.06:
        limit = rng.choice((1, 7, 300, 2000))
        columns = ", ".join(outputs(rng, source))
        return f"SELECT count(*) FROM (SELECT {columns} FROM {rest} LIMIT {limit}) cut"
    if chance < 0.14:
        group = f"{rng.choice(source.integers).sql} % 11"
        return f"SELECT {group}, {aggregates(rng, source)} FROM {rest} GROUP BY 1"
    if chance < 0.6 and source.rows <= MAX_PRINTED_ROWS:
        return f"SELECT {', '.join(outputs(rng, source))} FROM {rest}"
    return f"SELECT {aggregates(rng, source)} FROM {rest}"


def rescanned_select(builder: JoinBuilder, max_rows: int) -> str:
    """A join that runs again for each of a few values of an outer query."""
    rng = builder.rng
    choices = ("0", "0", "1", "2", "5", "40", "700", "-3", "100000", "NULL::int4")
    rows = ", ".join(f"({v})" for v in rng.choices(choices, k=rng.randint(2, 5)))
    driver = f"(VALUES {rows}) outer_row(v)"
    if rng.random() < 0.25:
        # With no parameter the join may be parallel, and so is rescanned under Gather.
        source, rest = random_join(builder, max_rows)
        inner = f"SELECT {aggregates(rng, source)} FROM {rest}"
        return f"SELECT * FROM {driver} LEFT JOIN ({inner}) inner_rows ON true"

    builder.conditions.outer_value = "outer_row.v"
    builder.conditions.may_be_gated = True
    source, rest = random_join(builder, max_rows)

    chance = rng.random()
    if chance < 0.3:
        return f"SELECT v, (SELECT {checksum(rng, source)} FROM {rest}) FROM {driver}"
    if chance < 0.45:
        # Each scan is abandoned part of the way through.
        cut = f"SELECT FROM {rest} LIMIT {rng.choice((1, 5, 100))}"
        return f"SELECT v, (SELECT count(*) FROM ({cut}) cut) FROM {driver}"
    if chance < 0.75 or source.rows > MAX_PRINTED_ROWS // 5:
        inner = f"SELECT {aggregates(rng, source)} FROM {rest}"
    else:
        # Once flattened, a FULL JOIN cannot refer to the outer row.
        is_flat = "FULL JOIN" not in rest and rng.random() < 0.5
        fence = "" if is_flat else " OFFSET 0"
        inner = f"SELECT {', '.join(outputs(rng, source))} FROM {rest}{fence}"
    return f"SELECT * FROM {driver} LEFT JOIN LATERAL ({inner}) inner_rows ON true"
