"""The memory that a join holds, against stock's."""

from functools import partial

from datasets import Dataset, connect, from_script
from harness import SERIAL, Harness
from measure import OFF, ON, switch_hashrel
from plans import core_hash_tables, executed_plan, hashrel_joins, total, uses_hashrel
from psql import Session
from queries import Query, read_queries
from report import NO_FIGURE, print_table, quotient

from suites import kernels

WIDE = from_script("hashrel_wide", "wide_data.sql")
LAST_COLUMN = Query(
    "last_column", "SELECT count(*), max(c300) FROM wide JOIN wanted USING (id)"
)


def datasets(rows: int) -> list[Dataset]:
    return [*kernels.datasets(rows), WIDE]


def core_hash_kb(session: Session, query: Query) -> int:
    switch_hashrel(session, on=False)
    tables = core_hash_tables(executed_plan(session, query.sql))
    return total(tables, "Peak Memory Usage")


def print_relations(harness: Harness) -> None:
    title = "Memory of the kernels' relations"
    queries = harness.select(title, read_queries("kernel_queries.sql"))
    if not queries:
        return
    settings = harness.settings(SERIAL)
    memo = harness.timer.memo
    rows = []
    with connect(*kernels.datasets(harness.rows)) as session:
        session.configure(settings)
        for query in queries:
            key = harness.timer.memo_key("memory", session, query.sql, settings)
            core = memo.recall_or(key, partial(core_hash_kb, session, query))
            switch_hashrel(session, on=True)
            joins = hashrel_joins(executed_plan(session, query.sql))
            size, peak = (
                total(joins, f) for f in ("Relation Size", "Peak Memory Usage")
            )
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


def peak_private_mb(session: Session) -> float:
    """The backend's peak resident memory, less its shared buffers and program."""
    status = session.rows("SELECT pg_read_file('/proc/self/status')")
    kb = {
        fields[0]: int(fields[1])
        for fields in map(str.split, status)
        if fields[-1:] == ["kB"]
    }
    return (kb["VmHWM:"] - kb["RssShmem:"] - kb["RssFile:"]) / 1024


def print_wide_partitions(harness: Harness) -> None:
    title = "Memory of a backend that reads 500 partitions of 300 text columns"
    for query in harness.select(title, [LAST_COLUMN]):
        results, peaks = [], []
        for side in (OFF, ON):
            with Session(WIDE.database) as session:
                session.configure(harness.settings({**SERIAL, **side}))
                results.append(session.rows(query.sql))
                peaks.append(peak_private_mb(session))
                node_used = uses_hashrel(session, query.sql)
        if results[0] != results[1]:
            harness.fail(f"{title}: the rows differ from stock's")
        stock, ours = peaks
        figures = [f"{stock:.0f}", f"{ours:.0f}", f"{ours - stock:+.0f}"]
        print_table(
            title,
            ["query", "stock MB", "hashrel MB", "difference", "notes"],
            [[query.name, *figures, "" if node_used else "node not used"]],
        )


def run(harness: Harness) -> None:
    print_relations(harness)
    print_wide_partitions(harness)
