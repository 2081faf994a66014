"""TPC-H's data and queries, taken at load time from python-duckdb 1.1."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from datasets import FULL_ROWS, Dataset, database_name
from psql import Session, literal

PYTHON_VARIABLE = "HASHREL_TPCH_PYTHON"
SMALLEST_SCALE_FACTOR = 0.03  # below this, partsupp has duplicate keys
RUN_IN_DUCKDB = """
import duckdb, json, sys
database = duckdb.connect(sys.argv[1])
database.execute("SET enable_progress_bar = false")
json.dump(database.execute(sys.argv[2]).fetchall(), sys.stdout)
"""
PRIMARY_KEYS = {
    "region": "r_regionkey",
    "nation": "n_nationkey",
    "supplier": "s_suppkey",
    "customer": "c_custkey",
    "part": "p_partkey",
    "partsupp": "ps_partkey, ps_suppkey",
    "orders": "o_orderkey",
    "lineitem": "l_orderkey, l_linenumber",
}


class GeneratorMissingError(Exception):
    """There is no python-duckdb 1.1 here, and no way to get it."""


def dataset(rows: int) -> Dataset:
    scale_factor = max(rows / FULL_ROWS, SMALLEST_SCALE_FACTOR)
    return Dataset(database_name("tpch", rows), lambda empty: fill(empty, scale_factor))


def find_python() -> str:
    if chosen := os.environ.get(PYTHON_VARIABLE):
        return chosen
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    prefix = cache / "hashrel" / "python-duckdb-1.1"
    python = prefix / "bin" / "python"
    if not python.exists() and shutil.which("micromamba"):
        print(f"installing python-duckdb 1.1 in {prefix}", file=sys.stderr)
        create = ["micromamba", "create", "--quiet", "--yes", "--prefix", str(prefix)]
        package = ["--override-channels", "-c", "conda-forge", "python-duckdb=1.1"]
        subprocess.run([*create, *package], stdout=sys.stderr, check=False)
    if not python.exists():
        raise GeneratorMissingError(
            "TPC-H comes from conda-forge's python-duckdb 1.1. Put micromamba on PATH,"
            f" or set {PYTHON_VARIABLE} to a Python that has it."
        )
    return str(python)


def fill(database: str, scale_factor: float) -> None:
    python = find_python()
    with tempfile.TemporaryDirectory() as scratch, Session(database) as session:

        def duckdb(statement: str) -> list[list[str]]:
            command = [python, "-c", RUN_IN_DUCKDB, f"{scratch}/tpch.db", statement]
            rows: list[list[str]] = json.loads(subprocess.check_output(command))
            return rows

        duckdb(f"CALL dbgen(sf = {scale_factor})")
        csv = literal(f"{scratch}/table.csv")
        session.configure({"maintenance_work_mem": "512MB"})
        for table, key in PRIMARY_KEYS.items():
            columns = ", ".join(
                f"{name} {type_name} NOT NULL"
                for name, type_name, *_ in duckdb(f"DESCRIBE {table}")
            )
            duckdb(f"COPY {table} TO {csv} (HEADER false)")
            session.rows(f"CREATE TABLE {table} ({columns})")
            session.rows(f"\\copy {table} FROM {csv} (FORMAT csv)")
            session.rows(f"ALTER TABLE {table} ADD PRIMARY KEY ({key})")
        session.rows("CREATE INDEX ON lineitem (l_partkey, l_suppkey)")

        # Kept with the data, so that only loading needs the generator.
        session.rows("CREATE TABLE tpch_query (number int, statement text)")
        for number, text in duckdb("FROM tpch_queries()"):
            session.rows(f"INSERT INTO tpch_query VALUES ({number}, {literal(text)})")
