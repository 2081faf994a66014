"""A generated query, and what may be demanded of its runs."""

from dataclasses import dataclass, field
from enum import Enum

from joins import JoinBuilder
from keys import as_reference, as_tested

Settings = dict[str, str]

# A trait.
NEEDS_WORKERS = "slow leader"
SERIAL: Settings = {"max_parallel_workers_per_gather": "0"}
# Under these, every plan reads a plain table in its physical order.
IN_TABLE_ORDER: Settings = SERIAL | {
    "enable_seqscan": "on",
    "enable_indexscan": "off",
    "enable_bitmapscan": "off",
}


class Errors(Enum):
    NONE = "the query cannot fail"
    BY_PLAN = "another order of joins may meet or miss an error, or a volatile call"
    CERTAIN = "if one plan fails, all do, though perhaps on another row"


@dataclass(frozen=True)
class Statement:
    """One that EXPLAIN accepts, and the commands around it in its transaction."""

    sql: str
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


@dataclass(frozen=True)
class Query:
    tested: Statement
    # The same, except for null-safe keys that stock cannot join or joins slowly.
    reference: Statement
    # What the query needs in both runs.
    settings: Settings
    reference_settings: Settings
    errors: Errors
    # The tables that it changes, and that its rollback leaves dead rows in.
    written: tuple[str, ...]
    hides_rows: bool
    traits: frozenset[str]
    largest_input: int
    is_rescanned: bool
    should_spill: bool
    has_null_safe_full_join: bool
    may_be_gated: bool


@dataclass
class Draft:
    """A query without the WITH list and the parameters that its builder holds."""

    sql: str
    # Goes before the WITH list.
    prefix: str = ""
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    settings: Settings = field(default_factory=dict)
    reference_settings: Settings = field(default_factory=dict)
    errors: Errors = Errors.NONE
    written: tuple[str, ...] = ()
    hides_rows: bool = False

    def finish(self, builder: JoinBuilder) -> Query:
        ctes = f"WITH {', '.join(builder.ctes)} " if builder.ctes else ""
        sql = self.prefix + ctes + self.sql

        def statement(text: str) -> Statement:
            parameters = builder.conditions.parameters
            if not parameters:
                return Statement(text, self.before, self.after)
            types = ", ".join(datatype.name for datatype, _ in parameters)
            values = ", ".join(datatype.literal(v) for datatype, v in parameters)
            prepare = ("DEALLOCATE ALL", f"PREPARE q({types}) AS {text}")
            return Statement(f"EXECUTE q({values})", self.before + prepare, self.after)

        # Under grouping sets such a column costs nothing, and may precede its guard.
        is_unguarded = builder.has_guarded_columns and "grouping sets" in builder.traits
        return Query(
            statement(as_tested(sql)),
            statement(as_reference(sql)),
            self.settings,
            self.reference_settings,
            Errors.BY_PLAN if is_unguarded else self.errors,
            self.written,
            self.hides_rows,
            frozenset(builder.traits),
            builder.largest_input,
            builder.is_rescanned,
            builder.should_spill,
            builder.has_null_safe_full_join,
            builder.conditions.may_be_gated,
        )
