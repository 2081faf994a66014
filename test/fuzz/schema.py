"""The tables that one round of queries runs against."""

from dataclasses import dataclass, replace
from random import Random

from datatypes import INTEGERS, OTHER_TYPES, PLAIN_TEXT, TEXT, DataType, Family
from partitions import random_scheme
from relations import Table
from tables import Kind, TableBuilder
from values import Scale, random_scale

SCHEMA_NAME = "hashrel_fuzz"
FAMILIES_PER_ROUND = 4
# One table of each size, so that something fits whatever bound a query sets.
TABLE_SIZES = (
    (0, 1),
    (2, 12),
    (10, 60),
    (30, 100),
    (60, 300),
    (100, 300),
    (300, 1000),
    (500, 1000),
    (1500, 3000),
    (2000, 4000),
)
LARGE_TABLE_SIZE = (10_000, 30_000)


@dataclass(frozen=True)
class Schema:
    tables: tuple[Table, ...]
    script: str


def families_of_round(seed: int, round_number: int) -> list[Family]:
    """Deal the families out in turn, so that even a short run meets them all."""
    deck = list(dict.fromkeys(datatype.family for datatype in OTHER_TYPES))
    first = round_number * FAMILIES_PER_ROUND
    Random(f"{seed} families {first // (3 * len(deck))}").shuffle(deck)
    return [deck[(first + n) % len(deck)] for n in range(FAMILIES_PER_ROUND)]


def random_schema(seed: int, round_number: int, missing: list[DataType]) -> Schema:
    rng = Random(f"{seed} schema {round_number}")
    families = families_of_round(seed, round_number)
    if rng.random() < 0.4:
        families.append(TEXT)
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
        f"DROP SCHEMA IF EXISTS {SCHEMA_NAME} CASCADE;",
        f"CREATE SCHEMA {SCHEMA_NAME};",
        f"SET search_path = {SCHEMA_NAME};",
    ]
    in_use = [*INTEGERS, *(datatype for group in others for datatype in group)]
    script += dict.fromkeys(f"{t.setup};" for t in in_use if t.setup)

    schemes = [
        random_scheme(rng, rng.choice(INTEGERS), rng.choice(scales)),
        random_scheme(rng, *random_kind()),
    ]
    sizes = [*TABLE_SIZES, LARGE_TABLE_SIZE] if rng.random() < 0.25 else TABLE_SIZES
    tables = []
    for number, size in enumerate(sizes):
        rows = rng.randint(*size)
        is_wide = rows <= 1000 and rng.random() < 0.12
        width = rng.randint(30, 70) if is_wide else rng.randint(3, 8)
        kinds = [random_kind() for _ in range(width)]
        scheme = rng.choice(schemes) if rng.random() < 0.28 else None
        builder = TableBuilder(rng, f"t{number}", rows, kinds, scheme)
        tables.append(builder.build())
        script += builder.script

    for table in rng.sample(tables, 2):
        view = replace(table, name=f"{table.name}_barrier", is_view=True)
        script.append(
            f"CREATE VIEW {view.name} WITH (security_barrier) AS "
            f"SELECT * FROM {table.name} WHERE id % 7 <> 3;"
        )
        tables.append(view)
    return Schema(tuple(tables), "\n".join(script) + "\n")
