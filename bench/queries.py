"""Files of named queries."""

import re
from dataclasses import dataclass

from datasets import SQL_DIR


@dataclass(frozen=True)
class Query:
    name: str
    sql: str
    rewritten: str | None = None  # what stock runs instead, where it needs help

    @property
    def stock_sql(self) -> str:
        return self.rewritten or self.sql


def bare(statement: str) -> str:
    return statement.strip().removesuffix(";")


def read_queries(file_name: str) -> list[Query]:
    """Each query follows "-- name: NAME", and its form for stock "-- rewritten:"."""
    text = (SQL_DIR / file_name).read_text()
    queries = []
    for block in re.split(r"^-- name: ", text, flags=re.MULTILINE)[1:]:
        name, _, body = block.partition("\n")
        sql, _, rewritten = body.partition("-- rewritten:\n")
        queries.append(Query(name, bare(sql), bare(rewritten) or None))
    return queries
