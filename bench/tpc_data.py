"""The data and queries of TPC-H and TPC-DS, taken from DuckDB at load time."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import duck
from datasets import FULL_ROWS, Dataset, database_name
from psql import Session, literal
from queries import Query, bare

SMALLEST_SCALE_FACTOR = 0.03  # below this, partsupp has duplicate keys


def generate(database: Path, *statements: str) -> duck.Rows:
    return duck.run(database, statements, duck.GENERATOR_VERSION)[1]


@dataclass(frozen=True)
class Benchmark:
    name: str
    generator: str
    primary_keys: Mapping[str, str]  # of every table
    indexes: Sequence[str] = ()
    column_constraint: str = ""

    def dataset(self, rows: int) -> Dataset:
        scale_factor = max(rows / FULL_ROWS, SMALLEST_SCALE_FACTOR)
        name = database_name(self.name, rows)
        return Dataset(name, lambda empty: self.fill(empty, scale_factor))

    def fill(self, database: str, scale_factor: float) -> None:
        with tempfile.TemporaryDirectory() as scratch, Session(database) as session:
            generated = Path(scratch) / "generated.duckdb"
            csv = literal(f"{scratch}/table.csv")
            generate(generated, f"CALL {self.generator}(sf = {scale_factor})")
            session.configure({"maintenance_work_mem": "512MB"})
            for table, key in self.primary_keys.items():
                export = f"COPY {table} TO {csv} (HEADER false)"
                description = generate(generated, export, f"DESCRIBE {table}")
                columns = ", ".join(
                    f"{name} {type_name} {self.column_constraint}"
                    for name, type_name, *_ in description
                )
                session.rows(f"CREATE TABLE {table} ({columns})")
                session.rows(f"\\copy {table} FROM {csv} (FORMAT csv)")
                session.rows(f"ALTER TABLE {table} ADD PRIMARY KEY ({key})")
            for index in self.indexes:
                session.rows(f"CREATE INDEX ON {index}")

            # Kept with the data, so that only loading needs the generator.
            stored = f"{self.name}_query"
            session.rows(f"CREATE TABLE {stored} (number int, statement text)")
            for number, text in generate(generated, f"FROM {self.name}_queries()"):
                session.rows(f"INSERT INTO {stored} VALUES ({number}, {literal(text)})")

    def queries(self, session: Session) -> list[Query]:
        stored = f"{self.name}_query"
        queries = []
        for number in session.rows(f"SELECT number FROM {stored} ORDER BY 1"):
            sql = session.value(
                f"SELECT statement FROM {stored} WHERE number = {number}"
            )
            queries.append(Query(f"q{int(number):02}", bare(sql)))
        return queries


TPCH = Benchmark(
    name="tpch",
    generator="dbgen",
    primary_keys={
        "region": "r_regionkey",
        "nation": "n_nationkey",
        "supplier": "s_suppkey",
        "customer": "c_custkey",
        "part": "p_partkey",
        "partsupp": "ps_partkey, ps_suppkey",
        "orders": "o_orderkey",
        "lineitem": "l_orderkey, l_linenumber",
    },
    indexes=["lineitem (l_partkey, l_suppkey)"],
    column_constraint="NOT NULL",
)

TPCDS = Benchmark(
    name="tpcds",
    generator="dsdgen",
    primary_keys={
        "call_center": "cc_call_center_sk",
        "catalog_page": "cp_catalog_page_sk",
        "catalog_returns": "cr_item_sk, cr_order_number",
        "catalog_sales": "cs_item_sk, cs_order_number",
        "customer": "c_customer_sk",
        "customer_address": "ca_address_sk",
        "customer_demographics": "cd_demo_sk",
        "date_dim": "d_date_sk",
        "household_demographics": "hd_demo_sk",
        "income_band": "ib_income_band_sk",
        "inventory": "inv_date_sk, inv_item_sk, inv_warehouse_sk",
        "item": "i_item_sk",
        "promotion": "p_promo_sk",
        "reason": "r_reason_sk",
        "ship_mode": "sm_ship_mode_sk",
        "store": "s_store_sk",
        "store_returns": "sr_item_sk, sr_ticket_number",
        "store_sales": "ss_item_sk, ss_ticket_number",
        "time_dim": "t_time_sk",
        "warehouse": "w_warehouse_sk",
        "web_page": "wp_web_page_sk",
        "web_returns": "wr_item_sk, wr_order_number",
        "web_sales": "ws_item_sk, ws_order_number",
        "web_site": "web_site_sk",
    },
)
