"""What the text of a plan shows, and what the plans of a run add up to."""

import re
from collections import Counter
from textwrap import fill

OUR_NODE = re.compile(r"Custom Scan \((\w+)\)")
JOIN_TYPE = re.compile(r"^ *Join Type: (.+)$", re.MULTILINE)
COUNTER = re.compile(r"actual rows=[^)]*|(?:Removed by [\w ]+|Rows|Skipped): \d+")


def patterns(**sources: str) -> dict[str, re.Pattern[str]]:
    return {name.replace("_", " "): re.compile(text) for name, text in sources.items()}


PLAN_FEATURES = patterns(
    index_at_hand="Lookup Index: ",
    loop_replaced="Replaces Loop: true",
)
# These are looked for in the lines of our nodes.
EXECUTION_FEATURES = patterns(
    spilled="Disk Usage: [1-9]",
    long_dense="Hashed Relation: long dense",
    long_sparse="Hashed Relation: long sparse",
    bytes="Hashed Relation: bytes",
    ordered="Ordered: true",
    reused="Builds Reused: [1-9]",
    nearest_rows="(?s)Nearest Rows: .*Hashed Searches: [1-9]",
    unique_keys="Unique Keys: true",
    rebuilt=r"Builds: (?![01]\b)",
    runtime_filter="Rows Removed by Runtime Filter: [1-9]",
    partitions_skipped="Partitions Skipped: [1-9]",
    hashed_searches="Hashed Searches: [1-9]",
    cached="Cached Pages: [1-9]",
    skipped="Skipped Pages: [1-9]",
    looked_up="Index Lookups: [1-9]",
    scanned_despite_index="(?s)Lookup Index: (?!.*Index Lookups: [1-9])",
)
WORKERS = re.compile(r"Workers Launched: ([1-9]\d*)")


def executed_features(plan: str) -> set[str]:
    found = set()
    # The indentation and the workers of each Gather above the node at hand.
    gathers: list[tuple[int, int]] = []
    for node in re.split(r"\n(?= *->  )", plan):
        depth = max(node.partition("\n")[0].find("->  "), 0)
        gathers = [gather for gather in gathers if gather[0] < depth]
        if launched := WORKERS.search(node):
            gathers.append((depth, int(launched[1])))
        elif OUR_NODE.search(node):
            found |= features_in(node, EXECUTION_FEATURES)
            if gathers:
                found.add("parallel")
                if gathers[-1][1] >= 8:
                    found.add("8 workers")
    return found


class Coverage:
    """Counts queries, however many nodes each has."""

    def __init__(self) -> None:
        self.queries = 0
        self.reached = 0
        self.analyzed = 0
        # Of the queries that ran without hashrel.force.
        self.chosen = 0
        self.reached_by_choice = 0
        self.planned_by_choice: Counter[str] = Counter()
        self.traits: Counter[str] = Counter()
        self.planned: Counter[str] = Counter()
        self.join_types: Counter[str] = Counter()
        self.executed: Counter[str] = Counter()

    def add(
        self,
        plan: str,
        verbose_plan: str,
        traits: frozenset[str],
        *,
        is_analyzed: bool,
        is_forced: bool,
    ) -> None:
        self.queries += 1
        self.chosen += not is_forced
        self.analyzed += is_analyzed
        self.traits.update(traits)
        if OUR_NODE.search(plan):
            self.reached += 1
            features = {*OUR_NODE.findall(plan)}
            features |= features_in(verbose_plan, PLAN_FEATURES)
            self.planned.update(features)
            if not is_forced:
                self.reached_by_choice += 1
                self.planned_by_choice.update(features)
            self.join_types.update({*JOIN_TYPE.findall(plan)})
            if is_analyzed:
                self.executed.update(executed_features(plan))

    def report(self) -> str:
        executed = ["parallel", "8 workers", *EXECUTION_FEATURES]
        planned = sorted({*self.planned, *PLAN_FEATURES})
        choice = (
            f"{self.chosen} by the planner's choice, "
            f"{self.reached_by_choice} of them with a node"
        )
        return "\n".join(
            (
                shares("queries with", self.traits, sorted(self.traits), self.queries),
                shares("plans with", self.planned, planned, self.queries),
                shares(choice, self.planned_by_choice, planned, self.chosen),
                shares("joins", self.join_types, sorted(self.join_types), self.queries),
                shares("runs", self.executed, executed, self.analyzed),
            )
        )


def shares(title: str, counts: Counter[str], names: list[str], total: int) -> str:
    items = (f"{name} {counts[name] / max(total, 1):.1%}" for name in names)
    return fill(f"{title}: {', '.join(items) or 'none'}", 88, subsequent_indent="  ")


def counters(plan: str) -> list[str]:
    return COUNTER.findall(plan)


def loops_above_gather(plan: str) -> int:
    """How many nodes may rescan a Gather; errs on the high side."""
    before_gather = plan.rpartition("Gather")[0]
    subplans = re.findall(r"^ *(SubPlan \w+)$", before_gather, re.MULTILINE)
    rerun = [name for name in subplans if f"hashed {name}" not in plan]
    return len(rerun) + before_gather.count("Nested Loop")


def features_in(plan: str, features: dict[str, re.Pattern[str]]) -> set[str]:
    return {name for name, pattern in features.items() if pattern.search(plan)}
