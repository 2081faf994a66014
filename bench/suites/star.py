"""Reports over a star schema, plain and partitioned by date."""

from datasets import Dataset, connect, database_name, from_script
from harness import ONE_WORKER, Harness
from queries import read_queries

SETTINGS = {**ONE_WORKER, "random_page_cost": "1.1"}


def datasets(rows: int) -> list[Dataset]:
    return [
        from_script(
            database_name(name, rows), "star_data.sql", rows=rows, partitioned=p
        )
        for name, p in (("star", "off"), ("star_partitioned", "on"))
    ]


def run(harness: Harness) -> None:
    plain, partitioned = datasets(harness.rows)
    reports = read_queries("star_queries.sql")
    for title, dataset, queries in (
        ("Star, plain", plain, reports),
        ("Star, partitioned", partitioned, reports),
        ("Star, 1 of 24 partitions", partitioned, read_queries("pruning_queries.sql")),
    ):
        if harness.select(title, queries):
            with connect(dataset) as session:
                results = harness.compare(title, session, queries, SETTINGS)
                harness.publish(title, results)
