"""One sort, window, ordered aggregate or set operation at a time."""

from dataclasses import replace

from datasets import Dataset, connect, database_name, from_script
from harness import DEFAULTS, Harness
from queries import read_queries


def datasets(rows: int) -> list[Dataset]:
    return [
        from_script(database_name("ordering", rows), "ordering_data.sql", rows=rows)
    ]


def run(harness: Harness) -> None:
    queries = [
        replace(query, sql=query.sql.replace(":rows", str(harness.rows)))
        for query in read_queries("ordering_queries.sql")
    ]
    title = "Sorts and windows"
    with connect(*datasets(harness.rows)) as session:
        harness.publish(title, harness.compare(title, session, queries, DEFAULTS))
