"""Reading EXPLAIN's JSON."""

import json
import re
from collections.abc import Iterator
from typing import Any

from psql import Session

Node = dict[str, Any]

JOIN = "BroadcastHashJoin"
UNEXPLAINABLE = re.compile(r"\s*(DO|COPY)\b", re.IGNORECASE)
TRANSACTION = re.compile(r"BEGIN;(.*?);", re.DOTALL)


def explain(session: Session, sql: str, options: str = "COSTS") -> Node:
    output: list[Node] = json.loads(
        session.value(f"EXPLAIN (FORMAT JSON, {options}) {sql}")
    )
    return output[0]


def executed_plan(session: Session, sql: str) -> Node:
    plan: Node = explain(session, sql, "ANALYZE, TIMING OFF")["Plan"]
    return plan


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in node.get("Plans", []):
        yield from walk(child)


def hashrel_joins(plan: Node) -> list[Node]:
    return [node for node in walk(plan) if node.get("Custom Plan Provider") == JOIN]


def uses_hashrel(session: Session, sql: str) -> bool:
    """Whether the plan has a node of ours. Of a transaction, its first statement's.

    A statement that has no plan to show is taken to have one.
    """
    if UNEXPLAINABLE.match(sql):
        return True
    if transaction := TRANSACTION.search(sql):
        sql = transaction[1]
    return any("Custom Plan Provider" in n for n in walk(explain(session, sql)["Plan"]))


def core_hash_tables(plan: Node) -> list[Node]:
    return [node for node in walk(plan) if node["Node Type"] == "Hash"]


def total(nodes: list[Node], field: str) -> int:
    """A node that never ran, or never spilled, leaves some fields out."""
    return sum(node.get(field, 0) for node in nodes)
