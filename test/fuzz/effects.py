"""Queries that test more than rows: errors, volatile calls, cursors and privileges."""

from dataclasses import replace

import subqueries
from hazards import RESET_CALLS, SECOND_ROLE, SHOW_CALLS, Hazard, Hazards
from joins import JOIN_TYPES, JoinBuilder, where_clause
from queries import aggregates, outputs, random_join
from relations import Relation
from statements import IN_TABLE_ORDER, SERIAL, Draft, Errors

AS_SECOND_ROLE = f"SET LOCAL ROLE {SECOND_ROLE}"
# Each fetches every row equally often, whatever their order.
FETCHES = {
    "NO SCROLL CURSOR": ("FETCH {n} c", "FETCH 1 c", "FETCH ALL c", "FETCH 1 c"),
    "CURSOR": (
        "FETCH {n} c",
        "SAVEPOINT s",
        "FETCH 2 c",
        "ROLLBACK TO s",
        "FETCH ALL c",
    ),
    "SCROLL CURSOR": (
        *("MOVE {n} c", "MOVE BACKWARD 2 c", "MOVE ABSOLUTE 0 c"),
        *("FETCH ALL c", "FETCH BACKWARD ALL c"),
    ),
    "CURSOR WITH HOLD": ("FETCH {n} c", "COMMIT", "BEGIN", "FETCH ALL c"),
    "SCROLL CURSOR WITH HOLD": (
        *("FETCH {n} c", "COMMIT", "BEGIN"),
        *("FETCH ALL c", "FETCH BACKWARD ALL c"),
    ),
}


def select_with_hazards(builder: JoinBuilder, kind: Hazard) -> str:
    """A small query, so that stock's plan often has the same shape."""
    rng, max_rows = builder.rng, builder.rng.choice((100, 300, 300, 1500))
    hazards = builder.hazards = Hazards(rng, kind)
    terms = []
    if rng.random() < 0.5:
        source = builder.tree(rng.choice((1, 1, 1, 2)), max_rows, depth=0)
        terms.append(builder.sublink(source, max_rows, 0))
        if rng.random() < 0.25:
            columns = subqueries.some_columns(rng, source)
            view = subqueries.select(columns, f"{source.sql} WHERE {terms.pop()}", 0)
            view = replace(view, rows=source.rows)
            source = subqueries.as_relation(view, builder.alias())
    else:
        source = builder.tree(rng.choice((2, 2, 2, 3)), max_rows, rng.choice((0, 0, 1)))
    terms += builder.filters(source, max_rows, 0)
    rest = source.sql + where_clause(terms)

    if hazards.wanted(0.15):
        key = replace(source, columns=(rng.choice(source.integers),))
        return (
            f"SELECT count(*) FROM {rest} "
            f"GROUP BY {key.columns[0].sql} HAVING {hazards.condition(key)}"
        )
    printed = [aggregates(rng, source)]
    if source.rows <= 300 and rng.random() < 0.2:
        printed.append(f"sum({builder.subquery_value(source)})")
    if hazards.wanted(0.2):
        printed.append(f"sum({hazards.number(source)})")
    if not hazards.placed:
        rest = source.sql + where_clause([*terms, hazards.condition(source)])
    return f"SELECT {', '.join(printed)} FROM {rest}"


def stopped_early(builder: JoinBuilder, kind: Hazard) -> Draft:
    """A join that is not read to its end, over a scan with a hazard."""
    rng, tables = builder.rng, builder.schema.plain_tables
    scan = builder.random_scan(1500, bias=1, tables=tables)
    where = f" WHERE {Hazards(rng, kind).condition(scan)}"
    columns = subqueries.some_columns(rng, scan)
    body = subqueries.select(columns, scan.sql + where, scan.rows)
    source = subqueries.as_relation(body, builder.alias())
    for _ in range(rng.choice((0, 1, 1, 1, 2))):
        source = builder.joined_to(source, builder.random_scan(100, tables=tables))
    terms = [builder.sublink(source, 100, 0)] if rng.random() < 0.3 else []
    sql = f"SELECT {outputs(rng, source)[0]} FROM {source.sql}{where_clause(terms)}"

    builder.traits.add("stopped early")
    wanted = rng.choice((1, 2, 10, 70))
    # A join that spills, or looks rows up, meets them in another order.
    settings = IN_TABLE_ORDER | {"work_mem": "64MB"}
    if builder.conditions.parameters or rng.random() < 0.6:
        sql = f"SELECT count(*) FROM ({sql} LIMIT {wanted}) cut"
        return Draft(sql, settings=settings)
    fetches = (f"MOVE {wanted} c", "CLOSE c")
    return Draft(sql, "DECLARE c CURSOR FOR ", after=fetches, settings=settings)


def with_hazards(builder: JoinBuilder, kind: Hazard) -> Draft:
    if builder.rng.random() < 0.15:
        draft = stopped_early(builder, kind)
    else:
        draft = Draft(select_with_hazards(builder, kind))
    return replace(draft, errors=Errors.BY_PLAN)


def first_groups(builder: JoinBuilder) -> Draft:
    """The first groups by their key, where a later one would fail."""
    rng = builder.rng
    builder.traits.add("first groups")
    scan = builder.random_scan(1500, bias=1, tables=builder.schema.plain_tables)
    key, number = rng.choices(scan.integers, k=2)
    direction, last = rng.choice((("ASC", max), ("DESC", min)))
    value = key.datatype.literal(last(key.samples or ("1",), key=int))
    is_sound = f"{key.sql} IS DISTINCT FROM {value}"
    failing = rng.choice(
        (
            f"sum({number.sql}) / sum(({is_sound})::int)",
            f"100 / count(*) FILTER (WHERE {is_sound})",
            f"count(*) / ({is_sound})::int",
            f"refuse(NOT bool_and({is_sound}))",
        )
    )
    return Draft(
        f"SELECT {key.sql}, {failing} FROM {scan.sql} "
        f"GROUP BY 1 ORDER BY 1 {direction} LIMIT {rng.choice((1, 1, 3))}",
        # If the reference failed too, nothing would be asked of our plan.
        reference_settings={"enable_hashagg": "off"},
        errors=Errors.BY_PLAN,
    )


def failing_query(builder: JoinBuilder) -> Draft:
    if builder.rng.random() < 0.15:
        return first_groups(builder)
    return with_hazards(builder, Hazard.FAILING)


def changing_subquery(builder: JoinBuilder) -> Draft:
    """A subquery that names no volatile function, yet changes from row to row.

    Each level reads one table in order, so no other plan can excuse a difference.
    """
    rng, tables = builder.rng, builder.schema.plain_tables
    builder.traits.add("changing subquery")
    outer, inner = (builder.random_scan(100, 1, tables) for _ in range(2))
    repeated = max(outer.integers, key=lambda column: column.spread.equal_pairs).sql
    number = rng.choice(inner.integers).sql
    terms = builder.correlation(outer, inner) if rng.random() < 0.4 else []
    rest = inner.sql + where_clause(terms or [f"{number} % 3 = {repeated} % 3"])
    change, value = rng.choice(
        (
            ("true", f"SELECT ticket({number}) FROM {rest}"),
            ("nextval('calls') > 0", f"SELECT last_value + {repeated} % 3 FROM calls"),
            (
                f"set_config('fuzz.bound', {outer.row_id}::text, true) <> ''",
                (
                    f"SELECT count(*) FROM {rest} "
                    f"AND {inner.row_id} <= current_setting('fuzz.bound')::int"
                ),
            ),
        )
    )
    printed = rng.choice((f"{outer.row_id}, ({value})", f"sum(({value}))"))
    return Draft(
        f"SELECT {printed} FROM {outer.sql} WHERE {change}",
        settings=IN_TABLE_ORDER | {"fuzz.bound": "0"},
    )


def volatile_query(builder: JoinBuilder) -> Draft:
    if builder.rng.random() < 0.3:
        draft = changing_subquery(builder)
    else:
        draft = with_hazards(builder, Hazard.VOLATILE)
    return replace(draft, before=(RESET_CALLS,), after=(*draft.after, SHOW_CALLS))


def privileged_query(builder: JoinBuilder) -> Draft:
    """The right to call a function is checked for whoever starts the query."""
    builder.conditions.is_prepared = False
    draft = Draft(select_with_hazards(builder, Hazard.PRIVATE), errors=Errors.CERTAIN)
    if builder.rng.random() < 0.3:
        return replace(draft, before=(AS_SECOND_ROLE,))
    fetches = (AS_SECOND_ROLE, "FETCH ALL c", "CLOSE c")
    return replace(draft, prefix="DECLARE c CURSOR FOR ", after=fetches)


def cursor_query(builder: JoinBuilder) -> Draft:
    rng = builder.rng
    builder.conditions.is_prepared = False
    if rng.random() < 0.35:
        return cursor_over_table(builder)
    source, rest = random_join(builder, rng.choice((100, 400)))
    options = rng.choice([*FETCHES])
    wanted = rng.choice((1, 3, 50))
    return Draft(
        f"SELECT {', '.join(outputs(rng, source))} FROM {rest}",
        f"DECLARE c {options} FOR ",
        after=(*(step.format(n=wanted) for step in FETCHES[options]), "CLOSE c"),
        settings=SERIAL,
    )


def cursor_over_table(builder: JoinBuilder) -> Draft:
    """Without a join in its plan, a cursor can go backward and name a current row."""
    rng = builder.rng
    table = rng.choice(builder.schema.writable_tables)
    scan = builder.scan(table)
    draft = Draft(
        f"SELECT {', '.join(outputs(rng, scan))} FROM {scan.sql} "
        f"WHERE {builder.sublink(scan, 400, 0)}",
        "DECLARE c CURSOR FOR ",
        settings=SERIAL,
        errors=Errors.BY_PLAN,
    )
    if rng.random() < 0.5:
        return replace(draft, after=("MOVE ALL c", "FETCH BACKWARD ALL c", "CLOSE c"))
    builder.traits.add("CURRENT OF")
    delete = f"DELETE FROM {table.name} WHERE CURRENT OF c RETURNING 1"
    return replace(
        draft,
        sql=draft.sql + rng.choice(("", "", " FOR UPDATE")),
        after=("MOVE 1 c", delete, "CLOSE c"),
        written=(table.name,),
    )


def policy_query(builder: JoinBuilder) -> Draft:
    """A join to a table whose hidden rows must not show in EXPLAIN ANALYZE."""
    rng = builder.rng
    secret: Relation = builder.scan(rng.choice(builder.schema.secret_tables))
    for _ in range(rng.choice((0, 0, 1, 1, 2))):
        shape = rng.choice((*subqueries.SHAPES, *[subqueries.nested_cte] * 4))
        body = shape(builder.conditions, secret, builder.where(secret, 100, 0))
        builder.conditions.may_be_gated = True
        secret = subqueries.as_relation(body, builder.alias())
    terms = builder.filters(secret, 100, 0)
    if rng.random() < 0.25:
        source = secret
        terms.append(builder.sublink(secret, 100, 0))
    else:
        kind = rng.choices(JOIN_TYPES, (70, 10, 15, 5))[0]
        source = builder.joined_to(secret, builder.random_scan(100), kind)
    return Draft(
        f"SELECT {aggregates(rng, source)} FROM {source.sql}{where_clause(terms)}",
        before=(AS_SECOND_ROLE,),
        settings=SERIAL,
        hides_rows=True,
    )
