"""What may stand in a FROM list, with upper bounds that keep joins small."""

from dataclasses import dataclass
from math import isqrt
from typing import NamedTuple

from datatypes import INTEGER, PADDING, DataType
from values import Scale, Spread


class Column(NamedTuple):
    sql: str
    datatype: DataType
    spread: Spread
    samples: tuple[str, ...] = ()
    scale: Scale = Scale()
    is_partition_key: bool = False
    leads_index: bool = False
    # Grouping kept any one of several equal values, such as 1.0 and 1.00, so
    # nothing may depend on which.
    is_representative: bool = False

    @property
    def printed(self) -> str:
        if self.is_representative:
            return self.datatype.family.canonical.format(self.sql)
        return self.sql


@dataclass(frozen=True)
class Relation:
    """Every relation has an integer column, so that any two can be joined."""

    sql: str
    columns: tuple[Column, ...]
    rows: int
    # Whole-row and system columns, which are only ever printed.
    extras: tuple[str, ...] = ()

    @property
    def integers(self) -> list[Column]:
        return [c for c in self.columns if c.datatype.family is INTEGER]

    @property
    def row_id(self) -> str:
        """Only a scan is sure to have one."""
        return next(c.sql for c in self.columns if c.sql.endswith(".id"))

    @property
    def paddings(self) -> list[Column]:
        return [c for c in self.columns if c.datatype is PADDING]


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[Column, ...]
    rows: int
    is_view: bool = False
    is_partitioned: bool = False

    @property
    def is_padded(self) -> bool:
        return any(column.datatype is PADDING for column in self.columns)


def matching_pairs(left: Spread, left_rows: int, right: Spread, right_rows: int) -> int:
    """An upper bound on the rows of an inner join on one key."""
    return min(
        left_rows * right.most_common,
        right_rows * left.most_common,
        isqrt(left.equal_pairs * right.equal_pairs),
    )
