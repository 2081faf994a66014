#!/usr/bin/env python3
"""Benchmark hashrel against stock PostgreSQL, and print Markdown tables.

The PG* variables name a superuser and a running server that has hashrel in
session_preload_libraries. Each data set is loaded, if absent, into a database
whose name begins with "hashrel_". The exit status is 1 if any rows differ from
stock's or a query fails.
"""

import argparse
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path

from chart import write_dot_chart
from column_cache import cache_of
from datasets import BUILD_DIR, FULL_ROWS, load_if_absent
from duck import DuckDBMissingError
from harness import Harness
from measure import DEFAULT_RUNS, SLOW_MS, Timer
from memo import Memo
from psql import BenchError, Session
from suites import (
    cache,
    costs,
    footprint,
    grouping,
    kernels,
    memory,
    nulls,
    ordering,
    overhead,
    pitfalls,
    ranges,
    release,
    saas,
    sealing,
    shards,
    shop,
    slowdowns,
    star,
    sweep,
    tpcds,
    tpch,
)

SUITES = {
    "shop": shop,
    "saas": saas,
    "tpch": tpch,
    "tpcds": tpcds,
    "star": star,
    "shards": shards,
    "kernels": kernels,
    "grouping": grouping,
    "ordering": ordering,
    "ranges": ranges,
    "cache": cache,
    "nulls": nulls,
    "sweep": sweep,
    "pitfalls": pitfalls,
    "slowdowns": slowdowns,
    "release": release,
    "memory": memory,
    "sealing": sealing,
    "footprint": footprint,
    "costs": costs,
    "overhead": overhead,
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def setting(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name, value


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)} (default: all)"
    )
    add("--only", metavar="NAME,...", help="run only these queries")
    add(
        "--table", default="", metavar="TEXT", help="only tables with TEXT in the title"
    )
    add(
        "--runs",
        type=positive,
        metavar="N",
        help=f"runs to take the median of (default: {DEFAULT_RUNS}, but more of a quick"
        f" query, and one of a stock query that takes over {SLOW_MS} ms)",
    )
    add(
        "--rows",
        type=positive,
        default=FULL_ROWS,
        metavar="N",
        help="rows of a fact table; most data sets scale with it (default: %(default)s)",
    )
    add("--quick", action="store_true", help="reuse stock's figures from earlier runs")
    add(
        "--cache",
        metavar="SIZE",
        help="give hashrel a column cache, and warm it with each query",
    )
    add("--jit", action="store_true", help="turn jit on, on both sides")
    add(
        "--set",
        type=setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="override a server setting, on both sides",
    )
    add(
        "--instructions",
        action="store_true",
        help="in the overhead suite, count instructions with callgrind instead of timing",
    )
    add(
        "--chart",
        type=Path,
        default=BUILD_DIR / "speedups.svg",
        metavar="PATH",
        help="where to write the chart of speed-ups; sweep.svg goes beside it"
        " (default: build/bench/speedups.svg)",
    )
    add(
        "--cases",
        type=positive,
        default=2000,
        metavar="N",
        help="how many cases the slowdowns suite generates (default: %(default)s)",
    )
    add(
        "--pages-only",
        action="store_true",
        help="in the slowdowns suite, count pages and time nothing",
    )
    add("--load-only", action="store_true", help="load the data sets, and time nothing")
    arguments = parser.parse_args()
    for name in arguments.suites:
        if name not in SUITES:
            parser.error(f"no suite {name}; choose from {', '.join(SUITES)}")
    return arguments


def inspect_server() -> str:
    """Return the server's version."""
    with Session() as session:
        # pg_settings leaves out the placeholder of a library that is not loaded.
        if not session.rows("SELECT 1 FROM pg_settings WHERE name = 'hashrel.enabled'"):
            print(
                "warning: hashrel is not loaded; both sides are stock", file=sys.stderr
            )
        return session.value("SHOW server_version")


def run_suite(name: str, harness: Harness, *, load_only: bool) -> None:
    start = time.monotonic()
    try:
        for dataset in SUITES[name].datasets(harness.rows):
            load_if_absent(dataset)
        if not load_only:
            SUITES[name].run(harness)
    except DuckDBMissingError as reason:
        print(f"\nSkipped {name}. {reason}")
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        harness.fail(f"{name}: {error}")
    sys.stdout.flush()
    print(f"\n{name} took {time.monotonic() - start:.0f} s", file=sys.stderr)


def main() -> int:
    arguments = parse_arguments()
    try:
        version = inspect_server()
    except (BenchError, OSError) as error:
        sys.exit(f"cannot reach the server through psql: {error}")
    memo = Memo(BUILD_DIR / "stock.json", reuse=arguments.quick)
    jit = "on" if arguments.jit else "off"
    harness = Harness(
        timer=Timer(memo, version, arguments.runs),
        rows=arguments.rows,
        only=arguments.only.split(",") if arguments.only else [],
        title_part=arguments.table,
        overrides={"jit": jit, **dict(arguments.set)},
        count_instructions=arguments.instructions,
        chart=arguments.chart,
        cases=arguments.cases,
        pages_only=arguments.pages_only,
    )

    overrides = ", ".join(f"{k} {v}" for k, v in harness.overrides.items())
    print(f"PostgreSQL {version}, {harness.rows:,} rows, {overrides}.")
    if arguments.quick:
        print("Stock's figures come from earlier runs where there are any.")
    for name in arguments.suites or SUITES:
        with cache_of(arguments.cache) if arguments.cache else nullcontext():
            run_suite(name, harness, load_only=arguments.load_only)

    if (arguments.only or arguments.table) and not harness.matched:
        harness.fail("--only and --table select no query")
    if harness.tables:
        write_dot_chart(arguments.chart, harness.tables)
    if harness.failures:
        print("\n### Failures\n")
        print("\n".join(f"- {failure.splitlines()[0]}" for failure in harness.failures))
    return 1 if harness.failures else 0


if __name__ == "__main__":
    sys.exit(main())
