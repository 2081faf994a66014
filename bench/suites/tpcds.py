"""The 99 queries of TPC-DS, with primary keys only and a limit on their time."""

import duck
from datasets import Dataset, connect
from harness import ONE_WORKER, Harness
from measure import switch_hashrel
from psql import Session
from queries import Query
from tpc_data import TPCDS

SETTINGS = {**ONE_WORKER, "random_page_cost": "1.1", "statement_timeout": "15s"}


def datasets(rows: int) -> list[Dataset]:
    return [TPCDS.dataset(rows)]


def agrees_with_duckdb(harness: Harness, session: Session, query: Query) -> bool:
    expected = duck.execute(duck.copy_of(session), query.sql)
    session.configure(harness.settings(SETTINGS))
    switch_hashrel(session, on=True)
    return duck.same_rows(session.rows(query.sql), expected)


def run(harness: Harness) -> None:
    title = "TPC-DS"
    with connect(*datasets(harness.rows)) as session:
        queries = {query.name: query for query in TPCDS.queries(session)}
        results = harness.compare(title, session, queries.values(), SETTINGS)
        checked = {}
        for name, result in results.items():
            if result.stock.timed_out and not result.hashrel.timed_out:
                agrees = agrees_with_duckdb(harness, session, queries[name])
                checked[name] = "same" if agrees else "DIFFER"
                if not agrees:
                    harness.fail(f"{title}: {name}: the rows differ from DuckDB's")
    harness.publish(title, results, {"DuckDB's rows": checked})
