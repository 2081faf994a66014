"""A search for generated statements that are slower than stock, or read more pages."""

from contextlib import suppress
from itertools import groupby
from statistics import geometric_mean

from cases import SIZES, STATISTICS, TABLES, Case, sample
from datasets import Dataset, connect, database_name, from_script
from harness import DEFAULTS, SERIAL, Harness
from measure import OFF, ON, Side
from psql import Session, StatementTimeoutError
from queries import Query
from report import milliseconds, print_table, times

TITLE = "Slowdowns, default settings"
LEAST_SPEED = 0.9
NEGLIGIBLE_MS = 0.1
MOST_PAGES = 2  # times stock's
NEGLIGIBLE_PAGES = 50
FIRST_RUNS = 2
MOST_RUNS = 30
MOST_MS = 3000  # for telling a small loss from noise
PAGES_SO_FAR = f"SELECT sum(pg_stat_get_xact_blocks_fetched(oid)) FROM {TABLES} t"


def sizes(rows: int) -> list[int]:
    return [size for size in SIZES if size <= rows // 5]


def datasets(rows: int) -> list[Dataset]:
    name = database_name("slowdowns", rows)
    listed = ", ".join(map(str, sizes(rows)))
    return [from_script(name, "slowdowns_data.sql", sizes=listed)]


def count_pages(session: Session, case: Case) -> int:
    """Only a backend's own pages can be read at once, so there are no workers."""
    session.rows("BEGIN")
    try:
        before = int(session.value(PAGES_SO_FAR))
        session.rows(case.sql)
        return int(session.value(PAGES_SO_FAR)) - before
    finally:
        session.rows("ROLLBACK")


def compare_pages(session: Session, case: Case) -> list[str]:
    """A row for the report, if there is anything to report."""
    session.set({**SERIAL, **OFF})
    stock = count_pages(session, case)
    session.set(ON)
    try:
        ours = count_pages(session, case)
    except StatementTimeoutError:
        return [case.name, str(stock), "timed out"]
    if ours > MOST_PAGES * stock + NEGLIGIBLE_PAGES:
        return [case.name, str(stock), str(ours)]
    return []


def is_slower(stock_ms: float, our_ms: float) -> bool:
    return our_ms > max(stock_ms / LEAST_SPEED, stock_ms + NEGLIGIBLE_MS)


def compare_times(
    harness: Harness, session: Session, case: Case
) -> tuple[float, float]:
    """The best time of each side. Noise only adds, so a loss gets more runs."""
    sql = f"BEGIN; {case.sql}; COMMIT"
    stock = Side(session, sql, {**DEFAULTS, **OFF})
    ours = Side(session, sql, {**DEFAULTS, **ON})
    for run in range(1, MOST_RUNS + 1):
        stock.run()
        ours.run()
        best = min(stock.samples.times), min(ours.samples.times)
        is_settled = not is_slower(*best) or sum(ours.samples.times) > MOST_MS
        if run >= FIRST_RUNS and is_settled:
            break
    if len({*stock.samples.results, *ours.samples.results}) > 1:
        harness.fail(f"{case.name}: the rows differ")
    return best


def prepare(harness: Harness, session: Session, case: Case) -> None:
    base = {**DEFAULTS, "search_path": case.schema, "statement_timeout": "0"}
    session.configure(harness.settings(base))
    session.rows(f"ANALYZE region, customer, sale; {STATISTICS[case.statistics]}")
    session.set({"statement_timeout": "3s"})


def report_times(timed: dict[str, tuple[float, float]]) -> None:
    slower = [
        [name, milliseconds(stock), milliseconds(ours), times(stock / ours)]
        for name, (stock, ours) in timed.items()
        if is_slower(stock, ours)
    ]
    print_table(TITLE, ["case", "stock ms", "hashrel ms", "speed-up"], slower)
    ratios = [stock / ours for stock, ours in timed.values()]
    print(
        f"\n{len(slower)} of {len(timed)} cases are slower. Geometric mean"
        f" {times(geometric_mean(ratios))}; worst {times(min(ratios))}."
    )


def run(harness: Harness) -> None:
    cases = sample(sizes(harness.rows), harness.cases)
    chosen = {q.name for q in harness.select(TITLE, (Query(c.name, "") for c in cases))}
    cases = [case for case in cases if case.name in chosen]
    counted = []
    timed = {}
    with connect(*datasets(harness.rows)) as session:
        for _, group in groupby(cases, lambda case: (case.schema, case.statistics)):
            on_same_data = list(group)
            prepare(harness, session, on_same_data[0])
            for case in on_same_data:
                # What stock does not finish cannot be made slower.
                with suppress(StatementTimeoutError):
                    counted.append(compare_pages(session, case))
                    if not harness.pages_only:
                        timed[case.name] = compare_times(harness, session, case)
    excesses = [row for row in counted if row]
    print_table("More pages than stock", ["case", "stock", "hashrel"], excesses)
    print(f"\n{len(excesses)} of {len(counted)} cases read over twice stock's pages.")
    for name, *_ in excesses:
        harness.fail(f"{name}: it reads too many pages")
    if timed:
        report_times(timed)
