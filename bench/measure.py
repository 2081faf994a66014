"""Timing one query on stock and with hashrel, and comparing their rows."""

import time
from dataclasses import dataclass, field
from statistics import median

from memo import Memo, digest
from plans import explain, hashrel_joins
from psql import BenchError, Session, Settings
from queries import Query

DEFAULT_RUNS = 3
SLOW_MS = 2000  # stock runs only once past this, unless --runs is given
LOOKS_SLOWER = 0.95
SECOND_LOOK_RUNS = 4


@dataclass
class Samples:
    """The runs of one side: their times, and a digest of each distinct result."""

    times: list[float] = field(default_factory=list)
    results: list[str] = field(default_factory=list)

    @property
    def ms(self) -> float:
        return median(self.times)

    def add(self, ms: float, rows: list[str]) -> None:
        self.times.append(ms)
        self.results = sorted({*self.results, digest(sorted(rows))})

    def run(self, session: Session, sql: str) -> None:
        start = time.perf_counter()
        rows = session.rows(sql)
        self.add((time.perf_counter() - start) * 1000, rows)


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
        return len({*self.stock.results, *self.hashrel.results}) == 1


def switch_hashrel(session: Session, *, on: bool) -> None:
    session.rows(f"SET hashrel.enabled = {'on' if on else 'off'}")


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

    def compare(self, session: Session, query: Query, settings: Settings) -> Comparison:
        session.configure(settings)
        switch_hashrel(session, on=True)
        node_used = bool(hashrel_joins(explain(session, query.sql)["Plan"]))
        if query.rewritten and not node_used:
            raise BenchError("not run: without the node it can take quadratic time")

        key = self.memo_key("time", session, query.stock_sql, settings)
        remembered = self.memo.recall(key)
        stock = Samples(**remembered) if remembered else Samples()
        result = Comparison(query.name, stock, Samples(), node_used)

        def run_in_turn(*, with_stock: bool) -> None:
            if with_stock:
                switch_hashrel(session, on=False)
                stock.run(session, query.stock_sql)
            switch_hashrel(session, on=True)
            result.hashrel.run(session, query.sql)

        for _ in range(self.runs):
            too_slow = not self.chosen_runs and max(stock.times, default=0) > SLOW_MS
            run_in_turn(with_stock=not (remembered or too_slow))
        if result.ratio < LOOKS_SLOWER:
            result.repeated = True
            if remembered:
                # The machine may have been less busy when those were taken.
                stock.times.clear()
            for _ in range(SECOND_LOOK_RUNS):
                run_in_turn(with_stock=True)
        self.memo.remember(key, vars(stock))
        return result
