"""Statements that are easy to make slower than stock.

Each file of sql/pitfalls makes its tables, in a schema of the file's name, and then
has named queries.
"""

from functools import partial
from pathlib import Path

from datasets import SQL_DIR, Dataset, connect
from harness import DEFAULTS, Harness
from measure import OFF, ON, Comparison, Side
from psql import Session, Settings
from queries import Query, preamble, read_queries

FILES = sorted((SQL_DIR / "pitfalls").glob("*.sql"))
DATABASE = "hashrel_pitfalls"


def search_path(file: Path) -> Settings:
    return {"search_path": file.stem.replace("-", "_")}


def fill(database: str) -> None:
    with Session(database) as session:
        for file in FILES:
            session.configure({**search_path(file), **OFF})
            session.rows(f"CREATE SCHEMA {search_path(file)['search_path']}")
            session.rows(preamble(file))


def datasets(_rows: int) -> list[Dataset]:
    return [Dataset(DATABASE, fill)]


def measure(harness: Harness, file: Path, query: Query) -> Comparison:
    """Each side has a session, because switching hashrel discards prepared plans."""
    with Session(DATABASE) as first, Session(DATABASE) as second:
        stock = Side(first, query.sql, OFF)
        ours = Side(second, query.sql, ON, is_baseline=False)
        for side in (stock, ours):
            settings = {**DEFAULTS, **search_path(file), **side.settings}
            side.session.configure(harness.settings(settings))
            side.session.rows(query.setup)
            side.session.rows(query.sql)  # fills the new session's caches
        return harness.timer.contest(f"{file.stem}/{query.name}", stock, ours)


def run(harness: Harness) -> None:
    title = "Pitfalls, default settings"
    results = {}
    with connect(*datasets(harness.rows)):
        for file in FILES:
            for query in harness.select(title, read_queries(file)):
                attempt = partial(measure, harness, file, query)
                if result := harness.checked(title, query, attempt):
                    results[result.name] = result
    harness.publish(title, results)
