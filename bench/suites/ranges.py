"""One range or as-of join at a time. Its size is fixed."""

from dataclasses import replace

import duck
from datasets import Dataset, connect, from_script
from harness import ONE_WORKER, Harness
from measure import ON, Side
from queries import read_queries
from report import milliseconds, quotient
from yardsticks import duckdb_ms


def datasets(_rows: int) -> list[Dataset]:
    return [
        from_script(f"hashrel_ranges_{scale}x", "ranges_data.sql", scale=scale)
        for scale in (1, 10)
    ]


def run(harness: Harness) -> None:
    title = "Range and as-of joins"
    small, large = datasets(harness.rows)
    for_duckdb = {query.name: query for query in read_queries("ranges_queries.sql")}
    queries = [replace(query, rewritten=None) for query in for_duckdb.values()]
    columns = {}
    with connect(small) as session:
        results = harness.compare(title, session, queries, ONE_WORKER)
        if duck.find_python():
            columns["DuckDB ms"] = {
                name: milliseconds(
                    duckdb_ms(
                        harness,
                        session,
                        replace(query, sql=query.stock_sql),
                        ONE_WORKER,
                    )
                )
                for name, query in for_duckdb.items()
                if name in results
            }
    # Stock would take hours here.
    with connect(large) as session:
        settings = harness.settings({**ONE_WORKER, **ON})
        columns["ten times as large, in own times"] = {
            name: quotient(
                harness.timer.time_alone(Side(session, for_duckdb[name].sql, settings)),
                result.hashrel.ms,
            )
            for name, result in results.items()
        }
    harness.publish(title, results, columns)
