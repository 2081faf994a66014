"""DuckDB: the generator of the TPC data sets, a yardstick and a second opinion.

It runs in a Python of its own, which is installed from conda-forge on first use.
"""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from datasets import BUILD_DIR
from psql import Session, literal

VERSION = "1.5"
GENERATOR_VERSION = "1.1"  # the last whose package has the TPC generators built in
PYTHON_VARIABLE = "HASHREL_TPCH_PYTHON"
RUN_STATEMENTS = """
import duckdb, json, sys, time
database = duckdb.connect(sys.argv[1])
database.execute("SET enable_progress_bar = false")
times = []
for statement in json.load(sys.stdin):
    start = time.perf_counter()
    rows = database.execute(statement).fetchall()
    times.append(1000 * (time.perf_counter() - start))
json.dump([times, [["" if v is None else str(v) for v in r] for r in rows]], sys.stdout)
"""

Rows = list[list[str]]


class DuckDBMissingError(Exception):
    """There is no python-duckdb here, and no way to get it."""


@cache
def find_python(version: str = VERSION) -> str | None:
    if chosen := os.environ.get(PYTHON_VARIABLE):
        return chosen
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    prefix = caches / "hashrel" / f"python-duckdb-{version}"
    python = prefix / "bin" / "python"
    if not python.exists() and shutil.which("micromamba"):
        print(f"installing python-duckdb {version} in {prefix}", file=sys.stderr)
        create = ["micromamba", "create", "--quiet", "--yes", "--prefix", str(prefix)]
        channel = ["--override-channels", "-c", "conda-forge"]
        command = [*create, *channel, f"python-duckdb={version}"]
        subprocess.run(command, stdout=sys.stderr, check=False)
    return str(python) if python.exists() else None


def run(
    database: Path, statements: Sequence[str], version: str = VERSION
) -> tuple[list[float], Rows]:
    """Each statement's milliseconds, and the last one's rows, with NULL as ""."""
    python = find_python(version)
    if not python:
        raise DuckDBMissingError(
            f"It needs conda-forge's python-duckdb {version}. Put micromamba on PATH,"
            f" or set {PYTHON_VARIABLE} to a Python that has it."
        )
    command = [python, "-c", RUN_STATEMENTS, str(database)]
    output = subprocess.check_output(command, input=json.dumps(statements), text=True)
    times, rows = json.loads(output)
    return times, rows


def execute(database: Path, statement: str) -> Rows:
    return run(database, [statement])[1]


def copy_of(session: Session) -> Path:
    """A DuckDB file with the session's tables, made if absent."""
    database = BUILD_DIR / f"{session.database}.duckdb"
    if database.exists():
        return database
    BUILD_DIR.mkdir(parents=True, exist_ok=True)
    session.configure({})
    tables = session.rows(
        # DuckDB reserves more words than %I knows of.
        "SELECT relname, string_agg(format('\"%s\" %s', attname,"
        "       format_type(atttypid, atttypmod)), ', ' ORDER BY attnum)"
        " FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0"
        " WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'"
        "   AND relname NOT LIKE '%_query' GROUP BY 1"
    )
    with tempfile.TemporaryDirectory(dir=BUILD_DIR) as scratch:
        unfinished = Path(scratch) / "copy.duckdb"
        csv = literal(f"{scratch}/table.csv")
        for table, columns in (row.split("|") for row in tables):
            session.rows(f"\\copy {table} TO {csv} (FORMAT csv, HEADER)")
            # It has no range types.
            create = f"CREATE TABLE {table} ({columns.replace('tsrange', 'text')})"
            run(unfinished, [create, f"COPY {table} FROM {csv} (HEADER)"])
        unfinished.rename(database)
    return database


def same_value(ours: str, theirs: str) -> bool:
    """DuckDB divides and averages in floating point, so numbers need only be close."""
    try:
        return math.isclose(float(ours), float(theirs), rel_tol=1e-9, abs_tol=1e-9)
    except ValueError:
        return ours == theirs


def same_rows(psql_rows: Sequence[str], duckdb_rows: Rows) -> bool:
    """Whether the two results agree as multisets."""
    unmatched = list(duckdb_rows)
    for values in (row.split("|") for row in psql_rows):
        for other in unmatched:
            if len(other) == len(values) and all(map(same_value, values, other)):
                unmatched.remove(other)
                break
        else:
            return False
    return not unmatched
