"""This checkout against the previous release, on the kernels, the star schema and TPC-DS.

The release's library is built from git and loaded by path, in a session of its own.
"""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from datasets import BUILD_DIR, CHECKOUT, Dataset, connect, server_programs, warm
from harness import MODES, Harness
from measure import ON, Side
from psql import BenchError, Session, Settings
from queries import Query, read_queries
from report import print_comparisons
from tpc_data import TPCDS

from suites import kernels, star

VERSION = "0.2.0"
COMMIT = "e31c997"


def datasets(rows: int) -> list[Dataset]:
    return [*kernels.datasets(rows), *star.datasets(rows), TPCDS.dataset(rows)]


def build_library(session: Session) -> Path:
    """Build the release for the session's server, or find it built."""
    folder = BUILD_DIR / f"hashrel-{VERSION}-{session.value('SHOW server_version_num')}"
    library = folder / "hashrel.so"
    if not library.exists():
        folder.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "-C", CHECKOUT, "archive", COMMIT])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        programs = server_programs(session)
        path = f"{programs}{os.pathsep}{os.environ['PATH']}"
        subprocess.run(
            ["make", "-s", f"-j{os.cpu_count()}", f"PG_CONFIG={programs}/pg_config"],
            cwd=folder,
            env={**os.environ, "PATH": path, "MAKEFLAGS": ""},
            check=True,
        )
    return library


@contextmanager
def released_library() -> Iterator[str]:
    """The path of a copy of the library that the server's user can read."""
    with Session() as session:
        if "hashrel" in session.value("SHOW shared_preload_libraries"):
            raise BenchError("a server that preloads hashrel cannot load another")
        library = build_library(session)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield str(shutil.copy(library, folder))


def print_against_release(
    harness: Harness,
    library: str,
    title: str,
    dataset: Dataset,
    queries: Sequence[Query],
    mode: Settings,
) -> None:
    title = f"{title}, against {VERSION}"
    if not (queries := harness.select(title, queries)):
        return
    results = []
    preload = f"-c session_preload_libraries={library}"
    with connect(dataset) as current, Session(dataset.database, preload) as previous:
        warm(previous)
        for session in (previous, current):
            session.configure(harness.settings(mode))
        for query in queries:
            sides = [
                Side(session, query.sql, ON, is_baseline=False)
                for session in (previous, current)
            ]
            attempt = partial(harness.timer.contest, query.name, *sides)
            if result := harness.checked(title, query, attempt):
                results.append(result)
    print_comparisons(title, results, {}, baseline=VERSION)


def run(harness: Harness) -> None:
    single, plain, partitioned, tpcds = datasets(harness.rows)
    joins = read_queries("kernel_queries.sql")
    reports = read_queries("star_queries.sql")
    with released_library() as library:
        table = partial(print_against_release, harness, library)
        for label, mode in MODES.items():
            table(f"Kernels, {label}", single, joins, mode)
        table("Star, plain", plain, reports, star.SETTINGS)
        table("Star, partitioned", partitioned, reports, star.SETTINGS)
        with Session(tpcds.database) as session:
            queries = TPCDS.queries(session)
        table("TPC-DS", tpcds, queries, star.SETTINGS)
