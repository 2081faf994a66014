"""DuckDB on its own storage, as a yardstick."""

import re
import subprocess
import tempfile
from pathlib import Path

from datasets import BUILD_DIR
from measure import Samples
from psql import Session, literal

TIMER_LINE = re.compile(r"Run Time \(s\): real ([\d.]+)")


def execute(database: Path, script: str) -> list[str]:
    command = ["duckdb", "-batch", "-bail", "-list", "-noheader", str(database)]
    return subprocess.check_output(command, input=script, text=True).splitlines()


def copy_of(session: Session) -> Path:
    """A DuckDB file with the session's tables, made if absent."""
    database = BUILD_DIR / f"{session.database}.duckdb"
    if database.exists():
        return database
    BUILD_DIR.mkdir(parents=True, exist_ok=True)
    tables = session.rows(
        "SELECT relname, string_agg(format('%I %s', attname,"
        "       format_type(atttypid, atttypmod)), ', ' ORDER BY attnum)"
        " FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0"
        " WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' GROUP BY 1"
    )
    with tempfile.TemporaryDirectory(dir=BUILD_DIR) as scratch:
        unfinished = Path(scratch) / "copy.duckdb"
        csv = literal(f"{scratch}/table.csv")
        for table, columns in (row.split("|") for row in tables):
            session.rows(f"\\copy {table} TO {csv} (FORMAT csv, HEADER)")
            execute(
                unfinished,
                f"CREATE TABLE {table} ({columns}); COPY {table} FROM {csv} (HEADER);",
            )
        unfinished.rename(database)
    return database


def time_query(database: Path, sql: str, threads: int, runs: int) -> Samples:
    script = f"SET threads = {threads};\n.timer on\n" + f"{sql};\n" * (runs + 1)
    samples = Samples()
    rows: list[str] = []
    for line in execute(database, script):
        if timer := TIMER_LINE.match(line):
            samples.add(float(timer[1]) * 1000, rows)
            rows = []
        else:
            rows.append(line)
    del samples.times[0]  # the first run reads the file
    return samples
