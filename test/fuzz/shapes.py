"""Whether two plans owe each other the same errors and volatile calls.

PostgreSQL promises no order of evaluation, so another join order, join method or
index may evaluate a condition for other rows.  Putting our node in the place of a
Hash Join, or turning a subplan into a join, must not.
"""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import Any

Node = dict[str, Any]
Shape = tuple[object, ...]

JOINS = ("Hash Join", "Merge Join", "Nested Loop")
CACHES = ("Materialize", "Memoize")


def is_subplan(node: Node) -> bool:
    return node.get("Parent Relationship") in ("SubPlan", "InitPlan")


def inputs(node: Node) -> list[Node]:
    return [child for child in node.get("Plans", ()) if not is_subplan(child)]


def all_nodes(node: Node) -> Iterator[Node]:
    yield node
    for child in node.get("Plans", ()):
        yield from all_nodes(child)


def tree_nodes(node: Node) -> Iterator[Node]:
    """The node and those below it, without their subplans."""
    yield node
    for child in inputs(node):
        yield from tree_nodes(child)


def method(node: Node) -> str:
    is_ours = node.get("Custom Plan Provider") == "BroadcastHashJoin"
    return "Hash Join" if is_ours else str(node["Node Type"])


def streams_first(node: Node) -> bool:
    """These joins decide by cost which input to read first; an empty one ends them."""
    if method(node) != "Hash Join" or node["Join Type"] not in ("Inner", "Semi"):
        return False
    stream, build = inputs(node)
    return bool(stream["Startup Cost"] < build["Total Cost"])


def shape(node: Node, aliases: set[str]) -> Shape:
    """How the plan scans and joins these tables, as if it had no others."""
    if node.get("Custom Plan Provider") == "HashedRescan":
        # It must behave like its first child, which is stock's plan.
        return shape(inputs(node)[0], aliases)
    shapes = [s for child in node.get("Plans", ()) if (s := shape(child, aliases))]
    if node.get("Alias") in aliases:
        return method(node), node["Alias"], node.get("Index Name"), *shapes
    if len(shapes) < 2:
        return shapes[0] if shapes else ()
    caches = [method(child) for child in inputs(node) if method(child) in CACHES]
    return method(node), node.get("Join Type"), streams_first(node), *caches, *shapes


def depends_on_luck(join: Node, is_parallel: bool) -> bool:
    """Which match ends a search, and which rows a worker gets, is not defined."""
    stops_at_match = join["Join Type"].endswith(("Semi", "Anti"))
    return is_parallel or (stops_at_match and "Join Filter" in join)


def has_defined_counts(plan: Node) -> bool:
    """False if how often stock calls a function is an accident of its executor."""
    for node in all_nodes(plan):
        below = [*tree_nodes(node)]
        # Each scan of a partition hashes a subquery's rows anew.
        hashing = [scan for scan in below if "hashed SubPlan" in scan.get("Filter", "")]
        if method(node).endswith("Append") and len(hashing) > 1:
            return False
        # Whether a subplan is hashed is a matter of cost, and whether a rescanned
        # join reads a row before it builds depends on its previous scan.
        if is_subplan(node) and any(method(child) in JOINS for child in below):
            return False
    return True


def names(plan: Node) -> set[str]:
    return {node["Subplan Name"] for node in all_nodes(plan) if is_subplan(node)}


def subplan_pairs(plan: Node) -> set[tuple[str, str]]:
    """Each two subplans in one node's conditions, in order.  Their costs decide it."""
    return {
        pair
        for node in all_nodes(plan)
        for pair in combinations(re.findall(r"SubPlan \d+", node.get("Filter", "")), 2)
    }


def have_same_shape(stock: Node, ours: Node) -> bool:
    new_pairs = subplan_pairs(ours) - subplan_pairs(stock)
    if subplan_pairs(stock) & {(second, first) for first, second in new_pairs}:
        return False
    nodes = [*all_nodes(stock), *all_nodes(ours)]
    is_parallel = any(method(node).startswith("Gather") for node in nodes)
    for tree in (stock, *filter(is_subplan, all_nodes(stock))):
        joins = [node for node in tree_nodes(tree) if method(node) in JOINS]
        if any(depends_on_luck(join, is_parallel) for join in joins):
            return False
        # Another number means that core took the hashed alternative, or did not.
        if joins and tree is not stock and tree["Subplan Name"] not in names(ours):
            return False
        leaves = (
            node for node in tree_nodes(tree) if node["Node Type"] != "Subquery Scan"
        )
        aliases = {node["Alias"] for node in leaves if "Alias" in node}
        # However a subplan reads its one table, a rewrite must be as careful.
        if (joins or tree is stock) and shape(stock, aliases) != shape(ours, aliases):
            return False
    return True
