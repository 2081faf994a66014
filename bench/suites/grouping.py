"""One GROUP BY at a time, by kind of key and number of groups.

At full size "few" is 10 groups, "mid" 10,000 and "many" 2 million.
"""

from datasets import Dataset, connect, database_name, from_script
from harness import ONE_WORKER, Harness
from queries import Query
from yardsticks import publish_with_yardsticks

# Each kind's columns, and a number made of them for the checksum.
KEYS = {
    "integer": ("{size}_int", "{size}_int"),
    "text": ("{size}_text", "length({size}_text)"),
    "two_keys": ("{size}_hi, {size}_lo", "({size}_hi + {size}_lo)"),
}
SIZES = ("few", "mid", "many")


def datasets(rows: int) -> list[Dataset]:
    return [
        from_script(database_name("grouping", rows), "grouping_data.sql", rows=rows)
    ]


def make_query(kind: str, size: str) -> Query:
    """The groups are summed up, so that sending them to the client is not timed."""
    columns, number = (text.format(size=size) for text in KEYS[kind])
    return Query(
        f"{kind}_{size}",
        f"SELECT count(*), sum({number} * units), max(n), max(revenue)"
        f" FROM (SELECT {columns}, count(*) AS n, sum(quantity) AS units,"
        f" sum(price) AS revenue FROM reading GROUP BY {columns}) groups",
    )


def run(harness: Harness) -> None:
    queries = [make_query(kind, size) for size in SIZES for kind in KEYS]
    with connect(*datasets(harness.rows)) as session:
        title = "Grouping, leader plus one worker"
        publish_with_yardsticks(harness, title, session, queries, ONE_WORKER)
