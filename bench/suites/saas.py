"""A B2B service's reports, and its application's queries. Its size is fixed."""

from datasets import Dataset, connect, from_script
from harness import DEFAULTS, Harness
from queries import read_queries

FIRST_APPLICATION_QUERY = "39"


def datasets(_rows: int) -> list[Dataset]:
    return [from_script("hashrel_saas", "saas_data.sql")]


def run(harness: Harness) -> None:
    queries = read_queries("saas_reads.sql")
    tables = {
        "SaaS reports": [q for q in queries if q.name < FIRST_APPLICATION_QUERY],
        "SaaS application": [q for q in queries if q.name >= FIRST_APPLICATION_QUERY],
    }
    settings = {**DEFAULTS, "TimeZone": "UTC"}
    with connect(*datasets(harness.rows)) as session:
        for title, chosen in tables.items():
            harness.publish(title, harness.compare(title, session, chosen, settings))
