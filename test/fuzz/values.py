"""The contents of one column, and what the query generator knows about them."""

from collections import Counter
from random import Random
from typing import NamedTuple

from datatypes import DataType

Values = list[str | None]


class Scale(NamedTuple):
    """Spaces keys out.  Columns of one family and scale have values in common."""

    offset: int = 0
    stride: int = 1

    def at(self, position: int) -> int:
        return self.offset + position * self.stride


class Spread(NamedTuple):
    """Upper bounds on how often a column repeats itself."""

    most_common: int  # rows of one value
    equal_pairs: int  # rows of a join of the column to itself
    nulls: int

    @staticmethod
    def of(values: Values) -> "Spread":
        counts = Counter(values)
        nulls = counts.pop(None, 0)
        pairs = sum(count * count for count in counts.values())
        return Spread(max(counts.values(), default=0), pairs, nulls)

    @staticmethod
    def unknown(rows: int) -> "Spread":
        return Spread(rows, rows * rows, rows)

    def repeated(self, times: int, more_nulls: int = 0) -> "Spread":
        return Spread(
            self.most_common * times,
            self.equal_pairs * times * times,
            self.nulls * times + more_nulls,
        )

    def plus(self, other: "Spread") -> "Spread":
        return Spread(
            self.most_common + other.most_common,
            2 * (self.equal_pairs + other.equal_pairs),
            self.nulls + other.nulls,
        )

    def with_nulls_as_a_value(self) -> "Spread":
        return self.plus(Spread(self.nulls, self.nulls**2, 0)) if self.nulls else self


def random_scale(rng: Random) -> Scale:
    # An offset just under a type's maximum wraps round to its minimum.
    offsets = (0, 0, -40, -(10**6), 2**15 - 30, 2**31 - 30, 2**63 - 30, -(2**63))
    strides = (1, 1, 1, 3, 64, 7919, 1000003, 2**32 + 1, 2**52 + 1)
    return Scale(rng.choice(offsets), rng.choice(strides))


def random_positions(rng: Random, rows: int) -> list[int]:
    shape = rng.choice(("unique", "unique", "uniform", "uniform", "runs", "skewed"))
    if shape == "unique":
        positions = rng.sample(range(rows * rng.choice((1, 1, 2, 5))), rows)
        if rows and rng.random() < 0.2:
            positions[-1] = positions[0]  # uniqueness ends at the last row
        return positions
    span = max(2, rng.choice((3, 20, 200, rows // 8, rows // 2, rows, rows * 2)))
    if shape == "skewed":
        hot, share = rng.randrange(3), rng.choice((0.1, 0.5, 0.95))
        return [
            hot if rng.random() < share else int(span * rng.random() ** 2)
            for _ in range(rows)
        ]
    positions = rng.choices(range(span), k=rows)
    return sorted(positions) if shape == "runs" else positions


def random_values(rng: Random, datatype: DataType, scale: Scale, rows: int) -> Values:
    positions = random_positions(rng, rows)
    texts = {position: datatype.render(scale.at(position)) for position in {*positions}}
    values: Values = [texts[position] for position in positions]
    if not rows:
        return values
    # Extremes make any range sparse, so most integer columns go without.
    if rng.random() < (0.3 if datatype.family.name == "integer" else 0.7):
        # Long values are slow, and keep a column from being indexed.
        longest = rng.choice((200, 200, 10_000))
        for extreme in datatype.extremes * rng.choice((1, 1, 2)):
            if rng.random() < 0.7 and len(extreme) <= longest:
                values[rng.randrange(rows)] = extreme
    nulls = rng.choices((0, 1, rows // 20, rows // 3, rows), (40, 12, 30, 16, 2))[0]
    for row in rng.sample(range(rows), nulls):
        values[row] = None
    return values


def respelled(rng: Random, datatype: DataType, values: Values) -> Values:
    respell = datatype.respell
    if respell is None:
        return values
    return [respell(text) if text and rng.random() < 0.3 else text for text in values]
