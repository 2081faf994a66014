"""Tables of bounds, which are often NULL, infinite or reversed."""

from random import Random
from typing import NamedTuple


class Axis(NamedTuple):
    """A type of bound.  In a template, {} is a small integer."""

    value: str
    extremes: tuple[str, ...]
    step: str = ""  # that is added to a value, with no error
    range_type: str = ""


INSTANT = "'2024-03-09' + {} * interval '5 hours'"
ENDLESS = ("'infinity'", "'-infinity'")
AXES = {
    "i2": Axis("{}::int2", ("32767", "-32768"), "3"),
    "i4": Axis("{}", ("2147483646", "-2147483648"), "3::int8", "int4range"),
    "i8": Axis(
        "{}::int8", ("9223372036854775806", "-9223372036854775808"), "", "int8range"
    ),
    "f4": Axis("({} / 4.0)::float4", (*ENDLESS, "'NaN'", "'-0'")),
    "f8": Axis("({} / 4.0)::float8", (*ENDLESS, "'NaN'", "'-0'"), "1.5"),
    "n": Axis(
        "{} * 1e-18 + 1", (*ENDLESS, "'NaN'", "1e60", "1.00"), "2e-18", "numrange"
    ),
    "d": Axis("date '2024-03-09' + {}", (*ENDLESS, "'300000-01-01'"), "2", "daterange"),
    "ts": Axis(f"timestamp {INSTANT}", ENDLESS, "interval '1 day'", "tsrange"),
    "tz": Axis(f"timestamptz {INSTANT}", ENDLESS, "interval '1 day'", "tstzrange"),
    "t": Axis("('prefix' || {}) COLLATE \"C\"", ("''", "'z'")),
    "ip": Axis(
        "set_masklen(inet '10.0.0.0' + abs({0}) * 9, 22 + abs({0}) % 11)",
        ("'::1'", "'::/0'", "'0.0.0.0/0'"),
    ),
}
COMPARABLE = (
    ("i2", "i4", "i8"),
    ("f4", "f8"),
    ("n",),
    ("d", "ts", "tz"),
    ("t",),
    ("ip",),
)
SIZES = {
    "spans0": (0, 12),
    "spans1": (40, 150),
    "spans2": (150, 400),
    "spans3": (900, 1500),
}
ZONES = ("UTC", "America/New_York", "Asia/Kathmandu")


def create_span_tables(rng: Random) -> list[str]:
    script = []
    for table, size in SIZES.items():
        width = rng.choice(("0", "2", "h % 9 - 2", "h % 90", "(h % 50 = 0)::int * 900"))
        oddness = rng.choice((7, 40, 10_000))
        columns = [f"nullif(h % {rng.choice((2, 5, 60))}, 4) AS k"]
        for name, axis in AXES.items():
            for end, place in (("lo", "p"), ("hi", f"(p + {width})")):
                odd = " ".join(
                    f"WHEN {n} THEN {value}"
                    for n, value in enumerate(("NULL", *axis.extremes))
                )
                chance = f"abs(hashint4(id + {rng.randrange(9999)})) % {oddness}"
                value = axis.value.format(place)
                columns.append(f"CASE {chance} {odd} ELSE {value} END AS {name}_{end}")
        ranges = [
            f"CASE WHEN id % 23 = 5 THEN NULL WHEN {n}_lo > {n}_hi THEN 'empty' ELSE "
            f"{a.range_type}({n}_lo, {n}_hi, ('{{[),(),[],(]}}'::text[])[id % 4 + 1]) END AS {n}_range"
            for n, a in AXES.items()
            if a.range_type
        ]
        spread = rng.choice((20, 300, 20_000))
        script.append(
            f"CREATE TABLE {table} AS SELECT *, {', '.join(ranges)} FROM (SELECT id, {', '.join(columns)} "
            f"FROM (SELECT id, abs(hashint4(id)) AS h, hashint4(-id) % {spread} AS p "
            f"FROM generate_series(1, {rng.randint(*size)}) id) places) ends;"
        )
        for name in rng.sample([*AXES], 5):
            order = rng.choice(("", " DESC", ", id"))
            script.append(
                f"CREATE INDEX ON {table} ({rng.choice(('', 'k, '))}{name}_lo{order});"
            )
        script.append(f"VACUUM ANALYZE {table};")
    return script
