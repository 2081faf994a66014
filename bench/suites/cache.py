"""Where the column cache is of less use, against hashrel without it.

For its gains, run another suite with --cache.
"""

import re
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from column_cache import cache_of, cached_bytes, warm_by_running
from datasets import Dataset, connect, database_name, from_script, server_programs
from harness import ONE_WORKER, Harness
from measure import Comparison, Samples, Side
from psql import Session
from queries import Query
from report import print_comparisons

TITLE = "Column cache"
REPORT = """SELECT kind, count(*), sum(amount), avg(quantity) FROM {}
    WHERE day >= '2024-03-01' AND quantity < 40 AND id > 0 GROUP BY 1"""
APPEND = """\\set n random(1, 50)
INSERT INTO growing VALUES (0, '2026-01-01', 'new', :n, :n, 'appended');
"""
TURNS = 9
PGBENCH_SECONDS = 5


def datasets(rows: int) -> list[Dataset]:
    return [from_script(database_name("cache", rows), "cache_data.sql", rows=rows)]


def switch(*, on: bool) -> dict[str, str]:
    return {"hashrel.enable_cache": "on" if on else "off"}


def contest(session: Session, query: Query) -> Comparison:
    """The query's setup comes before each run with the cache."""
    without, ours = (Side(session, query.sql, switch(on=on)) for on in (False, True))
    for _ in range(TURNS):
        without.run()
        session.rows(query.setup or "SELECT")
        ours.run()
    return Comparison(query.name, without.samples, ours.samples, node_used=True)


@contextmanager
def appending(session: Session) -> Iterator[None]:
    with tempfile.NamedTemporaryFile("w") as script:
        script.write(APPEND)
        script.flush()
        pgbench = str(server_programs(session) / "pgbench")
        options = ["-n", "-R500", "-T3600", "-f", script.name, str(session.database)]
        with subprocess.Popen([pgbench, *options]) as writer:
            try:
                yield
            finally:
                writer.terminate()


def transaction_ms(session: Session, *, with_cache: bool) -> float:
    """The time of pgbench's transaction, while the report runs in a loop."""
    done = threading.Event()

    def report() -> None:
        while not done.is_set():
            session.rows(REPORT.format("still"))

    command = [str(server_programs(session) / "pgbench"), f"-T{PGBENCH_SECONDS}"]
    session.set(switch(on=with_cache))
    loop = threading.Thread(target=report)
    loop.start()
    try:
        output = subprocess.check_output(
            [*command, "-n", str(session.database)], text=True
        )
    finally:
        done.set()
        loop.join()
    return 1000 / float(re.findall(r"tps = ([\d.]+)", output)[0])


def beside_pgbench(session: Session) -> Comparison:
    initialize = [str(server_programs(session) / "pgbench"), "-iq", "-s5"]
    subprocess.run(
        [*initialize, str(session.database)], check=True, capture_output=True
    )
    sides = {False: Samples(), True: Samples()}
    for _ in range(TURNS):
        for with_cache, samples in sides.items():
            samples.times.append(transaction_ms(session, with_cache=with_cache))
    return Comparison(
        "pgbench beside a report", sides[False], sides[True], node_used=True
    )


def run(harness: Harness) -> None:
    results: list[Comparison | None] = []

    def measure(name: str, table: str, setup: str = "") -> None:
        for query in harness.select(
            TITLE, [Query(name, REPORT.format(table), setup=setup)]
        ):
            session.set(switch(on=True))
            warm_by_running(session, query.sql)
            results.append(
                harness.checked(TITLE, query, partial(contest, session, query))
            )

    with connect(*datasets(harness.rows)) as session:
        session.configure(harness.settings(ONE_WORKER))
        reset = "SELECT hashrel_cache_reset()"
        with cache_of("1GB"):
            measure("unchanged", "still")
            needed = cached_bytes(session)
            if harness.select(TITLE, [Query("pgbench", "")]):
                results.append(beside_pgbench(session))
            measure("first run", "still", reset)
            measure("second run", "still", f"{reset}; {REPORT.format('still')}")
            with appending(session):
                measure("inserts at the end", "growing")
            # Unlike an update that is kept, this leaves the data set as it was.
            session.rows(
                "BEGIN; UPDATE still SET id = id WHERE random() < 0.05; ROLLBACK"
            )
            measure("5% of rows updated", "still")
            session.rows("VACUUM still")
        with cache_of(f"{max(needed // 10240, 1024)}kB"):
            measure("a tenth fits", "still")
    measured = [result for result in results if result]
    print_comparisons(TITLE, measured, {}, baseline="no cache")
