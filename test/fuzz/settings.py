"""The settings under which a query runs."""

from random import Random

from datatypes import quote
from schema import SCHEMA_NAME
from statements import NEEDS_WORKERS, Errors, Query, Settings, Statement

# With every hash colliding, a join takes quadratic time.
MAX_ROWS_WITH_COLLISIONS = 400
PLANNER_SWITCHES = (
    "enable_bitmapscan",
    "enable_gathermerge",
    "enable_hashagg",
    "enable_indexscan",
    "enable_material",
    "enable_memoize",
    "enable_mergejoin",
    "enable_nestloop",
    "enable_parallel_append",
    "enable_parallel_hash",
    "enable_partition_pruning",
    "enable_seqscan",
    "enable_sort",
)
COMMON: Settings = {
    "search_path": SCHEMA_NAME,
    # Away from UTC, so that comparing a timestamp with a timestamptz shifts it.
    "timezone": "EST5EDT,M4.1.0,M10.5.0",
    "jit": "off",
    "hashrel.debug_check_cache": "on",
    "max_parallel_workers_per_gather": "0",
}
OFF: Settings = {"hashrel.enabled": "off"}
REFERENCE: Settings = OFF | {"work_mem": "16MB", "enable_nestloop": "off"}
HASH_JOINS: Settings = {"enable_nestloop": "off", "enable_mergejoin": "off"}
DEFAULT_COSTS: Settings = {
    "cpu_tuple_cost": "0.01",
    "parallel_setup_cost": "1000",
    "parallel_tuple_cost": "0.1",
}
CHOSEN_SHARE = 0.6
# Not the server's: how many times their real rows the tables are said to have.
INFLATION = "inflation"


def random_settings(rng: Random, query: Query) -> Settings:
    must_take_join = query.has_null_safe_full_join
    settings = {"hashrel.force": "on"}
    if not must_take_join and rng.random() < CHOSEN_SHARE:
        settings["hashrel.force"] = "off"
        # Only a rollback restores the statistics.
        if "COMMIT" not in query.tested.after and rng.random() < 0.9:
            settings[INFLATION] = rng.choice(("10", "30", "100", "100", "1000"))
        if rng.random() < 0.06:
            settings["hashrel.broadcast_threshold"] = rng.choice(("0", "16kB", "1GB"))
    if rng.random() < 0.25:
        settings["hashrel.enable_cache"] = "off"
    if not must_take_join and rng.random() < 0.005:
        settings["enable_hashjoin"] = "off"
    if query.largest_input <= MAX_ROWS_WITH_COLLISIONS and rng.random() < 0.12:
        settings["hashrel.debug_collide_hashes"] = "on"

    memory = rng.choices(("64kB", "100kB", "256kB", "4MB", "64MB"), (35, 8, 10, 45, 2))
    settings["work_mem"] = memory[0]
    settings["hash_mem_multiplier"] = rng.choice(("1", "1", "1", "1.5", "2", "8"))
    if query.should_spill:
        settings |= {"work_mem": "64kB", "hash_mem_multiplier": "1"}
    if query.tested.sql.startswith("EXECUTE") and rng.random() < 0.9:
        settings["plan_cache_mode"] = "force_generic_plan"
    if query.is_rescanned and rng.random() < 0.7:
        settings["enable_material"] = "off"
    if rng.random() < 0.0005:
        settings |= {"jit": "on", "jit_above_cost": "0"}
        settings |= {"jit_inline_above_cost": "-1", "jit_optimize_above_cost": "-1"}
    # A difference in errors is excused if a join is parallel.
    is_excusable = query.errors is Errors.BY_PLAN and query.largest_input > 0
    if rng.random() < (0.1 if is_excusable else 0.68) or NEEDS_WORKERS in query.traits:
        settings |= parallel_settings(rng)
        if INFLATION in settings and rng.random() < 0.3:
            settings |= DEFAULT_COSTS
    return settings | planner_settings(rng) | query.settings


def parallel_settings(rng: Random) -> Settings:
    workers = rng.choices(("1", "2", "3", "8"), (72, 22, 3, 3))[0]
    settings = {
        "max_parallel_workers_per_gather": workers,
        # Otherwise a table of a few pages is seldom worth a Gather.
        "cpu_tuple_cost": rng.choice(("0.1", "1", "1")),
        "parallel_setup_cost": "0",
        "parallel_tuple_cost": rng.choice(("0", *["0.02"] * 7)),
        "min_parallel_table_scan_size": "0",
        "min_parallel_index_scan_size": "0",
        "parallel_leader_participation": rng.choice(("on", "on", "off")),
    }
    if rng.random() < 0.07:
        # Fewer workers start than were planned.
        settings["max_parallel_workers"] = rng.choice(("0", "0", "1"))
    return settings


def planner_settings(rng: Random) -> Settings:
    settings = {name: "off" for name in PLANNER_SWITCHES if rng.random() < 0.04}
    if rng.random() < 0.35:
        settings["enable_partitionwise_join"] = "on"
        settings["enable_partitionwise_aggregate"] = rng.choice(("on", "off"))
    if rng.random() < 0.15:
        settings["join_collapse_limit"] = "1"
    if rng.random() < 0.02:
        settings["geqo_threshold"] = "2"
    return settings


def transaction(statement: Statement, settings: Settings) -> list[str]:
    """The commands that run the statement and leave nothing behind."""
    settings = dict(settings)
    factor = settings.pop(INFLATION, None)
    return [
        "BEGIN",
        *([inflate_statistics(factor)] if factor else []),
        *set_commands(settings, "SET LOCAL"),
        *statement.before,
        statement.sql,
        *statement.after,
        "ROLLBACK",
    ]


def inflate_statistics(factor: str) -> str:
    """The planner counts the real pages, and believes only the rows per page."""
    return (
        f"UPDATE pg_class SET reltuples = reltuples * {factor} "
        f"WHERE relnamespace = '{SCHEMA_NAME}'::regnamespace AND reltuples > 0"
    )


def set_commands(settings: Settings, verb: str = "SET") -> list[str]:
    # A list, such as a search path, must not be quoted as one string.
    return [
        f"{verb} {name} = {value if ', ' in value else quote(value)}"
        for name, value in settings.items()
    ]
