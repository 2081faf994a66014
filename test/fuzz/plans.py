"""What the plans of a run show of the node."""

import re
from collections import Counter

NODE = "Custom Scan (BroadcastHashJoin)"
PLAN_FEATURES = {
    "parallel": re.compile(re.escape(f"Parallel {NODE}")),
    "null-aware": re.compile("Join Type: Null-Aware Anti"),
}
JOIN_TYPE = re.compile(r"^ *Join Type: (?!Null-Aware)(.+)$", re.MULTILINE)
EXECUTION_FEATURES = {
    "long dense": re.compile("Hashed Relation: long dense"),
    "long sparse": re.compile("Hashed Relation: long sparse"),
    "bytes": re.compile("Hashed Relation: bytes"),
    "unique keys": re.compile("Unique Keys: true"),
    "spilled": re.compile(r"Hash Batches: (?![01]\b)"),
    "rebuilt": re.compile(r"Builds: (?![01]\b)"),
    "runtime filter": re.compile("Rows Removed by Runtime Filter: [1-9]"),
    "partitions skipped": re.compile("Partitions Skipped: [1-9]"),
}


class Coverage:
    """Counts queries, however many nodes each has."""

    def __init__(self) -> None:
        self.reached = 0
        self.analyzed = 0
        self.planned: Counter[str] = Counter()
        self.join_types: Counter[str] = Counter()
        self.executed: Counter[str] = Counter()

    def add(self, plan: str, is_analyzed: bool) -> None:
        if NODE not in plan:
            return
        self.reached += 1
        self.planned.update(features_in(plan, PLAN_FEATURES))
        self.join_types.update({*JOIN_TYPE.findall(plan)})
        if is_analyzed:
            self.analyzed += 1
            self.executed.update(features_in(plan, EXECUTION_FEATURES))

    def report(self, queries: int) -> str:
        planned = listing(self.planned, [*PLAN_FEATURES])
        executed = listing(self.executed, [*EXECUTION_FEATURES])
        return (
            f"{self.reached} of {queries} queries reached the node: {planned}\n"
            f"join types: {listing(self.join_types, sorted(self.join_types))}\n"
            f"of {self.analyzed} run again under EXPLAIN ANALYZE: {executed}"
        )


def loops_above_gather(plan: str) -> int:
    """How many nodes may rescan a Gather; errs on the high side."""
    before_gather = plan.rpartition("Gather")[0]
    subplans = re.findall(r"^ *(SubPlan \w+)$", before_gather, re.MULTILINE)
    rerun = [name for name in subplans if f"hashed {name}" not in plan]
    return len(rerun) + before_gather.count("Nested Loop")


def features_in(plan: str, features: dict[str, re.Pattern[str]]) -> list[str]:
    return [name for name, pattern in features.items() if pattern.search(plan)]


def listing(counts: Counter[str], names: list[str]) -> str:
    return ", ".join(f"{counts[name]} {name}" for name in names) or "none"
