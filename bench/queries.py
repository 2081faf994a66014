"""Files of named queries."""

import re
from dataclasses import dataclass
from pathlib import Path

from datasets import SQL_DIR

NAME_LINE = re.compile(r"^-- name: ", re.MULTILINE)
SETUP_LINE = re.compile(r"^-- set: (.*)", re.MULTILINE)


@dataclass(frozen=True)
class Query:
    name: str
    sql: str
    rewritten: str | None = None  # what stock runs instead, where it needs help
    setup: str = ""  # statements to run first, untimed

    @property
    def stock_sql(self) -> str:
        return self.rewritten or self.sql


def bare(statements: str) -> str:
    """Without comment lines and the last semicolon."""
    uncommented = re.sub(r"^--.*\n", "", statements, flags=re.MULTILINE)
    return uncommented.strip().removesuffix(";")


def preamble(file: Path) -> str:
    """The statements before the file's first query."""
    return bare(NAME_LINE.split(file.read_text())[0])


def read_queries(file: str | Path) -> list[Query]:
    """Each query follows "-- name: NAME", and its form for stock "-- rewritten:"."""
    queries = []
    for block in NAME_LINE.split((SQL_DIR / file).read_text())[1:]:
        name, _, body = block.partition("\n")
        sql, _, rewritten = body.partition("-- rewritten:\n")
        setup = bare(" ".join(SETUP_LINE.findall(sql)))
        queries.append(Query(name, bare(sql), bare(rewritten) or None, setup))
    return queries
