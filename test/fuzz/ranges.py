"""Joins and subqueries on inequalities, and joins that share a build side."""

from random import Random

from joins import JoinBuilder
from places import condensed
from spans import AXES, COMPARABLE, SIZES, ZONES
from statements import Draft


def two_axes(rng: Random) -> tuple[str, str]:
    group = rng.choice(COMPARABLE)
    return rng.choice(group), rng.choice(group)


def inequality(rng: Random) -> str:
    """A condition on the tables a and b."""
    a, b = rng.sample(("a", "b"), 2)
    mine, theirs = two_axes(rng)
    x, y, lo, hi = (
        f"{a}.{mine}_lo",
        f"{a}.{mine}_hi",
        f"{b}.{theirs}_lo",
        f"{b}.{theirs}_hi",
    )
    less = rng.choice(("<", "<="))
    forms = [
        f"{x} BETWEEN {lo} AND {hi}",
        f"{lo} {less} {x} AND {hi} > {x}",
        f"{x} >= {lo} AND ({hi} IS NULL OR {x} {less} {hi})",
        f"({lo} IS NULL OR {x} IS NULL OR {lo} {less} {x}) AND {x} < coalesce({hi}, {lo})",
        f"{x} {less} {hi} AND {lo} {less} {y}",
        f"{x} {less} {lo}",
        f"{x} {less} {lo} AND {a}.i4_hi {less} {b}.i8_lo",
    ]
    if step := AXES[theirs].step:
        forms += [f"{x} BETWEEN {lo} - {step} AND {lo} + {step}"]
    if AXES[mine].range_type:
        operator = rng.choice(("@>", "<@", "&&"))
        forms += [f"{b}.{mine}_range @> {x}", f"{x} <@ {b}.{mine}_range"]
        forms += [f"{a}.{mine}_range {operator} {b}.{mine}_range"] * 2
    if mine in ("ts", "tz"):
        forms += [f"({x}, {y}) OVERLAPS ({b}.{mine}_lo, {b}.{mine}_hi)"]
    if mine == "ip":
        forms += [f"{x} {rng.choice(('<<', '<<=', '>>', '>>=', '&&'))} {lo}"] * 6
    return rng.choice(forms)


def with_keys(rng: Random, condition: str) -> str:
    key = rng.choice(("", "", "a.k = b.k AND ", "a.k::text = b.k::text AND "))
    return (
        key + condition + rng.choice(("", "", " AND a.id <> b.id", " AND b.id % 3 > 0"))
    )


def range_join(rng: Random, a: str, b: str) -> str:
    condition = with_keys(rng, inequality(rng))
    kind = rng.choice(
        ("JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "EXISTS", "NOT EXISTS")
    )
    if "EXISTS" in kind:
        return (
            f"SELECT id FROM {a} a WHERE {kind} (SELECT FROM {b} b WHERE {condition})"
        )
    if kind == "FULL JOIN":
        condition += " AND a.k = b.k"
    return f"SELECT a.id, b.id AS other, b.t_hi FROM {a} a {kind} {b} b ON {condition}"


def range_subquery(rng: Random, a: str, b: str) -> str:
    rest = f"FROM {b} b WHERE {with_keys(rng, inequality(rng))}"
    forms = (
        f"(SELECT count(*) + sum(b.id) {rest})",
        f"(SELECT md5(string_agg(b.id::text, ',' ORDER BY b.id)) {rest})",
        f"EXISTS (SELECT {rest}) OR a.id % 7 = 0",
    )
    return f"SELECT id, {rng.choice(forms)} FROM {a} a"


def as_of(rng: Random, a: str, b: str) -> str:
    mine, theirs = two_axes(rng)
    key = f"b.{theirs}_lo"
    operator = rng.choice(("<", "<=", ">", ">="))
    descends = ("<" in operator) != (rng.random() < 0.1)
    condition = f"{key} {operator} a.{mine}_hi"
    if rng.random() < 0.2:
        condition += f" AND {inequality(rng)}"
    rest = f"FROM {b} b WHERE {with_keys(rng, condition)}"
    order = f"ORDER BY {key}{' DESC' * descends}"
    # Which of some equal values comes first depends on the plan.
    shown = "{} = a." + f"{mine}_lo" if theirs in ("f4", "f8", "n") else "{}"
    extreme = f"{'max' if descends else 'min'}({key})"
    count = rng.choice((1, 1, 3))
    return rng.choice(
        (
            f"SELECT id, (SELECT {shown.format(extreme)} {rest}) FROM {a} a",
            f"SELECT id, (SELECT {shown.format(key)} {rest} {order} LIMIT 1) FROM {a} a",
            f"SELECT a.id, n.* FROM {a} a LEFT JOIN LATERAL (SELECT {shown.format(key)} {rest} {order} LIMIT {count}) n ON true",
            f"SELECT a.id, n.id AS other FROM {a} a, LATERAL (SELECT id {rest} {order}, id LIMIT {count}) n",
        )
    )


def shared_build(rng: Random, a: str, b: str) -> str:
    condition = rng.choice(
        ("a.id = b.id", "a.t_lo = b.t_hi", f"a.k = b.k AND {inequality(rng)}")
    )
    kinds = ("JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
    return " UNION ALL ".join(
        f"SELECT a.id, b.k FROM {rng.choice((a, 'spans3'))} a {rng.choice(kinds)} "
        f"(SELECT * FROM {b} WHERE id % {rng.choice((5, 5, 5, 7))} > 0) b ON {condition}"
        for _ in range(rng.choice((2, 4)))
    )


def range_query(builder: JoinBuilder) -> Draft:
    rng = builder.rng
    shape = rng.choice((range_join, range_join, range_subquery, as_of, shared_build))
    tables = [
        rng.choice([*SIZES][:-1]),
        "spans3" if builder.should_spill else rng.choice([*SIZES]),
    ]
    rng.shuffle(tables)
    builder.traits.add(shape.__name__.replace("_", " "))
    return Draft(
        condensed(shape(rng, *tables)), settings={"TimeZone": rng.choice(ZONES)}
    )
