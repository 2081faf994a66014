"""What a query's time is held against besides stock: bare scans, and DuckDB."""

from collections.abc import Iterable, Mapping
from statistics import geometric_mean, median

import duck
from harness import Harness
from measure import OFF, Comparison, Side
from plans import explain, walk
from psql import Session, Settings
from queries import Query
from report import milliseconds, quotient

Results = Mapping[str, Comparison]

# Otherwise count(*) may read an index instead of the table.
HEAP_ONLY = {**OFF, "enable_indexonlyscan": "off"}


def bare_scan_ms(
    harness: Harness, session: Session, queries: Iterable[Query], mode: Settings
) -> dict[str, float]:
    """For each query, the time of stock's count(*) of every table that it reads."""
    session.configure(harness.settings({**mode, **OFF}))
    tables = {
        query.name: {
            node["Relation Name"]
            for node in walk(explain(session, query.sql)["Plan"])
            if "Relation Name" in node
        }
        for query in queries
    }
    scans = {
        table: harness.timer.time_alone(
            Side(session, f"SELECT count(*) FROM {table}", HEAP_ONLY)
        )
        for table in set().union(*tables.values())
    }
    return {name: sum(scans[table] for table in read) for name, read in tables.items()}


def duckdb_ms(
    harness: Harness, session: Session, query: Query, mode: Settings
) -> float:
    """DuckDB's time on its own storage, with a thread for each of our processes."""
    threads = 1 + int(mode["max_parallel_workers_per_gather"])

    def measure() -> float:
        runs = [query.sql] * (1 + harness.timer.runs)
        times, _ = duck.run(duck.copy_of(session), [f"SET threads = {threads}", *runs])
        return median(times[2:])  # the first run reads the file

    key = harness.timer.memo_key(f"DuckDB {duck.VERSION}", session, query.sql, mode)
    return float(harness.timer.memo.recall_or(key, measure))


def publish_with_yardsticks(
    harness: Harness,
    title: str,
    session: Session,
    queries: Iterable[Query],
    mode: Settings,
) -> Results:
    """Compare the queries with stock, and print them beside the yardsticks."""
    results = harness.compare(title, session, queries, mode)
    if not results:
        return results
    measured = [query for query in queries if query.name in results]
    yardsticks = {"bare scan": bare_scan_ms(harness, session, measured, mode)}
    if duck.find_python():
        yardsticks["DuckDB"] = {
            query.name: duckdb_ms(harness, session, query, mode) for query in measured
        }

    columns: dict[str, dict[str, str]] = {}
    means = []
    for label, times in yardsticks.items():
        columns[f"{label} ms"] = {name: milliseconds(times[name]) for name in results}
        columns[f"hashrel / {label}"] = {
            name: quotient(results[name].hashrel.ms, times[name]) for name in results
        }
        mean = geometric_mean(
            results[name].hashrel.ms / times[name] for name in results
        )
        means.append(f"hashrel / {label} {mean:.2f}")
    harness.publish(title, results, columns)
    print(f"Geometric means: {'; '.join(means)}.")
    return results
