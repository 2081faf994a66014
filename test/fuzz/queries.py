"""Queries whose rows are compared: a join, and what is printed of it."""

from dataclasses import replace
from random import Random

import subqueries
from datatypes import NUMERIC
from expressions import Expressions
from joins import SCALAR_AGGREGATES, JoinBuilder, where_clause
from places import condensed, with_growing_limit
from relations import Relation
from statements import Draft
from tables import PARTIAL_INDEX_CONDITION

MAX_PRINTED_ROWS = 500


def random_join(builder: JoinBuilder, max_rows: int) -> tuple[Relation, str]:
    """The FROM item, and the text from there to the end of WHERE."""
    rng, chance = builder.rng, builder.rng.random()
    depth = rng.choice((0, 0, 0, 1, 1, 1, 2))
    terms = []
    if chance < (0.12 if builder.should_spill else 0.3):
        source = builder.tree(rng.choice((1, 1, 1, 2)), max_rows, depth)
        for _ in range(rng.choice((1, 1, 1, 2))):
            terms.append(builder.sublink(source, max_rows, max(depth - 1, 0)))
    elif chance < 0.45 and not builder.should_spill:
        source = builder.star(rng.choice((1, 2, 2, 3, 4)), max_rows)
    else:
        inputs = rng.choices((2, 3, 4, 5), (70, 22, 6, 2))[0]
        source = builder.tree(inputs, max_rows, depth)
    terms += builder.filters(source, max_rows, depth)
    if builder.conditions.outer_value and rng.random() < 0.6:
        terms.append(builder.conditions.on_outer_value(source))
    rng.shuffle(terms)
    return source, source.sql + where_clause(terms)


def outputs(rng: Random, source: Relation) -> list[str]:
    wanted = min(len(source.columns), rng.choice((1, 2, 3, 4, 6, 12)))
    columns = rng.sample(source.columns, wanted)
    printed = [column.printed for column in columns if column not in source.paddings]
    printed += [f"hashtext({column.sql})" for column in source.paddings]
    if source.extras and rng.random() < 0.12:
        printed.append(rng.choice(source.extras))
    if rng.random() < 0.2:
        printed.append(Expressions(rng, source).any().sql)
    return printed


def checksum(rng: Random, source: Relation) -> str:
    return f'sum(hashtext(ROW({", ".join(outputs(rng, source))})::text COLLATE "C"))'


def aggregates(rng: Random, source: Relation) -> str:
    chosen = ["count(*)"]
    if rng.random() < 0.15 and not source.paddings:
        return chosen[0]  # no column is needed above the join
    numerics = [c for c in source.columns if c.datatype.family is NUMERIC]
    for column in rng.choices(source.integers + numerics, k=rng.randint(0, 2)):
        chosen.append(f"sum({column.printed})")
    chosen.append(f"count({rng.choice(source.columns).sql})")
    if rng.random() < 0.65 or source.paddings:
        chosen.append(checksum(rng, source))
    return ", ".join(chosen)


def select_from(rng: Random, source: Relation, rest: str) -> str:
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


def plain_select(builder: JoinBuilder) -> Draft:
    return Draft(select_from(builder.rng, *random_join(builder, builder.random_size())))


def lookup_select(builder: JoinBuilder) -> Draft:
    """A large table with indexes, joined to so few rows that they may pay."""
    rng, terms = builder.rng, []
    tables = tuple(
        table
        for table in builder.schema.tables
        if any(column.leads_index for column in table.columns)
    )
    if rng.random() < 0.3:
        builder.traits.add("grouped view")
        large = builder.scan(rng.choice(builder.schema.grouped_views))
    else:
        large = builder.random_scan(
            rng.choice((1500, 4000, 4000, 20_000)), bias=3, tables=tables
        )
    row_id = next(column for column in large.columns if column.sql.endswith(".id"))
    if rng.random() < 0.3:
        terms.append(PARTIAL_INDEX_CONDITION.replace("id", row_id.sql))
    indexed = [c for c in large.columns if c.leads_index or rng.random() < 0.15]
    large = replace(large, columns=(*indexed, row_id))
    builder.null_safe_share /= 3

    source = builder.input(rng.choice((12, 12, 12, 60, 60, 300)), depth=1)
    if rng.random() < 0.35 and (keys := builder.keys(source, large, large.rows)):
        terms += [key.condition(rng, reference_must_hash=True) for key in keys]
        rest = f"FROM {large.sql}{where_clause(terms)}"
        value = rng.choice(SCALAR_AGGREGATES).format(row_id.sql)
        test = rng.choice(
            (
                f"EXISTS (SELECT {rest})",
                f"EXISTS (SELECT {rest})",
                f"(EXISTS (SELECT {rest}))::int = 1",
                f"coalesce((SELECT {value} {rest}), 7) % 2 = 1",
            )
        )
        terms = [rng.choice(("", "NOT ")) + test]
    else:
        joined = builder.joined_to(
            source, large, rng.choice(("INNER", "INNER", "LEFT"))
        )
        terms = terms if joined is not source else []
        source = joined
    if rng.random() < 0.2:
        source = builder.joined_to(source, builder.random_scan(300))
    terms += builder.filters(source, 100, 0)
    return Draft(select_from(rng, source, source.sql + where_clause(terms)))


def subquery_select(builder: JoinBuilder) -> Draft:
    """Subqueries that stock runs as subplans: in the select list, WHERE or HAVING."""
    rng, chance = builder.rng, builder.rng.random()
    max_rows = 400 if builder.should_spill else rng.choice((12, 60, 100, 400))
    source = builder.tree(rng.choice((1, 1, 2)), max_rows, rng.choice((0, 0, 1)))
    terms = builder.filters(source, max_rows, 0)
    test = rng.choice(("> 0", "= 0", "< 20", "IS NULL"))
    if chance < 0.4:
        terms.insert(
            rng.randint(0, len(terms)), f"{builder.subquery_value(source)} {test}"
        )
        return Draft(select_from(rng, source, source.sql + where_clause(terms)))
    rest = source.sql + where_clause(terms)
    if chance < 0.5:
        key = rng.choice(source.integers)
        value = builder.subquery_value(replace(source, columns=(key,)))
        groups = f"GROUP BY {key.sql} HAVING {value} {test}"
        return Draft(f"SELECT {key.sql}, count(*) FROM {rest} {groups}")
    values = [builder.subquery_value(source) for _ in range(rng.choice((1, 1, 2)))]
    return Draft(f"SELECT {', '.join(outputs(rng, source) + values)} FROM {rest}")


def random_driver(rng: Random) -> str:
    choices = ("0", "0", "1", "2", "5", "40", "700", "-3", "100000", "NULL::int4")
    rows = ", ".join(f"({v})" for v in rng.choices(choices, k=rng.randint(2, 4)))
    return f"(VALUES {rows}) outer_row(v)"


def rescanned_select(builder: JoinBuilder) -> Draft:
    builder.is_rescanned = True
    sizes = (400,) if builder.should_spill else (100, 100, 100, 400, 400, 1500)
    select = top_rows if builder.rng.random() < 0.2 else for_each_outer_row
    return Draft(select(builder, builder.rng.choice(sizes)))


def top_rows(builder: JoinBuilder, max_rows: int) -> str:
    """Sorted by every column, so that only equal rows can trade places."""
    source, rest = random_join(builder, max_rows)
    columns = subqueries.some_columns(builder.rng, source, most=3)
    printed = ", ".join(c.printed for c in subqueries.representatives(columns))
    sql = f"SELECT {printed} FROM {rest} ORDER BY {subqueries.positions(columns)}"
    return condensed(with_growing_limit(builder, sql))


def for_each_outer_row(builder: JoinBuilder, max_rows: int) -> str:
    """A join that runs again for each of a few values of an outer query."""
    rng = builder.rng
    driver = random_driver(rng)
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
    if chance < 0.75 or source.rows > MAX_PRINTED_ROWS // 2:
        inner = f"SELECT {aggregates(rng, source)} FROM {rest}"
    else:
        # Once flattened, a FULL JOIN cannot refer to the outer row.
        is_flat = "FULL JOIN" not in rest and rng.random() < 0.5
        fence = "" if is_flat else " OFFSET 0"
        inner = f"SELECT {', '.join(outputs(rng, source))} FROM {rest}{fence}"
    return f"SELECT * FROM {driver} LEFT JOIN LATERAL ({inner}) inner_rows ON true"
