"""Expressions for which it shows when, and for which rows, they are evaluated."""

from enum import Enum
from random import Random

from datatypes import INTEGER
from expressions import Expressions
from relations import Column, Relation

# A built-in role spares the cluster one of ours.  Row policies apply to it.
SECOND_ROLE = "pg_read_all_data"
SETUP = """\
CREATE SEQUENCE calls;
GRANT ALL ON calls TO PUBLIC;
CREATE FUNCTION counted(n int8) RETURNS int8 VOLATILE LANGUAGE plpgsql
  AS $$ BEGIN PERFORM nextval('calls'); RETURN n; END $$;
CREATE FUNCTION draw(int8, int8) RETURNS int8 VOLATILE LANGUAGE sql
  AS $$ SELECT nextval('calls') $$;
CREATE AGGREGATE ticket(int8) (sfunc = draw, stype = int8);
CREATE FUNCTION refuse(bad bool) RETURNS int IMMUTABLE PARALLEL SAFE LANGUAGE plpgsql
  AS $$ BEGIN IF bad THEN RAISE data_exception; END IF; RETURN 1; END $$;
CREATE FUNCTION dawdle(id int) RETURNS bool STABLE PARALLEL SAFE COST 1 LANGUAGE plpgsql
  AS $$ BEGIN
    IF id % 256 = 0 AND pg_backend_pid() = current_setting('fuzz.leader')::int
      AND current_setting('max_parallel_workers_per_gather') <> '0'
    THEN PERFORM pg_sleep(0.01); END IF;
    RETURN true;
  END $$;
CREATE FUNCTION private(int8) RETURNS int8 IMMUTABLE STRICT PARALLEL SAFE
  LANGUAGE internal AS 'int8up';
REVOKE ALL ON FUNCTION private FROM PUBLIC;"""
NAME_LEADER = "SELECT FROM set_config('fuzz.leader', pg_backend_pid()::text, true)"
RESET_CALLS = "SELECT FROM setval('calls', 1)"
CALLS_LABEL = "volatile calls: "
SHOW_CALLS = f"SELECT '{CALLS_LABEL}' || currval('calls') - 1"

FAILING = (
    "100 / ({column} # {value})",
    "100 / ({column} - {value})",
    "100 % ({column} <> {value})::int",
    "(CASE WHEN {column} = {value} THEN 'n/a' ELSE '1' END)::int",
    "refuse({column} = {value})",
    "(SELECT 100 / ({column} # {value}))",
)
GUARDS = (
    "{guard} AND {condition}",
    "(NOT {guard} OR {condition})",
    "CASE WHEN {guard} THEN {condition} END",
)
VOLATILE = (
    "counted({column})",
    "({column} + 0 * nextval('calls'))",
    "(SELECT {column} + 0 * nextval('calls'))",
    "(SELECT counted({column}))",
)


class Hazard(Enum):
    FAILING = "fails on some rows"
    VOLATILE = "counts its calls"
    PRIVATE = "may not be called by the second role"


class Hazards:
    """Puts a few expressions of one kind into a query, wherever it is asked.

    One that fails does so for a random value, so any other part of the query may
    turn out to guard it.  Stock's run tells whether one does.
    """

    def __init__(self, rng: Random, kind: Hazard) -> None:
        self.rng = rng
        self.kind = kind
        self.placed = 0

    def wanted(self, chance: float) -> bool:
        """Each failing expression makes it likelier that stock fails too."""
        return self.rng.random() < chance / (1 + 2 * self.placed)

    def victim(self, source: Relation) -> tuple[str, str]:
        column = self.rng.choice(source.integers)
        value = self.rng.choice(column.samples or ("1",))
        return column.sql, column.datatype.literal(value)

    def number(self, source: Relation, victim: tuple[str, str] | None = None) -> str:
        """An integer expression on the rows of source."""
        self.placed += 1
        column, value = victim or self.victim(source)
        if self.kind is Hazard.PRIVATE:
            return f"private({column})"
        if self.kind is Hazard.VOLATILE:
            return self.rng.choice(VOLATILE).format(column=column)
        if not victim and self.rng.random() < 0.15:
            return Expressions(self.rng, source, may_fail=True).of(INTEGER, 2)
        return f"({self.rng.choice(FAILING).format(column=column, value=value)})"

    def condition(self, source: Relation) -> str:
        """A condition that nearly every row passes."""
        if self.rng.random() < 0.8:
            return f"{self.number(source)} <> -77"
        victim = self.victim(source)
        return self.rng.choice(GUARDS).format(
            guard="{} <> {}".format(*victim),
            condition=f"{self.number(source, victim)} <> -77",
        )

    def second_key(self, source: Relation, first_key: Column) -> str:
        """Zero or NULL; it may fail just where the first key is NULL."""
        if self.kind is Hazard.FAILING and self.rng.random() < 0.5:
            self.placed += 1
            return f"0 / ({first_key.sql} IS NOT NULL)::int"
        return f"0 * {self.number(source)}"
