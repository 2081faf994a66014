"""The kinds of query, and how often each is made."""

from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import NamedTuple

import effects
import queries
from aggregates import grouped_query
from joins import JoinBuilder
from ordering import ordered_query
from places import in_subplan
from ranges import range_query
from schema import Schema
from statements import Draft, Query
from workers import slow_leader_query
from writes import write_query


class Kind(NamedTuple):
    weight: float
    draft: Callable[[JoinBuilder], Draft]
    # How many of them read wide tables with little memory.
    spilling_share: float = 0


KINDS = {
    "join": Kind(30, queries.plain_select, 0.68),
    "rescan": Kind(4, queries.rescanned_select, 0.15),
    "lookup": Kind(10, queries.lookup_select),
    "subquery": Kind(9, queries.subquery_select, 0.15),
    "aggregate": Kind(18, grouped_query, 0.3),
    "ordering": Kind(20, ordered_query, 0.2),
    "range": Kind(14, range_query, 0.3),
    "workers": Kind(2, slow_leader_query),
    "failing": Kind(11, effects.failing_query),
    "volatile": Kind(5, effects.volatile_query),
    "privilege": Kind(1, effects.privileged_query),
    "policy": Kind(2, effects.policy_query),
    "cursor": Kind(3, effects.cursor_query, 0.2),
    "write": Kind(5, write_query, 0.1),
}


def random_kind(rng: Random) -> str:
    return rng.choices([*KINDS], [kind.weight for kind in KINDS.values()])[0]


def random_query(rng: Random, name: str, schema: Schema) -> Query:
    kind = KINDS[name]
    builder = JoinBuilder(rng, schema, rng.random() < kind.spilling_share)
    draft = kind.draft(builder)
    only_reads = name != "write" and not (draft.before or draft.after)
    if only_reads and rng.random() < 0.2:
        draft = in_subplan(builder, draft)
    if only_reads and rng.random() < 0.1:
        builder.traits.add("second role")
        draft = replace(draft, before=(effects.AS_SECOND_ROLE,))
    return draft.finish(builder)
