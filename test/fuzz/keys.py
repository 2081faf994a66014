"""Join keys: pairs of expressions whose equality can be hashed."""

import re
from dataclasses import dataclass, replace
from random import Random

from conditions import Conditions, comparable_columns
from datatypes import CASELESS_TEXT, INTEGER
from relations import Column, Relation, matching_pairs

# Stock can join on a null-safe key only by a nested loop.  Up to the first
# number of row pairs it is given the same text, and beyond it a hashable one.
NESTED_LOOP_PAIRS = 5000
NULL_SAFE_PAIRS = 5_000_000

ALTERNATIVES = re.compile("«(.*?)¦(.*?)»")


def as_tested(sql: str) -> str:
    return ALTERNATIVES.sub(r"\1", sql)


def as_reference(sql: str) -> str:
    return ALTERNATIVES.sub(r"\2", sql)


@dataclass(frozen=True)
class Key:
    left: Column
    right: Column
    is_null_safe: bool
    # Upper bounds: matches in all, and for one row of each side.
    matches: int
    matches_per_left_row: int
    matches_per_right_row: int
    # Applied to both sides.
    template: str = "{}"

    @property
    def operands(self) -> tuple[str, str]:
        return self.template.format(self.left.sql), self.template.format(self.right.sql)

    @property
    def has_one_partner(self) -> bool:
        """Is it certain that no left row matches twice?"""
        columns = (self.left, self.right)
        is_exact = all(
            c.datatype.family is INTEGER and "(" not in c.sql for c in columns
        )
        return is_exact and self.matches_per_left_row <= 1

    def either(self, other: "Key") -> "Key":
        """This key, with the bounds of a join on it OR the other."""
        return replace(
            self,
            matches=self.matches + other.matches,
            matches_per_left_row=self.matches_per_left_row + other.matches_per_left_row,
            matches_per_right_row=self.matches_per_right_row
            + other.matches_per_right_row,
        )

    def condition(self, rng: Random, reference_must_hash: bool) -> str:
        a, b = self.operands if rng.random() < 0.5 else self.operands[::-1]
        if not self.is_null_safe:
            return f"{a} = {b}"
        tested = rng.choice(
            (
                f"{a} IS NOT DISTINCT FROM {b}",
                f"NOT ({a} IS DISTINCT FROM {b})",
                f"({a} = {b} OR ({a} IS NULL AND {b} IS NULL))",
                f"(({b} IS NULL AND {a} IS NULL) OR {a} = {b})",
            )
        )
        if not reference_must_hash:
            return tested
        # Array equality is hashable, and takes NULL elements as equal.
        widen = self.left.datatype.family.widen
        return f"«{tested}¦ARRAY[{widen.format(a)}] = ARRAY[{widen.format(b)}]»"


def disguised(rng: Random, conditions: Conditions, column: Column) -> Column:
    """The column inside an expression of its own family."""
    literal = column.datatype.literal(conditions.sample(column))
    if column.datatype.family is INTEGER and conditions.outer_value:
        return column._replace(sql=f"({column.sql} # {conditions.outer_value})")
    if rng.random() < 0.6:
        spread = column.spread.with_nulls_as_a_value()
        return column._replace(sql=f"coalesce({column.sql}, {literal})", spread=spread)
    spread = column.spread.repeated(1, more_nulls=column.spread.most_common)
    return column._replace(sql=f"nullif({column.sql}, {literal})", spread=spread)


def preference(left: Column, right: Column) -> float:
    """Favour pairs that have values in common, and the rarer kinds of pair."""
    weight = 1.0 if left.scale == right.scale else 0.03
    if not (left.samples and right.samples):
        weight *= 0.2
    if left.datatype.family is not INTEGER:
        weight *= 3
    if left.is_partition_key or right.is_partition_key:
        weight *= 12 if left.is_partition_key and right.is_partition_key else 3
    if left.leads_index or right.leads_index:
        weight *= 3
    return weight


def random_keys(
    conditions: Conditions,
    left: Relation,
    right: Relation,
    max_matches: int,
    null_safe_share: float,
) -> list[Key]:
    """Up to four keys, the first within max_matches; none if that cannot be had."""
    rng = conditions.rng
    pairs = comparable_columns(left, right)
    weights = [preference(*pair) for pair in pairs]
    if left.rows * right.rows > NULL_SAFE_PAIRS:
        null_safe_share = 0

    def make_key(a: Column, b: Column) -> Key:
        is_null_safe = rng.random() < null_safe_share
        expressions = a.datatype.family.key_expressions
        template = "{}"
        if rng.random() < (0.3 if conditions.outer_value else 0.08):
            if rng.random() < 0.5:
                a = disguised(rng, conditions, a)
            else:
                b = disguised(rng, conditions, b)
        elif is_null_safe and a.datatype is b.datatype is CASELESS_TEXT:
            # Only here: stock's own hashing of a name ignores its collation.
            template = rng.choice(("{}", "{}::name"))
        elif expressions and not is_null_safe and rng.random() < 0.12:
            is_exact = not (a.is_representative or b.is_representative)
            template = rng.choice(expressions) if is_exact else template
        x, y = a.spread, b.spread
        if is_null_safe:
            x, y = x.with_nulls_as_a_value(), y.with_nulls_as_a_value()
        matches = matching_pairs(x, left.rows, y, right.rows)
        return Key(a, b, is_null_safe, matches, y.most_common, x.most_common, template)

    candidates = (make_key(*pair) for pair in rng.choices(pairs, weights, k=12))
    first = next((key for key in candidates if key.matches <= max_matches), None)
    if first is None:
        return []

    # Unrelated keys seldom match all at once, unless their values are few or a
    # table meets itself.
    more = rng.choices((0, 1, 2, 3), (50, 28, 15, 7))[0]
    if not more:
        return [first]
    weights = [
        weight * (likelihood_of_match(a, left.rows, b, right.rows) + 0.001)
        for weight, (a, b) in zip(weights, pairs, strict=True)
    ]
    keys, expected = [first], float(first.matches)
    for a, b in rng.choices(pairs, weights, k=more):
        expected *= likelihood_of_match(a, left.rows, b, right.rows)
        if expected >= 5 or rng.random() < 0.15:
            keys.append(make_key(a, b))
    return keys


def likelihood_of_match(a: Column, a_rows: int, b: Column, b_rows: int) -> float:
    if a.samples == b.samples:
        return 0.3
    return matching_pairs(a.spread, a_rows, b.spread, b_rows) / (a_rows * b_rows + 1)
