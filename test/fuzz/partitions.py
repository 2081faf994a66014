"""Partitioning schemes, and the statements that create a table's partitions."""

from dataclasses import dataclass
from random import Random

from datatypes import DataType, quote
from values import Scale

PARTITION_KEY = "part"


@dataclass(frozen=True)
class Scheme:
    """Tables share a scheme so that they can be joined partition by partition."""

    strategy: str
    datatype: DataType
    scale: Scale
    bounds: tuple[str, ...]


def table_options(rng: Random) -> str:
    # The planner would give a table this small two or three workers at most.
    workers = ", parallel_workers = 8" if rng.random() < 0.7 else ""
    # The statistics must stay as the script leaves them, or a replay plans differently.
    return f"WITH (autovacuum_enabled = off{workers})"


def random_scheme(rng: Random, datatype: DataType, scale: Scale) -> Scheme:
    count = rng.randint(2, 4)

    def keys(positions: list[int]) -> list[str]:
        return sorted({datatype.render(scale.at(p)) for p in positions})

    if datatype.sort_key and rng.random() < 0.55:
        cuts = keys([int(2 ** rng.uniform(0, 11)) for _ in range(count)])
        edges = [quote(cut) for cut in sorted(cuts, key=datatype.sort_key)]
        edges = ["MINVALUE", *edges, "MAXVALUE"]
        bounds = [
            f"FOR VALUES FROM ({edges[n]}) TO ({edges[n + 1]})"
            for n in range(len(edges) - 1)
        ]
        if rng.random() < 0.5:
            bounds.pop(rng.randrange(len(bounds)))  # a gap for the default to fill
        return Scheme("RANGE", datatype, scale, (*bounds, "DEFAULT"))
    if rng.random() < 0.5:
        listed = [quote(key) for key in keys(rng.sample(range(40), 20))]
        if rng.random() < 0.5:
            listed.append("NULL")
        groups = [", ".join(listed[n::count]) for n in range(count)]
        bounds = [f"FOR VALUES IN ({group})" for group in groups if group]
        return Scheme("LIST", datatype, scale, (*bounds, "DEFAULT"))
    return Scheme("HASH", datatype, scale, hash_bounds(count))


def hash_bounds(count: int) -> tuple[str, ...]:
    return tuple(
        f"FOR VALUES WITH (MODULUS {count}, REMAINDER {n})" for n in range(count)
    )


def create_partitioned(
    rng: Random,
    name: str,
    declarations: list[str],
    partition_by: str,
    bounds: tuple[str, ...],
    may_nest: bool = True,
) -> list[str]:
    script = [
        f"CREATE TABLE {name} ({', '.join(declarations)}) PARTITION BY {partition_by};"
    ]
    for number, bound in enumerate(bounds):
        child = f"{name}_{number}"
        layout = list(declarations)
        if rng.random() < 0.4:
            rng.shuffle(layout)
        if may_nest and rng.random() < 0.15:
            key = rng.choice(("id", PARTITION_KEY))
            script += create_partitioned(
                rng, child, layout, f"HASH ({key})", hash_bounds(2), may_nest=False
            )
        else:
            has_hole = rng.random() < 0.2
            if has_hole:
                layout.insert(rng.randrange(len(layout)), "hole int8")
            script.append(
                f"CREATE TABLE {child} ({', '.join(layout)}) {table_options(rng)};"
            )
            if has_hole:
                script.append(f"ALTER TABLE {child} DROP COLUMN hole;")
        script.append(f"ALTER TABLE {name} ATTACH PARTITION {child} {bound};")
    return script
