"""The share of a large parallel build that only one process can do.

The sealer reports at DEBUG1 how long it worked alone. For the rest of the
build both participants work, so the whole work is twice the build's time, less
the time alone. Amdahl's law then projects the speed-up for more workers.
"""

import re
import subprocess
from statistics import median

from datasets import Dataset, connect, database_name, from_script
from harness import ONE_WORKER, SERIAL, Harness
from psql import PSQL, BenchError, Settings, literal
from queries import Query
from report import milliseconds, print_table, times

KEYS = ("dense_unique", "dense_grouped", "sparse_unique", "sparse_grouped")
QUERIES = [
    Query(key, f"SELECT sum(a.amount + b.amount) FROM item a JOIN item b USING ({key})")
    for key in KEYS
]
SETTINGS = {"work_mem": "512MB", "hashrel.force": "on", "client_min_messages": "debug1"}
PROJECTED_WORKERS = (8, 32)
BUILD_TIME = re.compile(r"Build Time: ([\d.]+)")
TIME_ALONE = re.compile(r"hashrel sealed .* ([\d.]+) ms alone")


def datasets(rows: int) -> list[Dataset]:
    name = database_name("sealing", rows)
    return [from_script(name, "sealing_data.sql", rows=2 * rows)]


def explain(database: str, query: Query, settings: Settings) -> str:
    """The executed plan, among the server's messages."""
    script = [f"SET {name} = {literal(value)};" for name, value in settings.items()]
    return subprocess.run(
        [*PSQL, "--set=ON_ERROR_STOP=1", database],
        input="\n".join([*script, f"EXPLAIN ANALYZE {query.sql};"]),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=True,
    ).stdout


def median_of(pattern: re.Pattern[str], outputs: list[str]) -> float:
    found = [match for output in outputs if (match := pattern.search(output))]
    if len(found) < len(outputs):
        raise BenchError(f"the server's output lacks {pattern.pattern!r}")
    return median(float(match[1]) for match in found)


def measure(harness: Harness, database: str, query: Query) -> list[str]:
    def outputs(mode: Settings) -> list[str]:
        settings = harness.settings({**SETTINGS, **mode})
        return [explain(database, query, settings) for _ in range(harness.timer.runs)]

    serial = median_of(BUILD_TIME, outputs(SERIAL))
    parallel = outputs(ONE_WORKER)
    build, alone = median_of(BUILD_TIME, parallel), median_of(TIME_ALONE, parallel)
    share = alone / (2 * build - alone)
    return [
        query.name,
        *map(milliseconds, (serial, build, alone)),
        f"{share:.1%}",
        *(times(1 / (share + (1 - share) / (n + 1))) for n in PROJECTED_WORKERS),
    ]


def run(harness: Harness) -> None:
    title = f"Building a relation of {2 * harness.rows:,} rows"
    if not (queries := harness.select(title, QUERIES)):
        return
    (dataset,) = datasets(harness.rows)
    with connect(dataset):
        rows = [measure(harness, dataset.database, query) for query in queries]
    head = ["key", "serial ms", "one worker ms", "of it alone", "share of the work"]
    print_table(title, [*head, *(f"{n} workers" for n in PROJECTED_WORKERS)], rows)
