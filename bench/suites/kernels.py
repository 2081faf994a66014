"""One join at a time, by key type and join type."""

import shutil
from collections.abc import Sequence
from functools import partial

import duck
from datasets import Dataset, connect, database_name, from_script
from harness import MODES, SERIAL, Harness
from measure import Comparison, Samples, switch_hashrel
from plans import core_hash_tables, executed_plan, hashrel_joins, total
from psql import Session, Settings
from queries import Query, read_queries
from report import NO_FIGURE, milliseconds, print_table, quotient


def datasets(rows: int) -> list[Dataset]:
    return [from_script(database_name("kernels", rows), "kernel_data.sql", rows=rows)]


def bare_scan_ms(harness: Harness, session: Session) -> float:
    samples = Samples()
    for _ in range(harness.timer.runs):
        samples.run(session, "SELECT count(*) FROM sale")
    return samples.ms


def duckdb_cell(
    harness: Harness, session: Session, query: Query, result: Comparison, mode: Settings
) -> str:
    threads = 1 + int(mode["max_parallel_workers_per_gather"])

    def measure() -> object:
        database = duck.copy_of(session)
        return vars(duck.time_query(database, query.sql, threads, harness.timer.runs))

    key = harness.timer.memo_key("duckdb", session, query.sql, mode)
    samples = Samples(**harness.timer.memo.recall_or(key, measure))
    same_rows = samples.results == result.stock.results
    return milliseconds(samples.ms) + ("" if same_rows else " (other rows)")


def print_times(harness: Harness, session: Session, queries: Sequence[Query]) -> None:
    for label, mode in MODES.items():
        title = f"Kernels, {label}"
        results = harness.compare(title, session, queries, mode)
        if not results:
            continue
        scan = milliseconds(bare_scan_ms(harness, session))
        extra = {"bare scan ms": dict.fromkeys(results, scan)}
        if shutil.which("duckdb"):
            extra["DuckDB ms"] = {
                query.name: duckdb_cell(harness, session, query, result, mode)
                for query in queries
                if (result := results.get(query.name))
            }
        harness.publish(title, results, extra)


def core_hash_kb(session: Session, query: Query) -> int:
    switch_hashrel(session, on=False)
    tables = core_hash_tables(executed_plan(session, query.sql))
    return total(tables, "Peak Memory Usage")


def print_memory(harness: Harness, session: Session, queries: Sequence[Query]) -> None:
    title = "Kernels, memory"
    settings = harness.settings(SERIAL)
    session.configure(settings)
    rows = []
    for query in harness.select(title, queries):
        key = harness.timer.memo_key("memory", session, query.sql, settings)
        core = harness.timer.memo.recall_or(key, partial(core_hash_kb, session, query))
        switch_hashrel(session, on=True)
        joins = hashrel_joins(executed_plan(session, query.sql))
        size, peak = total(joins, "Relation Size"), total(joins, "Peak Memory Usage")
        kinds = sorted({join.get("Hashed Relation", NO_FIGURE) for join in joins})
        rows.append(
            [
                query.name,
                *(str(kb or NO_FIGURE) for kb in (core, size, peak)),
                quotient(size, core),
                ", ".join(kinds) or "node not used",
            ]
        )
    sizes = ["core's hash kB", "relation kB", "peak kB", "relation / core's"]
    print_table(title, ["query", *sizes, "notes"], rows)


def run(harness: Harness) -> None:
    queries = read_queries("kernel_queries.sql")
    with connect(*datasets(harness.rows)) as session:
        print_times(harness, session, queries)
        print_memory(harness, session, queries)
