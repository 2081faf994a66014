"""The cost model against the clock, by kind and size of relation."""

from datasets import Dataset, connect, database_name, from_script
from harness import SERIAL, Harness
from measure import switch_hashrel
from plans import explain
from psql import Session
from queries import Query
from report import print_comparisons, times

KINDS = ("dense", "sparse", "bytes", "opaque")
SIZES = ("small", "medium", "large")
# A LIMIT that is never reached keeps the scan out of the join's pipeline.
STREAMS = {
    "scan in the pipeline": "stream_{size}",
    "other child": "(SELECT {kind} FROM stream_{size} LIMIT 1e12)",
}


def datasets(rows: int) -> list[Dataset]:
    name = database_name("costs", rows)
    return [from_script(name, "cost_data.sql", rows=rows * 2 // 5)]


def make_query(stream: str, kind: str, size: str) -> Query:
    source = stream.format(kind=kind, size=size)
    return Query(
        f"{kind}_{size}",
        f"SELECT sum(amount) FROM {source} s JOIN build_{size} USING ({kind})",
    )


def predicted_ratio(session: Session, query: Query) -> float:
    costs: list[float] = []
    for on in (False, True):
        switch_hashrel(session, on=on)
        costs.append(explain(session, query.sql)["Plan"]["Total Cost"])
    return costs[0] / costs[1]


def run(harness: Harness) -> None:
    with connect(*datasets(harness.rows)) as session:
        for label, stream in STREAMS.items():
            title = f"Cost model, {label}"
            queries = [make_query(stream, k, s) for k in KINDS for s in SIZES]
            results = harness.compare(title, session, queries, SERIAL)
            predicted = {
                query.name: times(predicted_ratio(session, query))
                for query in queries
                if query.name in results
            }
            print_comparisons(title, list(results.values()), {"predicted": predicted})
