"""Runs one query with and without hashrel, and judges the outcome."""

import time
from collections import Counter
from dataclasses import dataclass
from enum import Enum
from random import Random

from plans import loops_above_gather
from psql import ConnectionLostError, NoReplyError, Reply, ServerError, Session
from queries import Query, Statement, random_query
from schema import Schema
from settings import REFERENCE, Settings, random_settings, set_commands

ANALYZED_SHARE = 0.1
RECOVERY_SECONDS = 120
FULL_JOIN_ERROR = "FULL JOIN is only supported with"


@dataclass(frozen=True)
class Case:
    number: int
    query: Query
    settings: Settings
    is_analyzed: bool
    is_verbose: bool

    @staticmethod
    def generate(seed: int, number: int, schema: Schema) -> "Case":
        rng = Random(f"{seed} query {number}")
        query = random_query(rng, schema.tables)
        settings = random_settings(rng, query)
        is_analyzed = rng.random() < ANALYZED_SHARE
        return Case(number, query, settings, is_analyzed, rng.random() < 0.1)


class Verdict(Enum):
    PASSED = "passed"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass
class Outcome:
    verdict: Verdict = Verdict.PASSED
    reason: str = ""
    plan: str = ""
    # The backend is still busy, so the run cannot go on.
    is_hung: bool = False


class Runner:
    def __init__(self, database: str, timeout: float) -> None:
        self.database = database
        self.timeout = timeout
        self.connect()

    def connect(self) -> None:
        self.session = Session(self.database, patience=self.timeout * 3 + 30)
        try:
            reply = self.session.require(
                "LOAD 'hashrel'",
                "SELECT pg_backend_pid(), current_setting('server_version_num')",
            )
        except ServerError:
            self.session.close()
            raise
        self.backend_pid, self.version = map(int, reply.lines[-1].split("|"))

    def reconnect(self) -> None:
        self.session.close()
        deadline = time.monotonic() + RECOVERY_SECONDS
        while True:
            time.sleep(0.5)
            try:
                return self.connect()
            except ConnectionLostError:
                if time.monotonic() > deadline:
                    raise

    def close(self) -> None:
        self.session.close()

    def prepare(self, statement: Statement, settings: Settings) -> Reply:
        timeout = {"statement_timeout": f"{self.timeout * 1000:.0f}"}
        reply = self.session.require(
            "DEALLOCATE ALL", *set_commands(settings | timeout)
        )
        return self.session.run(statement.prepare) if statement.prepare else reply

    def execute(self, statement: Statement, settings: Settings) -> Reply:
        reply = self.prepare(statement, settings)
        return reply if reply.failed else self.session.run(statement.sql)

    def check(self, case: Case) -> Outcome:
        outcome = Outcome()
        try:
            outcome.verdict, outcome.reason = self.compare(case, outcome)
        except ConnectionLostError as error:
            outcome.verdict, outcome.reason = Verdict.FAILED, f"crash\n{error}"
            self.reconnect()
        except NoReplyError as error:
            outcome.verdict, outcome.is_hung = Verdict.FAILED, True
            outcome.reason = f"hang\n{error} from process {self.backend_pid}"
        return outcome

    def compare(self, case: Case, outcome: Outcome) -> tuple[Verdict, str]:
        """Leaves the plan in outcome as soon as it is known, in case of a crash."""
        query, sql = case.query, case.query.tested.sql
        expected = self.execute(query.reference, REFERENCE)
        if expected.failed:
            return Verdict.SKIPPED, f"stock rejects it\n{expected.text}"

        self.prepare(query.tested, case.settings)
        plan = self.session.run(f"EXPLAIN (VERBOSE {case.is_verbose}) {sql}")
        outcome.plan = plan.text
        if loops_above_gather(plan.text) > int(query.is_rescanned):
            # Starting workers again for each row of a table would take minutes.
            case.settings["max_parallel_workers"] = "0"
            self.session.require("SET max_parallel_workers = 0")
        actual = self.session.run(sql)
        if actual.failed or sorted(actual.lines) != sorted(expected.lines):
            return self.judge_difference(case, expected, actual)

        if case.is_analyzed and not plan.failed:
            plan = self.session.run(f"EXPLAIN (ANALYZE, TIMING off) {sql}")
            outcome.plan = outcome.plan if plan.failed else plan.text
        if plan.failed or "WARNING:" in plan.text:
            return Verdict.FAILED, f"EXPLAIN fails\n{plan.text}"
        return Verdict.PASSED, ""

    def judge_difference(
        self, case: Case, expected: Reply, actual: Reply
    ) -> tuple[Verdict, str]:
        """Blame hashrel unless stock does the same under the same settings."""
        query = case.query
        if query.has_null_safe_full_join and FULL_JOIN_ERROR in actual.text:
            # Before 17, no hook sees a join with a condition that names no column.
            if self.version < 170000 and query.may_be_gated:
                return Verdict.SKIPPED, "this server keeps the FULL JOIN from the hook"
            return Verdict.FAILED, f"error\n{actual.text}"

        stock = self.execute(query.tested, case.settings | {"hashrel.enabled": "off"})
        if actual.failed:
            if stock.failed and stock.lines[0] == actual.lines[0]:
                return Verdict.SKIPPED, f"stock fails alike\n{stock.text}"
            return Verdict.FAILED, f"error\n{actual.text}"
        rows = difference(expected.lines, actual.lines)
        is_same_query = query.tested == query.reference
        if is_same_query and sorted(stock.lines) == sorted(actual.lines):
            return Verdict.SKIPPED, f"stock's rows depend on the settings\n{rows}"
        return Verdict.FAILED, f"different rows\n{rows}"


def difference(expected: list[str], actual: list[str]) -> str:
    lines = [f"stock gives {len(expected)} rows, hashrel {len(actual)}"]
    for label, surplus in (
        ("missing", Counter(expected) - Counter(actual)),
        ("extra", Counter(actual) - Counter(expected)),
    ):
        lines += [f"{label} x{n}: {row[:200]}" for row, n in surplus.most_common(5)]
    return "\n".join(lines)
