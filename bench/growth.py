"""How time and memory grow when both sides of a join grow tenfold."""

from collections.abc import Sequence

from datasets import connect, growth_pair
from harness import Harness
from measure import Comparison, switch_hashrel
from plans import executed_plan, hashrel_joins, total
from psql import Session, Settings
from queries import Query
from report import milliseconds, notes, print_table, quotient


def node_total(session: Session, query: Query, *fields: str) -> list[int]:
    switch_hashrel(session, on=True)
    joins = hashrel_joins(executed_plan(session, query.sql))
    return [total(joins, field) for field in fields]


def print_growth(
    harness: Harness, title: str, queries: Sequence[Query], settings: Settings
) -> None:
    if not harness.select(title, queries):
        return
    sizes: list[dict[str, tuple[Comparison, list[int]]]] = []
    for dataset in growth_pair(harness.rows):
        with connect(dataset) as session:
            results = harness.compare(title, session, queries, settings)
            sizes.append(
                {
                    query.name: (
                        results[query.name],
                        node_total(session, query, "Peak Memory Usage", "Hash Batches"),
                    )
                    for query in queries
                    if query.name in results
                }
            )

    rows = []
    for name in (name for name in sizes[0] if name in sizes[1]):
        small, (small_kb, small_batches) = sizes[0][name]
        large, (large_kb, large_batches) = sizes[1][name]
        rows.append(
            [
                name,
                f"{milliseconds(small.stock.ms)} / {milliseconds(large.stock.ms)}",
                f"{milliseconds(small.hashrel.ms)} / {milliseconds(large.hashrel.ms)}",
                quotient(large.hashrel.ms, small.hashrel.ms),
                f"{small_kb} / {large_kb}",
                quotient(large_kb, small_kb),
                f"{small_batches} / {large_batches}",
                notes(small, large),
            ]
        )
    time_columns = ["stock ms", "hashrel ms", "time growth"]
    memory_columns = ["peak kB", "memory growth", "batches"]
    print_table(title, ["query", *time_columns, *memory_columns, "notes"], rows)
