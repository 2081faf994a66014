"""Conditions on one input, and the constants and parameters that they use."""

from random import Random

from datatypes import BOOLEAN, DATE, DataType
from expressions import Expressions
from relations import Column, Relation

COMPARISONS = ("<", "<=", ">", ">=", "<>")


class Conditions:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.is_prepared = rng.random() < 0.15
        self.parameters: list[tuple[DataType, str | None]] = []
        # An integer of an enclosing query, which changes between rescans.
        self.outer_value: str | None = None
        # Whether the planner may find a condition that names no column.
        self.may_be_gated = False

    def sample(self, column: Column) -> str | None:
        datatype, chance = column.datatype, self.rng.random()
        if chance < 0.02:
            return None
        if chance < 0.1 and datatype.extremes:
            return self.rng.choice(datatype.extremes)
        if chance < 0.85 and column.samples:
            return self.rng.choice(column.samples)
        return datatype.render(column.scale.at(self.rng.randrange(50)))

    def constant(self, column: Column, may_convert: bool = True) -> str:
        rng, datatype, text = self.rng, column.datatype, self.sample(column)
        sql = datatype.literal(text)
        if self.is_prepared and rng.random() < 0.7:
            self.parameters.append((datatype, text))
            self.may_be_gated = True
            sql = f"${len(self.parameters)}"
        foreign = datatype.family.foreign_constants if may_convert else ()
        if foreign and text not in datatype.extremes and rng.random() < 0.3:
            sql = rng.choice(foreign).format(sql)
        if rng.random() < 0.06:
            self.may_be_gated = True
            sql = f"(SELECT {sql})"
        return sql

    def on_column(self, column: Column) -> str:
        rng, name, chance = self.rng, column.sql, self.rng.random()
        patterns = column.datatype.family.like_patterns
        negation = rng.choice(("", "NOT "))
        if patterns and not column.is_representative and rng.random() < 0.25:
            return f"{name} {negation}LIKE '{rng.choice(patterns)}'"
        if chance < 0.45:
            operands = [name, self.constant(column)]
            if rng.random() < 0.2:
                operands.reverse()
            return f" {rng.choice(COMPARISONS)} ".join(operands)
        if chance < 0.52:
            return f"{name} = {self.constant(column)}"
        if chance < 0.62:
            symmetric = rng.choice(("", "SYMMETRIC "))
            low, high = self.constant(column), self.constant(column)
            return f"{name} BETWEEN {symmetric}{low} AND {high}"
        if chance < 0.8:
            # A list takes one type, and not every date fits in a timestamp.
            may_convert = column.datatype.family is not DATE
            length = rng.choice((1, 3, 5, 12))  # from nine up, the server hashes it
            items = (self.constant(column, may_convert) for _ in range(length))
            return f"{name} {negation}IN ({', '.join(items)})"
        if chance < 0.96:
            return f"{name} IS {rng.choice(('', 'NOT ', 'NOT '))}NULL"
        return f"{name} IS DISTINCT FROM {self.constant(column)}"

    def on_relation(self, relation: Relation) -> str:
        rng, chance = self.rng, self.rng.random()
        number = rng.choice(relation.integers).sql
        if self.outer_value and rng.random() < 0.5:
            return self.on_outer_value(relation)
        if chance < 0.15:
            first, second = rng.choices(relation.columns, k=2)
            return f"({self.on_column(first)} OR {self.on_column(second)})"
        if chance < 0.27:
            return f"{number} % {rng.randint(2, 7)} {rng.choice(('=', '<>', '<>'))} 0"
        if chance < 0.3:
            return self.without_columns()
        if chance < 0.45:
            return Expressions(rng, relation).of(BOOLEAN, rng.randint(1, 3))
        return self.on_column(rng.choice(relation.columns))

    def on_outer_value(self, relation: Relation) -> str:
        self.may_be_gated = True
        number = self.rng.choice(relation.integers).sql
        if self.rng.random() < 0.5:
            return f"{number} % 3 = {self.outer_value} % 3"
        return f"{number} {self.rng.choice(COMPARISONS)} {self.outer_value}"

    def without_columns(self) -> str:
        self.may_be_gated = True
        return self.rng.choice(
            (
                "current_user = session_user",
                "current_user <> session_user",
                "(SELECT true)",
                "(SELECT NULL::bool)",
            )
        )

    def residual(self, left: Relation, right: Relation) -> str:
        """A join condition that cannot be hashed."""
        rng, chance = self.rng, self.rng.random()
        if chance < 0.3:
            return self.on_relation(rng.choice((left, right)))
        if chance < 0.45:
            return f"({self.on_relation(left)} OR {self.on_relation(right)})"
        if chance < 0.6:
            a, b = rng.choice(left.integers).sql, rng.choice(right.integers).sql
            return f"({a} # {b}) % {rng.randint(2, 4)} <> 0"
        if chance < 0.7:
            both = Relation("", left.columns + right.columns, 0)
            return Expressions(rng, both).of(BOOLEAN, rng.randint(1, 2))
        first, second = rng.choice(comparable_columns(left, right))
        operator = rng.choice((*COMPARISONS, "IS DISTINCT FROM"))
        return f"{first.sql} {operator} {second.sql}"


def comparable_columns(left: Relation, right: Relation) -> list[tuple[Column, Column]]:
    return [
        (a, b)
        for a in left.columns
        for b in right.columns
        if a.datatype.family is b.datatype.family
    ]
