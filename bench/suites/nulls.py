"""NOT IN and IS NOT DISTINCT FROM, against their rewritten forms on stock."""

from datasets import Dataset, connect, growth_pair
from growth import print_growth
from harness import ONE_WORKER, Harness
from queries import read_queries


def datasets(rows: int) -> list[Dataset]:
    return list(growth_pair(rows))


def run(harness: Harness) -> None:
    queries = read_queries("null_queries.sql")
    small, _ = growth_pair(harness.rows)
    for work_mem in ("128MB", "4MB"):
        settings = {**ONE_WORKER, "work_mem": work_mem}
        with connect(small) as session:
            title = f"Nulls against rewrites, {work_mem}"
            harness.publish(title, harness.compare(title, session, queries, settings))
        title = f"Growth at 1 / 10 times the rows, NULL-aware, work_mem {work_mem}"
        print_growth(harness, title, queries, settings)
