"""The tables that one round of queries runs against."""

from dataclasses import dataclass, replace
from random import Random

import hazards
from datatypes import (
    DATE,
    FLOAT,
    INTEGERS,
    NUMERIC,
    OTHER_TYPES,
    PLAIN_TEXT,
    TEXT,
    TIMESTAMP,
    DataType,
    Family,
)
from partitions import random_scheme
from policies import create_secrets, secret_tables
from relations import Column, Table
from spans import create_span_tables
from subqueries import counter
from tables import Kind, TableBuilder
from values import Scale, Spread, random_scale

SCHEMA_NAME = "hashrel_fuzz"
OTHER_SCHEMA = "hashrel_fuzz_other"
OTHER_SECRETS = {"search_path": f"{OTHER_SCHEMA}, {SCHEMA_NAME}"}
FAMILIES_PER_ROUND = 4
# One table of each size, so that something fits whatever bound a query sets.
TABLE_SIZES = (
    (0, 1),
    (2, 12),
    (10, 60),
    (30, 100),
    (60, 200),
    (100, 300),
    (300, 1000),
    (1100, 1500),
    (2100, 4000),
)
LARGE_TABLE_SIZE = (10_000, 20_000)
PADDED_SIZES = ((150, 250), (200, 300), (300, 400))
WRITABLE_SIZES = ((10, 60), (60, 200))
TOTALS = """\
CREATE TABLE totals (k int8 PRIMARY KEY, n int8) WITH (autovacuum_enabled = off);
INSERT INTO totals SELECT k, k FROM generate_series(0, 60, 2) k;"""


@dataclass(frozen=True)
class Schema:
    # Views too.
    tables: tuple[Table, ...]
    grouped_views: tuple[Table, ...]
    writable_tables: tuple[Table, ...]
    secret_tables: tuple[Table, ...]
    script: str

    @property
    def plain_tables(self) -> tuple[Table, ...]:
        return tuple(t for t in self.tables if not (t.is_view or t.is_partitioned))


def families_of_round(seed: int, round_number: int) -> list[Family]:
    """Deal the families out in turn, so that even a short run meets them all."""
    deck = list(dict.fromkeys(datatype.family for datatype in OTHER_TYPES))
    first = round_number * FAMILIES_PER_ROUND
    Random(f"{seed} families {first // (3 * len(deck))}").shuffle(deck)
    return [deck[(first + n) % len(deck)] for n in range(FAMILIES_PER_ROUND)]


def random_schema(seed: int, round_number: int, missing: list[DataType]) -> Schema:
    rng = Random(f"{seed} schema {round_number}")
    families = families_of_round(seed, round_number)
    families += rng.sample((TEXT, TEXT, NUMERIC, NUMERIC, FLOAT, DATE, TIMESTAMP), 2)
    others = [
        [t if t not in missing else PLAIN_TEXT for t in OTHER_TYPES if t.family is f]
        for f in families
    ]
    scales = (Scale(), Scale(), random_scale(rng), random_scale(rng))

    def random_kind() -> Kind:
        if rng.random() < 0.35:
            return rng.choice(INTEGERS), rng.choice(scales)
        group = rng.randrange(len(others))
        return rng.choice(others[group]), scales[group % len(scales)]

    script = [
        f"DROP SCHEMA IF EXISTS {SCHEMA_NAME}, {OTHER_SCHEMA} CASCADE;",
        f"CREATE SCHEMA {SCHEMA_NAME};",
        f"CREATE SCHEMA {OTHER_SCHEMA};",
        f"SET search_path = {SCHEMA_NAME};",
        hazards.SETUP,
        TOTALS,
        *create_secrets(SCHEMA_NAME, "id % 7", "k21"),
        *create_secrets(OTHER_SCHEMA, "-id", "zzz"),
    ]
    in_use = [*INTEGERS, *(datatype for group in others for datatype in group)]
    script += dict.fromkeys(f"{t.setup};" for t in in_use if t.setup)

    schemes = [
        random_scheme(rng, rng.choice(INTEGERS), rng.choice(scales)),
        random_scheme(rng, *random_kind()),
    ]

    def table(name: str, size: tuple[int, int]) -> Table:
        rows = rng.randint(*size)
        is_wide = rows <= 300 and rng.random() < 0.08
        width = rng.randint(30, 70) if is_wide else rng.randint(3, 8)
        kinds = [random_kind() for _ in range(width)]
        scheme = rng.choice(schemes) if rng.random() < 0.18 else None
        is_padded, is_writable = name.startswith("padded"), name.startswith("target")
        builder = TableBuilder(rng, name, rows, kinds, scheme, is_padded, is_writable)
        built = builder.build()
        script.extend(builder.script)
        return built

    sizes = [*TABLE_SIZES, LARGE_TABLE_SIZE] if rng.random() < 0.15 else TABLE_SIZES
    tables = [table(f"t{n}", size) for n, size in enumerate(sizes)]
    tables += [table(f"padded{n}", size) for n, size in enumerate(PADDED_SIZES)]
    writable = [table(f"target{n}", size) for n, size in enumerate(WRITABLE_SIZES)]
    script += [f"VACUUM {target.name};" for target in writable]

    for restricted in rng.sample(tables, 4):
        script += [
            f"ALTER TABLE {restricted.name} ENABLE ROW LEVEL SECURITY;",
            f"CREATE POLICY visible ON {restricted.name} USING (id % 5 <> 1);",
        ]
    views = [filtered_view(rng, base, script) for base in rng.sample(tables, 3)]
    grouped = [grouped_view(rng, base, script) for base in tables[5:8]]
    script += create_span_tables(rng)
    return Schema(
        (*tables, *views, grouped[0]),
        tuple(grouped),
        tuple(writable),
        secret_tables(),
        "\n".join(script) + "\n",
    )


def filtered_view(rng: Random, base: Table, script: list[str]) -> Table:
    view = replace(base, name=f"{base.name}_view", is_view=True)
    options = rng.choice(("security_barrier", "security_barrier", "security_invoker"))
    condition = rng.choice(("id % 7 <> 3", "id NOT IN (SELECT id * 2 FROM t2)"))
    script.append(
        f"CREATE VIEW {view.name} WITH ({options}) AS "
        f"SELECT * FROM {base.name} WHERE {condition};"
    )
    return view


GROUPED_VIEWS = (
    "SELECT {k}, max(id) AS id, count(*) AS n FROM {t} GROUP BY 1",
    "SELECT {k}, max(id) AS id, count(*) AS n FROM {t} GROUP BY 1",
    (
        "SELECT {k}, percentile_disc(0.5) WITHIN GROUP (ORDER BY id) AS id, "
        "count(*) AS n FROM {t} GROUP BY 1"
    ),
    (
        "SELECT DISTINCT ON ({k}) {k}, id, count(*) OVER (PARTITION BY {k}) AS n "
        "FROM {t} ORDER BY {k}, id"
    ),
    (
        "SELECT * FROM (SELECT {k}, id, row_number() OVER (PARTITION BY {k} ORDER BY id) "
        "AS n FROM {t}) w WHERE n = 1"
    ),
)


def grouped_view(rng: Random, base: Table, script: list[str]) -> Table:
    """A row for each value of a column, which an index often leads with."""
    others = [column for column in base.columns if column.sql != "id"]
    key = rng.choices(others, [10 if c.leads_index else 1 for c in others])[0]
    row_id: Column = next(column for column in base.columns if column.sql == "id")
    name = f"{base.name}_totals"
    template = rng.choice(GROUPED_VIEWS)
    script.append(f"CREATE VIEW {name} AS {template.format(k=key.sql, t=base.name)};")
    columns = (
        key._replace(spread=Spread(1, base.rows, 1), is_representative=True),
        row_id._replace(leads_index=False),
        counter("n", base.rows),
    )
    return Table(name, columns, base.rows, is_view=True)
