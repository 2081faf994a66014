"""From one outer row to a million against an indexed table, serially.

The outer rows are estimated rightly, far too low and far too high. At each point the
planner's own choice is held against the better of the two ways to run the join: core's
nested loop, and hashrel's scan of the whole table.
"""

from collections.abc import Callable, Mapping

from chart import write_line_chart
from datasets import Dataset, connect, database_name, from_script
from harness import DEFAULTS, SERIAL, Harness
from measure import OFF, ON, Side
from plans import uses_hashrel
from psql import Session
from queries import Query
from report import milliseconds, print_table

SIZES = (1, 10, 100, 1000, 10_000, 30_000, 100_000, 300_000, 1_000_000)
ESTIMATES: Mapping[str, Callable[[int], int] | None] = {
    "right": None,
    "1,000 times too low": lambda size: max(size // 1000, 1),
    "1,000 times too high": lambda size: min(size * 1000, 2_000_000),
}
CORE_JOINS = ("enable_hashjoin", "enable_mergejoin")
INDEX_SCANS = ("enable_indexscan", "enable_indexonlyscan", "enable_bitmapscan")
FREE = {**ON, "hashrel.force": "off", **dict.fromkeys(CORE_JOINS + INDEX_SCANS, "on")}
WAYS = {
    "stock": {**FREE, **OFF},
    "nested loop": {**FREE, **OFF, **dict.fromkeys(CORE_JOINS, "off")},
    "scan": {**FREE, "hashrel.force": "on", **dict.fromkeys(INDEX_SCANS, "off")},
    "hashrel": FREE,
}

Times = dict[str, float]  # way -> milliseconds


def sizes(rows: int) -> list[int]:
    return [size for size in SIZES if size <= rows // 5]


def datasets(rows: int) -> list[Dataset]:
    name = database_name("sweep", rows)
    listed = ", ".join(map(str, sizes(rows)))
    return [from_script(name, "sweep_data.sql", rows=rows, sizes=listed)]


def misestimated_rows(session: Session, size: int, estimate: int) -> str:
    """A FROM item of that many rows: unnest() under a name that promises others."""
    session.rows(
        "CREATE OR REPLACE FUNCTION pg_temp.unnest_ids(int[]) RETURNS SETOF int"
        f" LANGUAGE internal IMMUTABLE STRICT ROWS {estimate} AS 'array_unnest'"
    )
    ids = f"(SELECT ids FROM wanted_array WHERE size = {size})"
    return f"pg_temp.unnest_ids({ids}) AS wanted (id)"


def measure(harness: Harness, session: Session, name: str, sql: str) -> Times:
    sides = {
        way: Side(session, sql, settings, is_baseline=way != "hashrel")
        for way, settings in WAYS.items()
    }
    harness.timer.take_turns(list(sides.values()))
    if len({rows for side in sides.values() for rows in side.samples.results}) > 1:
        harness.fail(f"{name}: the rows differ from stock's")
    return {way: side.samples.ms for way, side in sides.items()}


def print_sweep(
    harness: Harness,
    session: Session,
    title: str,
    estimate: Callable[[int], int] | None,
) -> dict[int, Times]:
    points = {}
    rows = []
    every_size = (Query(str(size), "") for size in sizes(harness.rows))
    for size in (int(query.name) for query in harness.select(title, every_size)):
        wanted = f"wanted_{size}"
        if estimate:
            wanted = misestimated_rows(session, size, estimate(size))
        sql = f"SELECT count(*), sum(price) FROM {wanted} JOIN product USING (id)"
        times = points[size] = measure(harness, session, f"{title}: {size}", sql)
        session.set(FREE)
        rows.append(
            [
                f"{size:,}",
                *map(milliseconds, times.values()),
                f"{times['hashrel'] / min(times['nested loop'], times['scan']):.2f}",
                "" if uses_hashrel(session, sql) else "node not used",
            ]
        )
    head = ["outer rows", *(f"{way} ms" for way in WAYS), "hashrel / better", "notes"]
    print_table(title, head, rows)
    return points


def run(harness: Harness) -> None:
    panels = {}
    with connect(*datasets(harness.rows)) as session:
        session.configure(harness.settings({**DEFAULTS, **SERIAL}))
        table = session.value(
            "SELECT pg_size_pretty(pg_total_relation_size('product'))"
        )
        buffers = session.value("SHOW shared_buffers")
        setting = f"{table} of table and index, {buffers} of shared buffers"
        for label, estimate in ESTIMATES.items():
            title = f"Sweep, estimate {label}; {setting}"
            if points := print_sweep(harness, session, title, estimate):
                panels[f"Estimate {label}"] = points
    if panels:
        caption = f"Milliseconds by number of outer rows; {setting}. Lower is better."
        write_line_chart(harness.chart.with_name("sweep.svg"), caption, panels)
