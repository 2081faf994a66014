"""Join trees, their inputs, and the subquery conditions that become joins."""

from dataclasses import replace
from itertools import count
from random import Random

import subqueries
from conditions import COMPARISONS, Conditions
from hazards import Hazard, Hazards
from keys import NESTED_LOOP_PAIRS, Key, random_keys
from partitions import PARTITION_KEY
from relations import Relation, Table
from schema import Schema

COLUMNS_PER_SCAN = 9
JOIN_TYPES = ("INNER", "LEFT", "RIGHT", "FULL")
# Row pairs that stock may have to compare one by one, for each row allowed.
PAIRS_PER_ROW = 30
MAX_PAIRS = 20_000
SCALAR_AGGREGATES = (
    "count(*)",
    "count({0}) + 1",
    "sum({0})",
    "max({0})",
    "coalesce(min({0}), 7)",
    "0.2 * avg({0})",
    "count(DISTINCT {0})",
    "count(*) FILTER (WHERE {0} % 2 = 0)",
)


class JoinBuilder:
    """Makes the parts of one query.

    max_rows bounds the tables and the matches of each join; depth is how many
    more levels of subquery may follow.
    """

    def __init__(self, rng: Random, schema: Schema, should_spill: bool) -> None:
        self.rng = rng
        self.schema = schema
        self.should_spill = should_spill
        self.is_rescanned = False
        self.hazards: Hazards | None = None
        # What the query has that is worth counting.
        self.traits: set[str] = set()
        self.conditions = Conditions(rng)
        self.null_safe_share = rng.choices((0, 0.3, 0.9), (75, 15, 10))[0]
        self.has_null_safe_full_join = False
        self.has_guarded_columns = False
        self.largest_input = 0
        self.ctes: list[str] = []
        self.cte_tables: list[Table] = []
        self.aliases = count(1)

    def alias(self) -> str:
        return f"r{next(self.aliases)}"

    def random_size(self) -> int:
        """A value for max_rows."""
        if self.should_spill:
            return 800
        sizes = (100, 400, 1500, 5000, 50_000)
        return self.rng.choices(sizes, (32, 42, 20, 5.7, 0.3))[0]

    def hazard_for(self, source: Relation, chance: float) -> list[str]:
        hazards = self.hazards
        return [hazards.condition(source)] if hazards and hazards.wanted(chance) else []

    def scan(self, table: Table) -> Relation:
        rng, alias = self.rng, self.alias()
        columns = list(table.columns)
        if len(columns) > COLUMNS_PER_SCAN:
            needed = [c for c in columns if c.sql in ("id", "pad", PARTITION_KEY)]
            others = [c for c in columns if c not in needed]
            columns = needed + rng.sample(others, COLUMNS_PER_SCAN - len(needed))
        extras = [f"{alias}::text"]
        if not table.is_view:
            extras += [f"{alias}.ctid", f"{alias}.tableoid::regclass", f"{alias}.xmin"]
        return Relation(
            f"{table.name} {alias}",
            tuple(c._replace(sql=f"{alias}.{c.sql}") for c in columns),
            table.rows,
            tuple(extras),
        )

    def random_scan(
        self, max_rows: int, bias: float = 0.5, tables: tuple[Table, ...] = ()
    ) -> Relation:
        """The higher the bias, the likelier one of the largest tables that fit."""
        fitting = [
            t for t in tables or self.schema.tables if t.rows <= max(max_rows, 12)
        ]
        fitting = [t for t in fitting if t.is_padded == self.should_spill] or fitting
        weights = [(t.rows + 1) ** bias * (0.4 if t.is_view else 1) for t in fitting]
        return self.scan(self.rng.choices(fitting, weights)[0])

    def input(self, max_rows: int, depth: int) -> Relation:
        rng = self.rng
        if depth == 0 or rng.random() < 0.72:
            return self.random_scan(max_rows)
        if rng.random() < 0.15:
            return self.cte_scan(max_rows, depth)
        body = self.subquery(max_rows, depth)
        return subqueries.as_relation(body, self.alias())

    def subquery(self, max_rows: int, depth: int) -> Table:
        rng, chance = self.rng, self.rng.random()
        if chance < 0.1:
            self.has_guarded_columns = True
            return subqueries.guarded(rng, self.random_scan(max_rows))
        source = self.tree(rng.choice((1, 1, 1, 2)), max_rows, depth - 1)
        where = self.where(source, max_rows, depth - 1)
        if chance < 0.25:
            other = self.random_scan(max_rows)
            other_where = self.where(other, max_rows, 0)
            return subqueries.union_all(rng, source, where, other, other_where)
        shape = rng.choice(subqueries.SHAPES)
        if shape is subqueries.grouped:
            self.traits.add("grouped view")
        self.conditions.may_be_gated |= shape is subqueries.with_placeholders
        return shape(self.conditions, source, where)

    def cte_scan(self, max_rows: int, depth: int) -> Relation:
        fitting = [table for table in self.cte_tables if table.rows <= max_rows]
        if fitting:
            return self.scan(self.rng.choice(fitting))
        # The WITH list stands outside the query that is rescanned.
        outer_value, self.conditions.outer_value = self.conditions.outer_value, None
        body = self.subquery(max_rows, depth)
        self.conditions.outer_value = outer_value
        name = f"w{len(self.ctes)}"
        mode = self.rng.choice(("", "MATERIALIZED ", "NOT MATERIALIZED "))
        self.ctes.append(f"{name} AS {mode}({body.name})")
        self.cte_tables.append(replace(body, name=name))
        return self.scan(self.cte_tables[-1])

    def tree(self, inputs: int, max_rows: int, depth: int) -> Relation:
        if inputs == 1:
            return self.input(max_rows, depth)
        on_right = self.rng.randint(1, inputs - 1) if self.rng.random() < 0.35 else 1
        left = self.tree(inputs - on_right, max_rows, depth)
        for _ in range(4):
            right = self.tree(on_right, max_rows, depth)
            if keys := self.keys(left, right, max(max_rows, left.rows)):
                kind = self.rng.choices(JOIN_TYPES, (36, 28, 16, 20))[0]
                return self.join(kind, left, right, keys, max_rows, depth)
        return left

    def joined_to(self, left: Relation, right: Relation, kind: str = "") -> Relation:
        """The join of the two, or only the left if every key matches too often."""
        max_rows = 3 * max(left.rows, right.rows, 30)
        keys = self.keys(left, right, max_rows)
        kind = kind or self.rng.choices(JOIN_TYPES, (55, 20, 20, 5))[0]
        return self.join(kind, left, right, keys, max_rows, 0) if keys else left

    def star(self, dimensions: int, max_rows: int) -> Relation:
        fact = self.random_scan(max_rows, bias=1.5)
        joined = fact
        for _ in range(dimensions * 3):
            dimension = self.input(min(max_rows, 4000), depth=1)
            foreign_keys = replace(joined, columns=joined.columns[: len(fact.columns)])
            if keys := self.keys(foreign_keys, dimension, max(max_rows, joined.rows)):
                kind = self.rng.choices(JOIN_TYPES, (68, 24, 5, 3))[0]
                joined = self.join(kind, joined, dimension, keys[:2], max_rows, 0)
                dimensions -= 1
            if not dimensions:
                break
        return joined

    def keys(self, left: Relation, right: Relation, max_matches: int) -> list[Key]:
        self.largest_input = max(self.largest_input, left.rows, right.rows)
        share = self.null_safe_share
        return random_keys(self.conditions, left, right, max_matches, share)

    def join(
        self,
        kind: str,
        left: Relation,
        right: Relation,
        keys: list[Key],
        max_rows: int,
        depth: int,
    ) -> Relation:
        rng, first = self.rng, keys[0]
        is_small = left.rows * right.rows <= MAX_PAIRS and kind != "FULL"
        others = (
            self.keys(left, right, max_rows) if is_small and rng.random() < 0.12 else []
        )
        if others:
            self.traits.add("OR join")
            first = first.either(others[0])
        kept_left = left.rows if kind in ("LEFT", "FULL") else 0
        kept_right = right.rows if kind in ("RIGHT", "FULL") else 0
        sides = (
            (left, first.matches_per_left_row, kept_right),
            (right, first.matches_per_right_row, kept_left),
        )
        columns = tuple(
            column._replace(spread=column.spread.repeated(max(times, 1), nulls))
            for side, times, nulls in sides
            for column in side.columns
        )
        rows = min(
            first.matches + kept_left + kept_right,
            left.rows * max(first.matches_per_left_row, 1) + kept_right,
            right.rows * max(first.matches_per_right_row, 1) + kept_left,
        )
        joined = Relation("", columns, rows, left.extras + right.extras)

        only_hashrel_can = kind == "FULL" and all(key.is_null_safe for key in keys)
        self.has_null_safe_full_join |= only_hashrel_can
        if only_hashrel_can:
            # Nobody can hash a name under a nondeterministic collation.
            keys = [replace(key, template="{}") for key in keys]
        must_hash = only_hashrel_can or left.rows * right.rows > NESTED_LOOP_PAIRS
        terms = [key.condition(rng, must_hash) for key in keys]
        if others:
            terms[0] = f"({terms[0]} OR {others[0].condition(rng, must_hash)})"
        terms += self.hazardous_key(left, right, first) + self.hazard_for(joined, 0.15)
        for _ in range(rng.choices((0, 1, 2), (70, 25, 5))[0]):
            terms.append(self.conditions.residual(left, right))
        if depth and kind != "FULL" and rng.random() < 0.05:
            terms.append(self.sublink(joined, max_rows, depth - 1))
        rng.shuffle(terms)
        on = " AND ".join(terms)
        return replace(joined, sql=f"({left.sql} {kind} JOIN {right.sql} ON {on})")

    def hazardous_key(self, left: Relation, right: Relation, first: Key) -> list[str]:
        rng, hazards = self.rng, self.hazards
        if not (hazards and hazards.wanted(0.35)):
            return []
        sides = [(left, first.left), (right, first.right)]
        rng.shuffle(sides)
        operator = rng.choice(("=", "=", "IS NOT DISTINCT FROM"))
        zero = f"0 * {rng.choice(sides[1][0].integers).sql}"
        return [f"{hazards.second_key(*sides[0])} {operator} {zero}"]

    def filters(self, source: Relation, max_rows: int, depth: int) -> list[str]:
        unfiltered = 200 if self.should_spill else 55
        wanted = self.rng.choices((0, 1, 2, 3), (unfiltered, 35, 8, 2))[0]
        terms = [self.conditions.on_relation(source) for _ in range(wanted)]
        if depth and self.rng.random() < 0.15:
            terms.append(self.sublink(source, max_rows, depth - 1))
        return terms + self.hazard_for(source, 0.4)

    def where(self, source: Relation, max_rows: int, depth: int) -> str:
        return where_clause(self.filters(source, max_rows, depth))

    def sublink(self, outer: Relation, max_rows: int, depth: int) -> str:
        """A condition with a subquery, on the rows of outer."""
        rng = self.rng
        if rng.random() > (0.3 if self.hazards else 0.1):
            return self.existence(outer, max_rows, depth, is_value=False)
        if rng.random() < 0.5:
            number = rng.choice(outer.integers).sql
            return f"{number} {rng.choice(COMPARISONS)} {self.scalar(outer)}"
        test = self.existence(outer, max_rows, 0, is_value=True)
        return f"({test} OR {self.conditions.on_relation(outer)})"

    def subquery_value(self, outer: Relation) -> str:
        """A number that a subquery gives for each row of outer."""
        if self.rng.random() < 0.55:
            return self.scalar(outer)
        test = self.existence(outer, 1000, 0, is_value=True)
        if self.rng.random() < 0.5:
            return f"({test})::int"
        return f"CASE WHEN {self.conditions.on_relation(outer)} THEN ({test})::int END"

    def scalar(self, outer: Relation) -> str:
        rng = self.rng
        self.traits.add("scalar subquery")
        inner_rows = min(MAX_PAIRS // (outer.rows + 1), 4000)
        inner = self.tree(
            rng.choice((1, 1, 2)) if outer.rows < 30 else 1, inner_rows, 0
        )
        keys = self.keys(outer, inner, MAX_PAIRS)[:2]
        terms = [key.condition(rng, reference_must_hash=False) for key in keys]
        terms += self.filters(inner, inner_rows, 0)
        if rng.random() < 0.1:
            terms.append(self.conditions.residual(outer, inner))
        value, tail = rng.choice(inner.integers).sql, ""
        if self.hazards and self.hazards.wanted(0.4):
            value = self.hazards.number(inner)
        # Without an aggregate, a second row is an error.
        may_fail = self.hazards and self.hazards.kind is Hazard.FAILING
        if not (keys and (keys[0].has_one_partner or may_fail)) or rng.random() < 0.5:
            value = rng.choice(SCALAR_AGGREGATES).format(value)
            tail = rng.choice(("",) * 6 + (" HAVING count(*) <> 1", " GROUP BY ()"))
        return f"(SELECT {value} FROM {inner.sql}{where_clause(terms)}{tail})"

    def existence(
        self, outer: Relation, max_rows: int, depth: int, is_value: bool
    ) -> str:
        """EXISTS, IN or a negation.  If is_value, it will not stand alone in an AND."""
        rng = self.rng
        form = rng.choices(
            ("EXISTS", "NOT EXISTS", "IN", "NOT IN", "NOT (IN)", "<> ALL", "= ALL"),
            (20, 20, 15, 27, 9, 9, 2),
        )[0]
        if is_value:
            self.traits.add("existence as a value")
        is_exists = form.endswith("EXISTS")
        is_correlated = not is_exists and rng.random() < 0.3
        max_pairs = min(max_rows * PAIRS_PER_ROW, MAX_PAIRS)

        # Here stock runs the subquery again, or rereads it, for each outer row.
        if is_correlated or is_value or form.endswith(" ALL"):
            inner_rows = min(max_pairs // (outer.rows + 1), 4000)
            inputs = rng.choice((1, 1, 2)) if outer.rows < 100 else 1
            depth = 0
        else:
            inner_rows = max_rows if is_exists or form == "IN" else min(max_rows, 4000)
            inputs = rng.choice((1, 1, 1, 2))
        inner = self.tree(inputs, inner_rows, depth)
        keys = self.keys(outer, inner, max_pairs)[:3]
        if not keys:
            return self.conditions.on_relation(outer)

        must_hash = outer.rows * inner.rows > NESTED_LOOP_PAIRS
        terms = self.filters(inner, inner_rows, depth)
        if is_exists:
            terms += [key.condition(rng, must_hash) for key in keys]
            if rng.random() < 0.3:
                terms.append(self.conditions.residual(outer, inner))
            return f"{form} (SELECT FROM {inner.sql}{where_clause(terms)})"
        if is_correlated:
            terms = self.correlation(outer, inner) + terms
        # A NULL in a partial match makes stock search its whole hash table.
        if outer.rows * inner.rows > 10 * max_pairs:
            keys = keys[:1]
        return self.membership(form, keys, inner, terms)

    def correlation(self, outer: Relation, inner: Relation) -> list[str]:
        rng = self.rng
        if rng.random() < 0.75:
            keys = self.keys(outer, inner, outer.rows * inner.rows)
            return [key.condition(rng, reference_must_hash=False) for key in keys[:2]]
        a, b = rng.choice(outer.integers), rng.choice(inner.integers)
        return [f"{a.sql} {rng.choice(COMPARISONS)} {b.sql}"]

    def membership(
        self, form: str, keys: list[Key], inner: Relation, terms: list[str]
    ) -> str:
        probes, listed = zip(*(key.operands for key in keys), strict=True)
        # Otherwise one NULL in the list would decide nearly every NOT IN.
        terms = terms + [f"{y} IS NOT NULL" for y in listed if self.rng.random() < 0.6]
        distinct = "DISTINCT " if self.rng.random() < 0.07 else ""
        probe = f"({', '.join(probes)})"
        query = (
            f"(SELECT {distinct}{', '.join(listed)} "
            f"FROM {inner.sql}{where_clause(terms)})"
        )
        if form == "NOT (IN)":
            return f"NOT ({probe} IN {query})"
        return f"{probe} {form} {query}"


def where_clause(terms: list[str]) -> str:
    return f" WHERE {' AND '.join(terms)}" if terms else ""
