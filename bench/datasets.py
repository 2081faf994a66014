"""Data sets: each is a database of its own, loaded once and warmed before use."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from psql import Session, run_script

CHECKOUT = Path(__file__).resolve().parent.parent
SQL_DIR = CHECKOUT / "bench" / "sql"
BUILD_DIR = CHECKOUT / "build" / "bench"
FULL_ROWS = 5_000_000
FIRST_USER_OID = 16384


@dataclass(frozen=True)
class Dataset:
    database: str
    fill: Callable[[str], None]  # given the name of an empty database


def database_name(name: str, rows: int) -> str:
    return f"hashrel_{name}" if rows == FULL_ROWS else f"hashrel_{name}_{rows}"


def from_script(database: str, script: str, **variables: object) -> Dataset:
    values = {name: str(value) for name, value in variables.items()}
    return Dataset(database, lambda empty: run_script(empty, SQL_DIR / script, values))


def growth_pair(rows: int) -> tuple[Dataset, Dataset]:
    """The same two tables at one size and at ten times that size."""
    events = rows // 5
    return (
        from_script(database_name("growth_1x", rows), "growth_data.sql", rows=events),
        from_script(
            database_name("growth_10x", rows), "growth_data.sql", rows=10 * events
        ),
    )


def load_if_absent(dataset: Dataset) -> None:
    name = dataset.database
    with Session() as admin:
        if admin.rows(f"SELECT 1 FROM pg_database WHERE datname = '{name}'"):
            return
        print(f"loading {name}", file=sys.stderr)
        # Under another name at first, so that an interrupted load is never used.
        unfinished = f"{name}_loading"
        admin.rows("SET client_min_messages = warning")
        admin.rows(f"DROP DATABASE IF EXISTS {unfinished}")
        admin.rows(f"CREATE DATABASE {unfinished}")
        try:
            dataset.fill(unfinished)
            with Session(unfinished) as session:
                session.rows("VACUUM (FREEZE, ANALYZE)")
        except Exception:
            admin.rows(f"DROP DATABASE {unfinished}")
            raise
        admin.rows(f"ALTER DATABASE {unfinished} RENAME TO {name}")
        # Otherwise the load's writes would go on under the first timings.
        admin.rows("CHECKPOINT")


def server_programs(session: Session) -> Path:
    return Path(session.value("SELECT setting FROM pg_config WHERE name = 'BINDIR'"))


def warm(session: Session) -> None:
    relations = f"FROM pg_class WHERE oid >= {FIRST_USER_OID} AND relpersistence = 'p'"
    session.configure(
        {"client_min_messages": "warning", "max_parallel_workers_per_gather": "0"}
    )
    # A large sequential scan uses a small ring, and so cannot fill shared buffers.
    if session.rows("SELECT 1 FROM pg_available_extensions WHERE name = 'pg_prewarm'"):
        session.rows("CREATE EXTENSION IF NOT EXISTS pg_prewarm")
        session.rows(f"SELECT pg_prewarm(oid) {relations} AND relkind IN ('r', 'i')")
    else:
        print("warning: without pg_prewarm only the OS cache is warm", file=sys.stderr)
    # Touching every page maps it into this backend, which the first query would pay for.
    for table in session.rows(f"SELECT oid::regclass {relations} AND relkind = 'r'"):
        session.rows(f"SELECT count(*) FROM {table}")
    if session.rows(
        "SELECT 1 WHERE pg_database_size(current_database())"
        " > pg_size_bytes(current_setting('shared_buffers'))"
    ):
        print(f"warning: {session.database} exceeds shared_buffers", file=sys.stderr)


@contextmanager
def connect(dataset: Dataset) -> Iterator[Session]:
    load_if_absent(dataset)
    with Session(dataset.database) as session:
        warm(session)
        yield session
