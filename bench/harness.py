"""What the suites share: the user's choices, and the results gathered so far."""

import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from measure import Comparison, Timer
from psql import BenchError, Session, Settings
from queries import Query
from report import Columns, print_comparisons

SERIAL = {"max_parallel_workers_per_gather": "0"}
ONE_WORKER = {"max_parallel_workers_per_gather": "1"}
MODES = {"serial": SERIAL, "leader plus one worker": ONE_WORKER}
# PostgreSQL's own, whatever the server has been given.
DEFAULTS = {
    "work_mem": "4MB",
    "random_page_cost": "4",
    "max_parallel_workers_per_gather": "2",
}


@dataclass
class Harness:
    timer: Timer
    rows: int
    only: list[str]
    title_part: str
    overrides: Settings
    count_instructions: bool
    chart: Path
    cases: int
    pages_only: bool
    tables: dict[str, list[Comparison]] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
    matched: bool = False  # whether --only and --table selected anything

    def select(self, title: str, queries: Iterable[Query]) -> list[Query]:
        """Those of a table's queries that the user asked for."""
        if self.title_part.lower() not in title.lower():
            return []
        chosen = [q for q in queries if not self.only or q.name in self.only]
        self.matched |= bool(chosen)
        return chosen

    def settings(self, base: Settings) -> Settings:
        return {
            "work_mem": "128MB",
            "statement_timeout": "2min",
            **base,
            **self.overrides,
        }

    def fail(self, message: str) -> None:
        print(f"FAILED {message}", file=sys.stderr)
        self.failures.append(message)

    def checked(
        self, title: str, query: Query, measure: Callable[[], Comparison]
    ) -> Comparison | None:
        """Take a measurement, and note whatever is wrong with it as a failure."""
        try:
            result = measure()
        except BenchError as error:
            self.fail(f"{title}: {query.name}: {error}")
            return None
        if result.hashrel.timed_out:
            self.fail(f"{title}: {result.name}: it does not finish in time")
        if not result.same_rows:
            self.fail(f"{title}: {result.name}: the rows differ")
        return result

    def compare(
        self, title: str, session: Session, queries: Iterable[Query], base: Settings
    ) -> Mapping[str, Comparison]:
        results = {}
        for query in self.select(title, queries):
            measure = partial(self.timer.compare, session, query, self.settings(base))
            if result := self.checked(title, query, measure):
                results[query.name] = result
        return results

    def publish(
        self,
        title: str,
        results: Mapping[str, Comparison],
        extra: Columns | None = None,
    ) -> None:
        """Print a table, and keep it for the chart."""
        if results:
            self.tables[title] = list(results.values())
            print_comparisons(title, self.tables[title], extra or {})
