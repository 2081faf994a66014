"""Timing the sides of a comparison in turn, and comparing their rows."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

from column_cache import warm_by_running
from memo import Memo, digest
from plans import uses_hashrel
from psql import BenchError, Session, Settings, StatementTimeoutError
from queries import Query

DEFAULT_RUNS = 3
SLOW_MS = 1000  # a baseline runs only once past this, unless --runs is given
SHORT_TOTAL_MS = 400  # quick queries run until they have taken this long in all
MOST_RUNS = 200
CLEAR_RATIO = 10  # a side this far behind needs no more runs to be told apart
LOOKS_SLOWER = 0.95
SECOND_LOOK_RUNS = 4
OFF = {"hashrel.enabled": "off"}
ON = {"hashrel.enabled": "on"}


@dataclass
class Samples:
    """The runs of one side: their times, and a digest of each distinct result."""

    times: list[float] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    timed_out: bool = False

    @property
    def ms(self) -> float:
        return median(self.times)

    def add(self, ms: float, rows: list[str]) -> None:
        self.times.append(ms)
        self.results = sorted({*self.results, digest(sorted(rows))})


@dataclass
class Side:
    """One way of running a query.

    Sides that share a session must each name every setting in which they differ.
    """

    session: Session
    sql: str
    settings: Settings
    is_baseline: bool = True
    samples: Samples = field(default_factory=Samples)

    def run(self) -> None:
        if self.samples.timed_out:
            return
        self.session.set(self.settings)
        try:
            self.samples.add(*self.session.timed(self.sql))
        except StatementTimeoutError as timeout:
            self.samples.times = [timeout.ms]
            self.samples.timed_out = True


@dataclass
class Comparison:
    name: str
    stock: Samples
    hashrel: Samples
    node_used: bool
    repeated: bool = False

    @property
    def ratio(self) -> float:
        return self.stock.ms / self.hashrel.ms

    @property
    def same_rows(self) -> bool:
        return len({*self.stock.results, *self.hashrel.results}) <= 1


def switch_hashrel(session: Session, *, on: bool) -> None:
    session.set(ON if on else OFF)


@dataclass(frozen=True)
class Timer:
    memo: Memo
    server_version: str
    chosen_runs: int | None

    @property
    def runs(self) -> int:
        return self.chosen_runs or DEFAULT_RUNS

    def memo_key(
        self, figure: str, session: Session, sql: str, settings: Settings
    ) -> object:
        core = {k: v for k, v in settings.items() if not k.startswith("hashrel.")}
        return [figure, self.server_version, session.database, sql, core]

    def take_turns(self, sides: Sequence[Side]) -> None:
        """Run the sides alternately: a few times, or many if they are quick."""
        for _ in range(self.runs):
            for side in sides:
                slow = max(side.samples.times, default=0) > SLOW_MS
                if self.chosen_runs or not (slow and side.is_baseline):
                    side.run()
        if self.chosen_runs:
            return
        fastest = min(side.samples.ms for side in sides)
        close = [side for side in sides if side.samples.ms < CLEAR_RATIO * fastest]
        for _ in range(self.runs, MOST_RUNS):
            if sum(sum(side.samples.times) for side in close) > SHORT_TOTAL_MS:
                break
            # A side inherits the processor's caches from the one before it.
            for side in random.sample(close, len(close)):
                side.run()

    def time_alone(self, side: Side) -> float:
        self.take_turns([side])
        return side.samples.ms

    def contest(
        self, name: str, baseline: Side, ours: Side, *, remembered: bool = False
    ) -> Comparison:
        """Time both sides, and again if ours looks slower, as noise can make it."""
        ours.session.set(ours.settings)
        used = uses_hashrel(ours.session, ours.sql)
        result = Comparison(name, baseline.samples, ours.samples, used)
        self.take_turns([ours] if remembered else [baseline, ours])
        if result.ratio < LOOKS_SLOWER and not ours.samples.timed_out:
            result.repeated = True
            if remembered and not baseline.samples.timed_out:
                # The machine may have been less busy when those were taken.
                baseline.samples.times.clear()
            for _ in range(max(SECOND_LOOK_RUNS, len(ours.samples.times))):
                ours.run()
                baseline.run()
        return result

    def compare(self, session: Session, query: Query, settings: Settings) -> Comparison:
        """Stock against hashrel, in one session."""
        session.configure({**settings, **ON})
        if query.rewritten and not uses_hashrel(session, query.sql):
            raise BenchError("not run: without the node it can take quadratic time")

        warm_by_running(session, query.sql)
        stock = Side(session, query.stock_sql, OFF)
        key = self.memo_key("time", session, query.stock_sql, settings)
        if remembered := self.memo.recall(key):
            stock.samples = Samples(**remembered)
        ours = Side(session, query.sql, ON, is_baseline=False)
        result = self.contest(query.name, stock, ours, remembered=bool(remembered))
        self.memo.remember(key, vars(stock.samples))
        return result
