"""What the suites share: the user's choices, and the results gathered so far."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from measure import Comparison, Timer
from psql import BenchError, Session, Settings
from queries import Query
from report import Columns, print_comparisons

SERIAL = {"max_parallel_workers_per_gather": "0"}
ONE_WORKER = {"max_parallel_workers_per_gather": "1"}
MODES = {"serial": SERIAL, "leader plus one worker": ONE_WORKER}


@dataclass
class Harness:
    timer: Timer
    rows: int
    only: list[str]
    title_part: str
    overrides: Settings
    count_instructions: bool
    panels: dict[str, list[Comparison]] = field(default_factory=dict)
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
        return {"work_mem": "128MB", **base, **self.overrides}

    def fail(self, message: str) -> None:
        print(f"FAILED {message}", file=sys.stderr)
        self.failures.append(message)

    def compare(
        self, title: str, session: Session, queries: Iterable[Query], base: Settings
    ) -> Mapping[str, Comparison]:
        results = {}
        for query in self.select(title, queries):
            try:
                result = self.timer.compare(session, query, self.settings(base))
            except BenchError as error:
                self.fail(f"{title}: {query.name}: {error}")
                continue
            if not result.same_rows:
                self.fail(f"{title}: {query.name}: the rows differ from stock's")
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
            self.panels[title] = list(results.values())
            print_comparisons(title, self.panels[title], extra or {})
