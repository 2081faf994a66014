"""The twenty TPC-H queries that have a join."""

import tpch_data
from datasets import Dataset, connect
from harness import ONE_WORKER, Harness
from psql import Session
from queries import Query, bare

WITH_A_JOIN = [number for number in range(1, 23) if number not in (1, 6)]


def datasets(rows: int) -> list[Dataset]:
    return [tpch_data.dataset(rows)]


def stored_query(session: Session, number: int) -> Query:
    text = session.value(f"SELECT statement FROM tpch_query WHERE number = {number}")
    return Query(f"q{number:02}", bare(text))


def run(harness: Harness) -> None:
    with connect(*datasets(harness.rows)) as session:
        queries = [stored_query(session, number) for number in WITH_A_JOIN]
        for work_mem in ("128MB", "4MB"):
            title = f"TPC-H, work_mem {work_mem}"
            settings = {**ONE_WORKER, "random_page_cost": "1.1", "work_mem": work_mem}
            harness.publish(title, harness.compare(title, session, queries, settings))
