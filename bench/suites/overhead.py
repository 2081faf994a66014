"""What the loaded library costs statements that gain nothing from it."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from functools import partial
from statistics import median

from datasets import SQL_DIR, Dataset, connect, from_script, server_programs
from harness import Harness
from instructions import throwaway_backend
from measure import switch_hashrel
from plans import explain
from psql import Session
from queries import Query, read_queries
from report import print_table

DATA_SCRIPT = "overhead_data.sql"
# Switched off as well, in case the library is in shared_preload_libraries.
NOT_LOADED = "-c session_preload_libraries= -c hashrel.enabled=off"
LOADED = "-c hashrel.enabled=on"
PGBENCH_SECONDS = 1
PGBENCH_ROUNDS_PER_RUN = 2
PLANNING_ROUNDS_PER_RUN = 20


def datasets(_rows: int) -> list[Dataset]:
    return [from_script("hashrel_overhead", DATA_SCRIPT)]


def uncommented(sql: str) -> str:
    return re.sub(r"^--.*\n", "", sql, flags=re.MULTILINE)


def latency_us(session: Session, query: Query, on: bool) -> float:
    pgbench = shutil.which("pgbench") or server_programs(session) / "pgbench"
    options = ["--no-vacuum", "--protocol=simple", f"--time={PGBENCH_SECONDS}"]
    inherited = os.environ.get("PGOPTIONS", "")
    output = subprocess.check_output(
        [pgbench, *options, "--file=-", str(session.database)],
        input=f"\\set id random(1, 100000)\n{query.sql};\n",
        env={**os.environ, "PGOPTIONS": f"{inherited} {LOADED if on else NOT_LOADED}"},
        text=True,
    )
    return 1e6 / float(re.findall(r"^tps = ([\d.]+)", output, re.MULTILINE)[0])


def planning_us(session: Session, query: Query, on: bool) -> float:
    switch_hashrel(session, on=on)
    return 1000 * float(explain(session, query.sql, "SUMMARY")["Planning Time"])


def overhead_row(name: str, stock: float, hashrel: float) -> list[str]:
    return [name, f"{stock:,.1f}", f"{hashrel:,.1f}", f"{hashrel / stock - 1:+.1%}"]


def print_timed(
    title: str,
    queries: Sequence[Query],
    measure: Callable[[Query, bool], float],
    rounds: int,
) -> None:
    rows = []
    for query in queries:
        pairs = [(measure(query, False), measure(query, True)) for _ in range(rounds)]
        stock, hashrel = (median(side) for side in zip(*pairs, strict=True))
        rows.append(overhead_row(query.name, stock, hashrel))
    print_table(title, ["query", "stock us", "hashrel us", "overhead"], rows)


def print_instructions(
    harness: Harness, session: Session, lookups: list[Query], joins: list[Query]
) -> None:
    title = "Overhead, thousands of instructions per statement"
    cases = {
        query.name: query.sql.replace(":id", "4321")
        for query in harness.select(title, lookups)
    } | {query.name: f"EXPLAIN {query.sql}" for query in harness.select(title, joins)}
    if not cases:
        return
    # Load the very file that the server does, wherever that is installed.
    preloaded = session.value("SHOW session_preload_libraries").split(",")
    library = next((name.strip(' "') for name in preloaded if "hashrel" in name), None)
    load = [f"LOAD '{library or 'hashrel'}'"]
    library_path = session.value("SHOW dynamic_library_path")
    settings = {"dynamic_library_path": library_path, **harness.overrides}
    with throwaway_backend(server_programs(session), settings) as backend:
        script = uncommented((SQL_DIR / DATA_SCRIPT).read_text())
        backend.run([*script.split("\n\n"), "VACUUM (FREEZE, ANALYZE)"])
        loaded = backend.count(load, list(cases.values()))
        not_loaded = backend.count([], list(cases.values()))
    rows = [
        overhead_row(name, stock / 1000, hashrel / 1000)
        for name, stock, hashrel in zip(cases, not_loaded, loaded, strict=True)
    ]
    print_table(title, ["query", "not loaded", "loaded", "overhead"], rows)


def run(harness: Harness) -> None:
    lookups = read_queries("overhead_lookups.sql")
    joins = read_queries("overhead_planning.sql")
    with connect(*datasets(harness.rows)) as session:
        session.configure(harness.overrides)
        if harness.count_instructions:
            print_instructions(harness, session, lookups, joins)
            return
        title = "Overhead, unprepared lookups: not loaded against loaded"
        rounds = PGBENCH_ROUNDS_PER_RUN * harness.timer.runs
        queries = harness.select(title, lookups)
        print_timed(title, queries, partial(latency_us, session), rounds)

        title = "Overhead, planning: off against on"
        rounds = PLANNING_ROUNDS_PER_RUN * harness.timer.runs
        queries = harness.select(title, joins)
        print_timed(title, queries, partial(planning_us, session), rounds)
