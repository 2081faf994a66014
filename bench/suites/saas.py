"""A B2B service's reports, and its application's queries. Its size is fixed."""

from datasets import Dataset, connect, from_script
from harness import DEFAULTS, Harness
from measure import Comparison
from psql import Settings
from queries import Query, read_queries

FIRST_APPLICATION_QUERY = "39"


def datasets(_rows: int) -> list[Dataset]:
    return [from_script("hashrel_saas", "saas_data.sql")]


def settings_of(query: Query) -> Settings:
    own = dict(pair.split(" = ") for pair in query.setup.split(", ") if pair)
    return {**DEFAULTS, "TimeZone": "UTC", "role": "none", **own}


def run(harness: Harness) -> None:
    queries = read_queries("saas_reads.sql")
    tables = {
        "SaaS reports": [q for q in queries if q.name < FIRST_APPLICATION_QUERY],
        "SaaS application": [q for q in queries if q.name >= FIRST_APPLICATION_QUERY],
    }
    with connect(*datasets(harness.rows)) as session:
        for title, chosen in tables.items():
            results: dict[str, Comparison] = {}
            for query in chosen:
                results |= harness.compare(title, session, [query], settings_of(query))
            harness.publish(title, results)
