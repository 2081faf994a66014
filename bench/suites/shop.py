"""An online shop's reports, pages and nightly jobs. Its size is fixed."""

from datasets import Dataset, connect, from_script
from harness import DEFAULTS, Harness
from queries import read_queries

SETTINGS = {
    "default settings": DEFAULTS,
    "tuned": {**DEFAULTS, "work_mem": "64MB", "random_page_cost": "1.1"},
}


def datasets(_rows: int) -> list[Dataset]:
    return [from_script("hashrel_shop", "shop_data.sql")]


def run(harness: Harness) -> None:
    with connect(*datasets(harness.rows)) as session:
        for kind in ("reads", "shapes", "writes"):
            queries = read_queries(f"shop_{kind}.sql")
            for label, settings in SETTINGS.items():
                title = f"Shop {kind}, {label}"
                in_utc = {**settings, "TimeZone": "UTC"}
                results = harness.compare(title, session, queries, in_utc)
                harness.publish(title, results)
                if results and kind == "writes":
                    # The writes are rolled back, but they leave dead rows behind.
                    session.rows("VACUUM (FREEZE, INDEX_CLEANUP ON)")
