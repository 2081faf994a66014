"""The star schema under Citus, with two workers on this machine.

It starts three servers of its own, from the installation of the one it is given.
"""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from unittest import mock

from datasets import SQL_DIR, Dataset, server_programs
from harness import SERIAL, Harness
from instructions import USER
from measure import Comparison, Side
from psql import Session, literal, run_script
from queries import read_queries

TITLE = "Star, on two Citus workers"
PORTS = (5432, 5433, 5434)  # the coordinator's first
DIMENSIONS = ("calendar", "customer", "product", "store", "promotion")


def datasets(_rows: int) -> list[Dataset]:
    return []


@contextmanager
def server(programs: Path, folder: str, port: int) -> Iterator[None]:
    def call(program: str, *arguments: str) -> None:
        command = [str(programs / program), f"--pgdata={folder}/{port}", *arguments]
        subprocess.run(
            command, check=True, user=USER, cwd=folder, stdout=subprocess.DEVNULL
        )

    settings = (
        f"-p {port} -k {folder} -c listen_addresses= -c citus.local_hostname={folder}"
        " -c shared_preload_libraries=citus,hashrel -c shared_buffers=1GB -c jit=off"
        " -c citus.enable_statistics_collection=off -c citus.propagate_set_commands=local"
        " -c work_mem=128MB -c random_page_cost=1.1 -c max_parallel_workers_per_gather=0"
    )
    call("initdb", "--no-sync", "--locale=C", "--auth=trust", "--username=postgres")
    call("pg_ctl", "start", f"--options={settings}", f"--log={port}.log")
    try:
        with mock.patch.dict(os.environ, PGPORT=str(port)), Session() as session:
            session.rows("CREATE EXTENSION citus")
        yield
    finally:
        call("pg_ctl", "stop", "--mode=immediate")


def distribute(session: Session, folder: str, rows: int) -> None:
    session.rows(f"SELECT citus_set_coordinator_host({literal(folder)}, {PORTS[0]})")
    for port in PORTS[1:]:
        session.rows(f"SELECT citus_add_node({literal(folder)}, {port})")
    variables = {"rows": str(rows), "partitioned": "off"}
    run_script("postgres", SQL_DIR / "star_data.sql", variables)
    session.rows("SET client_min_messages = warning")
    for table in DIMENSIONS:
        session.rows(f"SELECT create_reference_table('{table}')")
    session.rows("SELECT create_distributed_table('sale', 'id', shard_count => 2)")
    session.rows("VACUUM (FREEZE, ANALYZE) sale, " + ", ".join(DIMENSIONS))


def contest(harness: Harness, session: Session, name: str, sql: str) -> Comparison:
    """Citus sends only a SET LOCAL on to its workers."""
    sides = [
        Side(session, f"BEGIN; SET LOCAL hashrel.enabled = {on}; {sql}; END", SERIAL)
        for on in ("off", "on")
    ]
    harness.timer.take_turns(sides)
    return Comparison(name, sides[0].samples, sides[1].samples, node_used=True)


def run(harness: Harness) -> None:
    with Session() as session:
        programs = server_programs(session)
        if not session.rows(
            "SELECT 1 FROM pg_available_extensions WHERE name = 'citus'"
        ):
            print("\nSkipped shards. Citus is not installed.")
            return
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        if USER:
            shutil.chown(folder, USER)
        stack.enter_context(
            mock.patch.dict(
                os.environ,
                PGHOST=folder,
                PGPORT=str(PORTS[0]),
                PGUSER="postgres",
                PGDATABASE="postgres",
            )
        )
        for port in PORTS:
            stack.enter_context(server(programs, folder, port))
        session = stack.enter_context(Session())
        distribute(session, folder, harness.rows)
        results = {
            query.name: harness.checked(
                TITLE, query, partial(contest, harness, session, query.name, query.sql)
            )
            for query in harness.select(TITLE, read_queries("star_queries.sql"))
        }
        harness.publish(TITLE, {name: r for name, r in results.items() if r})
