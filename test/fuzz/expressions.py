"""Typed expressions over the columns of one relation."""

import re
from random import Random

from datatypes import (
    BOOLEAN,
    DATE,
    FLOAT,
    INT8,
    INTEGER,
    NUMERIC,
    OTHER_TYPES,
    TEXT,
    TIMESTAMP,
    TIMESTAMPTZ,
    Family,
)
from relations import Column, Relation
from values import Spread

# In a form, {i} stands for any integer expression, {i1} for the same one at each
# of its uses, and {x} for an expression of the form's own family.
FAMILIES = {
    "i": INTEGER,
    "f": FLOAT,
    "n": NUMERIC,
    "d": DATE,
    "t": TIMESTAMP,
    "z": TIMESTAMPTZ,
    "s": TEXT,
    "b": BOOLEAN,
}
OPERAND = re.compile(r"\{([a-z])(\d?)\}")
COMPARISONS = ("=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM")
UNITS = ("year", "quarter", "month", "day")

Forms = dict[Family, tuple[str, ...]]

OF_ANY_FAMILY = (
    "CASE WHEN {b} THEN {x} ELSE {x} END",
    "CASE WHEN {b} THEN {x} END",
    "CASE {i} % 3 WHEN 0 THEN {x} WHEN 1 THEN {x} ELSE {x} END",
    "coalesce({x}, {x})",
    "nullif({x}, {x})",
    "greatest({x}, {x})",
)
INFALLIBLE: Forms = {
    INTEGER: (
        "{i} % 7",
        "{i} % -1",
        "{i} / 3",
        "{i} % 100 + {i} % 100",
        "{i} % 100 * ({i} % 100)",
        "{i} # {i}",
        "{i}::int8",
        "{b}::int",
        "length({s})",
        "CASE WHEN {i1} BETWEEN -150 AND 150 THEN {i1} * {i1} END",
        "CASE WHEN {i1} <= 0 THEN 0 ELSE {i} / {i1} END",
    ),
    FLOAT: ("{i}::float8", "{i}::float4", "{f}::float8", "{f} + {f}", "- {f}"),
    NUMERIC: (
        "{n} + {n}",
        "{n} - {n}",
        "{n} * {n}",
        "{n} * {i}",
        "{n} * (1 - {n})",
        "{n} / 4",
        "{n} / nullif({n}, 0)",
        "- {n}",
        "abs({n})",
        "round({n}, 1)",
        "{i}::numeric",
        *(f"extract({unit} FROM {{{of}}})" for unit in UNITS for of in "dt"),
        "extract(hour FROM {z})",
    ),
    DATE: ("{t}::date", "{z}::date"),
    TIMESTAMP: tuple(f"date_trunc('{unit}', {{t}})" for unit in (*UNITS, "hour")),
    TIMESTAMPTZ: tuple(f"date_trunc('{unit}', {{z}})" for unit in (*UNITS, "hour")),
    TEXT: (
        "substring({s} FROM 1 FOR 2)",
        "substring({s} FROM 5)",
        "substr({s}, -1, 8)",
        "upper({s})",
        "lower({s})",
        "left({s}, 9)",
        "split_part({s}, 'k', 2)",
        "regexp_replace({s}, '[0-4]', 'X')",
        "jsonb_build_object('a', {s}, 'bb', {i}) ->> 'bb'",
        "{s} || {s}",
        "{i}::text",
    ),
    BOOLEAN: (
        *(f"{{{of}}} {op} {{{of}}}" for op in COMPARISONS for of in "iifnds"),
        *(f"{{{a}}} < {{{b}}}" for a, b in ("in", "if", "dt", "tz", "tt", "dz")),
        *("{b} AND {b}", "{b} OR {b}", "NOT {b}") * 5,
        "{b} IS NOT TRUE",
        "{n} IS NULL",
        "{i} IS NOT NULL",
        "{i} BETWEEN {i} AND {i}",
        "{i} IN (1, 2, 7, {i})",
        "{i} NOT IN (0, 3, NULL)",
        "{n} IN (0, 1.5, 2.00, 'NaN')",
        "{s} IN ('k0', '1', '')",
        "{s} LIKE 'k%'",
        "{s} ILIKE '%K1%'",
        "{s} ~ '^.?[1-5]'",
        "{i} = ANY (ARRAY[{i}, {i}])",
        "{s} NOT LIKE '%_1%'",
    ),
}
FALLIBLE: Forms = {
    INTEGER: (
        *(f"{{i}} {op} {{i}}" for op in "++--**/%"),
        "- {i}",
        "abs({i})",
        "{i}::int2",
        "{i}::int4",
        "{f}::int4",
        "{n}::int8",
        "{d} - {d}",
    ),
    FLOAT: ("{f} * {f}", "{f} / {f}", "{f} * 1e300", "{f}::float4", "{n}::float8"),
    NUMERIC: ("{n} / {n}", "{n} % {n}", "{n}::numeric(12, 3)", "{n}::numeric(38, -1)"),
    DATE: ("{d} + {i}::int4", "{d} - 30"),
    TIMESTAMP: ("{d}::timestamp", "{t} + interval '1 month'", "{d} - interval '9 h'"),
    TIMESTAMPTZ: ("{t}::timestamptz", "date_trunc('month', {d})"),
    TEXT: ("substring({s} FROM 2 FOR ({i} % 50)::int4)",),
    BOOLEAN: ("{i1} <> 0 AND 100 / {i1} > 1", "{i1} = 0 OR 100 / {i1} > 1"),
}
LITERALS: Forms = {
    INTEGER: (
        *("0", "1", "2", "7", "100", "(-1)", "3::int2", "5::int8", "NULL::int4"),
        *("32767::int2", "2147483647", "9223372036854775807"),
    ),
    FLOAT: ("0.5::float8", "3::float4", "0.1::float8", "'-0'::float8", "'NaN'::float4"),
    NUMERIC: (
        *("0::numeric", "1.50", "0.001", "(-2.5)", "100.0", "'NaN'::numeric"),
        *("1e18", "1e-20", "9" * 38 + "::numeric"),
    ),
    DATE: ("date '2000-02-29'", "date '1999-12-31'", "date 'infinity'"),
    TIMESTAMP: ("timestamp '2000-01-01'", "timestamp '1999-12-31 23:59:59.999999'"),
    TIMESTAMPTZ: ("timestamptz '2000-04-02 07:00+00'", "timestamptz '-infinity'"),
    TEXT: ("text 'k1'", "text ''", "text 'é'"),
    BOOLEAN: ("true", "false", "NULL::bool"),
}
# For a relation that has no column of the family.
FROM_INTEGER = {
    FLOAT: "({} / 8::float8)",
    NUMERIC: "({} * 0.01)",
    DATE: "(date '1999-12-20' + ({} % 5000)::int4)",
    TIMESTAMP: "(timestamp '1999-12-20' + {} % 9000 * interval '7 h')",
    TIMESTAMPTZ: "(timestamptz '2000-03-20' + {} % 9000 * interval '1 h')",
    TEXT: "('k' || {})",
    BOOLEAN: "({} % 3 = 0)",
}
# Of a result's type, only the family matters.
RESULT_TYPES = {datatype.family: datatype for datatype in (INT8, *OTHER_TYPES)}


class Expressions:
    def __init__(
        self,
        rng: Random,
        source: Relation,
        may_fail: bool = False,
        outer_value: str | None = None,
    ) -> None:
        self.rng = rng
        self.source = source
        self.may_fail = may_fail
        self.outer_value = outer_value
        self.columns = [
            column
            for column in source.columns
            if column.datatype.family in LITERALS
            and (column.datatype.family is INTEGER or not column.is_representative)
        ]

    def of(self, family: Family, depth: int) -> str:
        """An expression that names a column, and needs no parentheses."""
        rng, chance = self.rng, self.rng.random()
        if depth <= 0:
            return self.column(family)
        if self.may_fail and chance < 0.3:
            form = rng.choice(FALLIBLE[family])
        else:
            form = rng.choice(OF_ANY_FAMILY if chance > 0.78 else INFALLIBLE[family])
        operands: dict[str, str] = {}

        def operand(match: re.Match[str]) -> str:
            if match[2] and match[0] in operands:
                return operands[match[0]]
            wanted = FAMILIES.get(match[1], family)
            if operands and rng.random() < 0.35:
                sql = self.constant(wanted)
            else:
                sql = self.of(wanted, depth - rng.randint(1, 2))
            operands[match[0]] = sql
            return sql

        return f"({OPERAND.sub(operand, form)})"

    def column(self, family: Family) -> str:
        fitting = [c for c in self.columns if c.datatype.family is family]
        if fitting:
            return self.rng.choice(fitting).sql
        return FROM_INTEGER[family].format(self.column(INTEGER))

    def constant(self, family: Family) -> str:
        if family is INTEGER and self.outer_value and self.rng.random() < 0.6:
            return self.outer_value
        return self.rng.choice(LITERALS[family])

    def any(self, families: tuple[Family, ...] = (*LITERALS,)) -> Column:
        """An expression, mostly of a family that the relation has columns of."""
        present = [c for c in self.columns if c.datatype.family in families]
        if present and self.rng.random() < 0.7:
            family = self.rng.choice(present).datatype.family
        else:
            family = self.rng.choice(families)
        sql = self.of(family, self.rng.choice((0, 1, 1, 2, 3)))
        return Column(sql, RESULT_TYPES[family], Spread.unknown(self.source.rows))
