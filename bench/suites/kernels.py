"""One join at a time, by key type and join type."""

from datasets import Dataset, connect, database_name, from_script
from harness import MODES, Harness
from queries import read_queries
from yardsticks import publish_with_yardsticks


def datasets(rows: int) -> list[Dataset]:
    return [from_script(database_name("kernels", rows), "kernel_data.sql", rows=rows)]


def run(harness: Harness) -> None:
    queries = read_queries("kernel_queries.sql")
    with connect(*datasets(harness.rows)) as session:
        for label, mode in MODES.items():
            title = f"Kernels, {label}"
            publish_with_yardsticks(harness, title, session, queries, mode)
