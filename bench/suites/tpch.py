"""The 22 queries of TPC-H."""

from column_cache import cached_bytes
from datasets import Dataset, connect
from harness import ONE_WORKER, Harness
from report import summary
from tpc_data import TPCH
from yardsticks import publish_with_yardsticks

WITHOUT_A_JOIN = ("q01", "q06")


def datasets(rows: int) -> list[Dataset]:
    return [TPCH.dataset(rows)]


def run(harness: Harness) -> None:
    with connect(*datasets(harness.rows)) as session:
        queries = TPCH.queries(session)
        for work_mem in ("128MB", "4MB"):
            title = f"TPC-H, work_mem {work_mem}"
            mode = {**ONE_WORKER, "random_page_cost": "1.1", "work_mem": work_mem}
            results = publish_with_yardsticks(harness, title, session, queries, mode)
            if joins := [r for r in results.values() if r.name not in WITHOUT_A_JOIN]:
                print(f"Those with a join: {summary(joins)}")
        if size := cached_bytes(session):
            heap = session.value(
                "SELECT sum(pg_relation_size(relation)) FROM pg_stat_hashrel_cache"
            )
            print(f"The cache has {size >> 20} MB for {int(heap) >> 20} MB of heap.")
