"""Queries that group: keys, aggregates, FILTER, HAVING, DISTINCT, grouping sets."""

from datatypes import BOOLEAN, DATE, FLOAT, INTEGER, NUMERIC, TEXT, TIMESTAMP
from expressions import Expressions
from joins import JoinBuilder, where_clause
from places import condensed, with_growing_limit
from queries import MAX_PRINTED_ROWS, random_driver, random_join
from relations import Column, Relation
from statements import IN_TABLE_ORDER, Draft, Errors

GROUPING_SETS = (
    "ROLLUP ({all})",
    "CUBE ({all})",
    "GROUPING SETS (({all}), ({last}), ())",
    "GROUPING SETS (({first}), ({last}), ({last}))",
    "{first}, ROLLUP ({last})",
)
# Multiples of a quarter within this range add up exactly in any order.
EXACT_FLOAT = "CASE WHEN abs({0}) BETWEEN 0.25 AND 1e6 THEN {0}::float8 END"


class Grouping:
    """One grouped SELECT.

    If both plans meet the rows in the same order, then sums of floats and the choice
    among equal values must agree too.  Otherwise nothing printed depends on those.
    """

    def __init__(
        self, builder: JoinBuilder, source: Relation, may_fail: bool, is_ordered: bool
    ) -> None:
        self.builder = builder
        self.rng = builder.rng
        self.source = source
        self.is_ordered = is_ordered
        outer_value = builder.conditions.outer_value
        self.values = Expressions(self.rng, source, may_fail, outer_value)

    def printed(self, column: Column) -> str:
        if self.is_ordered:
            return column.sql
        return column._replace(is_representative=True).printed

    def keys(self) -> list[Column]:
        rng, keys = self.rng, self.source.paddings[: self.builder.should_spill]
        for _ in range(rng.choices((0, 1, 2, 3), (18, 47, 25, 10))[0]):
            is_plain = rng.random() < 0.65
            keys.append(
                rng.choice(self.source.columns) if is_plain else self.values.any()
            )
        return keys

    def call(self, function: str, argument: str, may_be_distinct: bool = False) -> str:
        # Stock sorts for DISTINCT, and its sort does not keep the order of rows.
        if may_be_distinct and not self.is_ordered and self.rng.random() < 0.25:
            self.builder.traits.add("DISTINCT")
            argument = f"DISTINCT {argument}"
        sql = f"{function}({argument})"
        if self.rng.random() < 0.2:
            self.builder.traits.add("FILTER")
            sql += f" FILTER (WHERE {self.values.of(BOOLEAN, self.rng.randint(1, 2))})"
        return sql

    def aggregate(self) -> str:
        rng, chance = self.rng, self.rng.random()
        if chance < 0.12:
            return self.call("count", "*")
        if chance < 0.27:
            column = rng.choice((rng.choice(self.source.columns), self.values.any()))
            return self.call("count", column.sql, may_be_distinct=True)
        if chance < 0.62:
            value = self.values.any((INTEGER, NUMERIC, NUMERIC))
            is_integer = value.datatype.family is INTEGER
            return self.call(rng.choice(("sum", "sum", "avg")), value.sql, is_integer)
        if chance < 0.7:
            if self.is_ordered:
                argument = self.values.any((FLOAT,)).sql
            else:
                argument = EXACT_FLOAT.format(self.values.column(FLOAT))
            return self.call(rng.choice(("sum", "avg")), argument)
        if chance < 0.87:
            value = self.values.any((INTEGER, FLOAT, NUMERIC, DATE, TIMESTAMP, TEXT))
            extreme = self.call(rng.choice(("min", "max")), value.sql)
            return self.printed(value._replace(sql=extreme))
        if chance < 0.93:
            function = rng.choice(("bool_and", "bool_or"))
            return self.call(function, self.values.of(BOOLEAN, 2))
        return self.other_aggregate()

    def other_aggregate(self) -> str:
        rng, number = self.rng, self.values.of(INTEGER, 1)
        if rng.random() < 0.6:
            return self.call(rng.choice(("bit_xor", "var_pop", "stddev")), number)
        if self.is_ordered:
            return f"hashtext({self.call('array_agg', number)}::text)"
        if rng.random() < 0.5:
            return f"cardinality({self.call('array_agg', number)})"
        return f"percentile_disc(0.5) WITHIN GROUP (ORDER BY {number})"

    def having(self) -> str:
        rng = self.rng
        self.builder.traits.add("HAVING")
        number = self.values.of(INTEGER, rng.randint(0, 1))
        total = rng.choice(("count(*)", f"sum({number})", f"max({number})"))
        return f" HAVING {total} {rng.choice(('> 1', '% 2 = 0', '< 50', 'IS NULL'))}"

    def select(self, rest: str, may_have_sets: bool) -> tuple[str, int]:
        """The SELECT, and how many columns it has."""
        rng, keys = self.rng, self.keys()
        names = [key.sql for key in keys]
        if keys and rng.random() < 0.12:
            self.builder.traits.add("DISTINCT")
            aliases = [key._replace(sql=f"k{n}") for n, key in enumerate(keys)]
            return (
                f"SELECT {', '.join(map(self.printed, aliases))} "
                f"FROM (SELECT DISTINCT {', '.join(names)} FROM {rest}) "
                f"unique_rows({', '.join(key.sql for key in aliases)})"
            ), len(keys)

        outputs = [self.aggregate() for _ in range(rng.choice((1, 1, 2, 3, 6)))]
        groups = ", ".join(names)
        if keys and may_have_sets and rng.random() < 0.17:
            self.builder.traits.add("grouping sets")
            ends = [names[0], names[-1]]
            form = rng.choice(GROUPING_SETS)
            groups = form.format(all=groups, first=ends[0], last=ends[1])
            keys = keys if "{all}" in form else [keys[0], keys[-1]]
            outputs.append(f"grouping({', '.join(ends)})")
        outputs += map(self.printed, keys)
        sql = f"SELECT {', '.join(outputs)} FROM {rest}"
        sql += f" GROUP BY {groups}" if keys else ""
        return sql + (self.having() if rng.random() < 0.2 else ""), len(outputs)


def grouped_query(builder: JoinBuilder) -> Draft:
    rng, draft = builder.rng, Draft("")
    max_rows = builder.random_size()
    if not builder.should_spill and rng.random() < 0.08:
        builder.conditions.outer_value = "outer_row.v"
        builder.conditions.may_be_gated = builder.is_rescanned = True
        max_rows = min(max_rows, 400)

    is_ordered = rng.random() < 0.22
    if is_ordered or rng.random() < 0.4:
        tables = builder.schema.plain_tables if is_ordered else builder.schema.tables
        source = builder.random_scan(max_rows, bias=1, tables=tables)
        rest = source.sql + where_clause(builder.filters(source, max_rows, 0))
    else:
        source, rest = random_join(builder, max_rows)
    if is_ordered:
        builder.traits.add("order of rows")
        draft.settings = IN_TABLE_ORDER | {"enable_sort": "off", "enable_hashagg": "on"}

    is_sorted = not is_ordered and rng.random() < 0.3
    may_fail = not is_sorted and rng.random() < 0.45
    grouping = Grouping(builder, source, may_fail, is_ordered)
    sql, width = grouping.select(rest, may_have_sets=not (is_sorted or is_ordered))
    if may_fail or is_ordered:
        builder.traits.add("extreme arithmetic")
        draft.errors = Errors.CERTAIN
    if is_sorted:
        # The keys come last, and settle every tie.
        positions = [*range(1, width + 1)][:: rng.choice((1, -1))]
        order = ", ".join(f"{n}{rng.choice(('', ' DESC'))}" for n in positions)
        sql += f" ORDER BY {order}"
        if not builder.is_rescanned and rng.random() < 0.45:
            sql = with_growing_limit(builder, sql)
        else:
            limit = rng.choice(("1", "10", "100", "ALL"))
            sql = f"SELECT row_number() OVER (), * FROM ({sql} LIMIT {limit}) sorted"
    if source.rows > MAX_PRINTED_ROWS or builder.should_spill:
        sql = condensed(sql)
    if builder.conditions.outer_value:
        sql = f"SELECT * FROM {random_driver(rng)} LEFT JOIN LATERAL ({sql}) q ON true"
    draft.sql = sql
    return draft
