"""Build sides that are far larger than expected, or than memory."""

from datasets import Dataset, connect, growth_pair
from growth import node_total, print_growth
from harness import MODES, SERIAL, Harness
from queries import read_queries
from report import print_comparisons

IN_MEMORY = {**SERIAL, "work_mem": "256MB"}
# Forced, as the node is not offered for a relation that is known not to fit.
SPILLED = {**SERIAL, "work_mem": "256kB", "hashrel.force": "on"}


def datasets(rows: int) -> list[Dataset]:
    return list(growth_pair(rows))


def print_misestimates(harness: Harness) -> None:
    queries = read_queries("misestimate_queries.sql")
    _, large = growth_pair(harness.rows)
    with connect(large) as session:
        for work_mem in ("4MB", "128MB"):
            for label, mode in MODES.items():
                title = f"200 times the estimate, work_mem {work_mem}, {label}"
                settings = {**mode, "work_mem": work_mem}
                results = harness.compare(title, session, queries, settings)
                extra: dict[str, dict[str, str]] = {"peak kB": {}, "batches": {}}
                for query in (query for query in queries if query.name in results):
                    peak, batches = node_total(
                        session, query, "Peak Memory Usage", "Hash Batches"
                    )
                    extra["peak kB"][query.name] = str(peak)
                    extra["batches"][query.name] = str(batches)
                print_comparisons(title, list(results.values()), extra)


def run(harness: Harness) -> None:
    print_misestimates(harness)
    queries = read_queries("growth_queries.sql")
    for label, settings in (("in memory", IN_MEMORY), ("spilled", SPILLED)):
        title = f"Growth at 1 / 10 times the rows, {label}, serial"
        print_growth(harness, title, queries, settings)
