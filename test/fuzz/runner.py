"""Runs one query with and without hashrel, and judges the outcome."""

import json
import re
import time
from collections import Counter
from dataclasses import dataclass
from enum import Enum
from random import Random

from hazards import CALLS_LABEL, SHOW_CALLS
from kinds import random_kind, random_query
from plans import OUR_NODE, counters, loops_above_gather
from psql import ConnectionLostError, NoReplyError, Reply, ServerError, Session
from schema import OTHER_SECRETS, Schema
from settings import (
    COMMON,
    HASH_JOINS,
    OFF,
    REFERENCE,
    random_settings,
    set_commands,
    transaction,
)
from shapes import Node, has_defined_counts, have_same_shape
from statements import Errors, Query, Settings, Statement

# The other runs test the code that is not instrumented.
ANALYZED_SHARE = 0.6
RECOVERY_SECONDS = 120
VERBOSE = "VERBOSE, COSTS off"
FULL_JOIN_ERROR = "FULL JOIN is only supported with"
UNREAD_SECRET = re.compile(r"Scan on (by_|behind_)\w+ .*never executed")
# Bad data, a second row, a missing privilege, and what a cursor cannot do.
INTENDED_ERRORS = ("22", "21000", "42501", "24000", "55000")


@dataclass(frozen=True)
class Case:
    number: int
    kind: str
    query: Query
    settings: Settings
    is_analyzed: bool
    is_verbose: bool

    @staticmethod
    def kind_of(seed: int, number: int) -> str:
        return random_kind(Random(f"{seed} kind {number}"))

    @staticmethod
    def generate(seed: int, number: int, schema: Schema) -> "Case":
        rng, kind = Random(f"{seed} query {number}"), Case.kind_of(seed, number)
        query = random_query(rng, kind, schema)
        settings = random_settings(rng, query)
        is_analyzed = query.hides_rows or rng.random() < ANALYZED_SHARE
        return Case(number, kind, query, settings, is_analyzed, rng.random() < 0.1)

    @property
    def is_forced(self) -> bool:
        return self.settings["hashrel.force"] == "on"

    @property
    def reference_settings(self) -> Settings:
        return REFERENCE | self.query.settings | self.query.reference_settings

    @property
    def explain_settings(self) -> Settings:
        """The plan arrives as a notice, from the run whose rows are compared."""
        return {
            "auto_explain.log_min_duration": "0",
            "auto_explain.log_analyze": str(self.is_analyzed),
            "auto_explain.log_verbose": str(self.is_verbose),
        }


class Verdict(Enum):
    PASSED = "passed"
    # A difference that another shape of plan accounts for.
    EXCUSED = "excused"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass
class Outcome:
    verdict: Verdict = Verdict.PASSED
    reason: str = ""
    plan: str = ""
    # Only this shows which joins stand in for a loop.
    verbose_plan: str = ""
    stock_failed: bool = False
    # The backend is still busy, so the run cannot go on.
    is_hung: bool = False


class Runner:
    def __init__(self, database: str, timeout: float) -> None:
        self.database = database
        self.timeout = timeout
        self.connect()

    def connect(self) -> None:
        self.session = Session(self.database, patience=self.timeout * 3 + 30)
        settings = COMMON | {
            "statement_timeout": f"{self.timeout * 1000:.0f}",
            "auto_explain.log_level": "notice",
            "auto_explain.log_timing": "off",
        }
        try:
            reply = self.session.require(
                "LOAD 'hashrel'",
                "LOAD 'auto_explain'",
                *set_commands(settings),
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

    def execute(self, statement: Statement, settings: Settings) -> Reply:
        reply = self.session.run(*transaction(statement, settings))
        if reply.failed:
            self.session.require("ROLLBACK", "CLOSE ALL")
        return reply

    def explain(self, statement: Statement, settings: Settings, options: str) -> Reply:
        sql = f"EXPLAIN ({options}) {statement.sql}"
        return self.execute(Statement(sql, statement.before), settings)

    def plan_tree(self, case: Case, settings: Settings) -> Node | None:
        reply = self.explain(case.query.tested, settings, "FORMAT JSON")
        return None if reply.failed else dict(json.loads(reply.text)[0]["Plan"])

    def check(self, case: Case) -> Outcome:
        outcome = Outcome()
        try:
            outcome.verdict, outcome.reason = self.compare(case, outcome)
            if outcome.verdict is not Verdict.PASSED:
                outcome.plan = outcome.plan or outcome.verbose_plan
            for table in case.query.written:
                self.session.require(f"VACUUM {table}")
        except ConnectionLostError as error:
            outcome.verdict, outcome.reason = Verdict.FAILED, f"crash\n{error}"
            self.reconnect()
        except NoReplyError as error:
            outcome.verdict, outcome.is_hung = Verdict.FAILED, True
            outcome.reason = f"hang\n{error} from process {self.backend_pid}"
        return outcome

    def compare(self, case: Case, outcome: Outcome) -> tuple[Verdict, str]:
        query = case.query
        expected = self.execute(query.reference, case.reference_settings)
        if expected.failed and not is_intended(expected, query):
            return Verdict.SKIPPED, f"stock rejects it\n{expected.error}"
        outcome.stock_failed = expected.failed

        plan = self.explain(query.tested, case.settings, VERBOSE)
        outcome.verbose_plan = plan.text
        if plan.warnings or (plan.failed and self.is_to_blame(case, plan)):
            return Verdict.FAILED, f"EXPLAIN fails\n{plan.error or plan.warnings}"
        if "Gather" in plan.text and not deserves_workers(plan.text, case):
            case.settings["max_parallel_workers"] = "0"
        actual = self.execute(query.tested, case.settings | case.explain_settings)
        outcome.plan = actual.plans
        if actual.warnings:
            return Verdict.FAILED, f"warning\n{actual.warnings}"
        if not agree(expected, actual, query):
            return self.judge_difference(case, expected, actual)
        if query.hides_rows:
            return self.judge_secrecy(case)
        return Verdict.PASSED, ""

    def is_to_blame(self, case: Case, plan: Reply) -> bool:
        """Stock's EXPLAIN fails too on a bad constant or a missing privilege."""
        if case.query.has_null_safe_full_join and FULL_JOIN_ERROR in plan.error:
            return False  # the run fails alike, and is judged
        stock = self.explain(case.query.reference, case.settings | OFF, VERBOSE)
        return stock.error != plan.error

    def settings_for_same_shape(self, case: Case) -> Settings | None:
        """Settings under which hashrel's plan and stock's have the same shape."""
        counts_calls = SHOW_CALLS in case.query.tested.after
        for settings in (case.settings, case.settings | HASH_JOINS):
            ours = self.plan_tree(case, settings)
            stock = self.plan_tree(case, settings | OFF)
            if stock and ours and have_same_shape(stock, ours):
                is_defined = has_defined_counts(stock) or not counts_calls
                return settings if is_defined else None
        return None

    def judge_difference(
        self, case: Case, expected: Reply, actual: Reply
    ) -> tuple[Verdict, str]:
        """Blame hashrel unless stock does the same, or may with such a plan."""
        query = case.query
        if query.has_null_safe_full_join and FULL_JOIN_ERROR in actual.error:
            # Before 17, no hook sees a join with a condition that names no column.
            if self.version < 170000 and query.may_be_gated:
                return Verdict.SKIPPED, "this server keeps the FULL JOIN from the hook"
            return Verdict.FAILED, difference(expected, actual)

        if query.errors is Errors.BY_PLAN and differ_in_effects(
            expected, actual, query
        ):
            settings = self.settings_for_same_shape(case)
            if settings is None:
                return Verdict.EXCUSED, "stock has no plan of this shape"
            stock = self.execute(query.tested, settings | OFF)
            if settings != case.settings:
                case.settings.update(settings)
                actual = self.execute(query.tested, settings)
            if agree(stock, actual, query):
                return Verdict.PASSED, ""
            return Verdict.FAILED, difference(stock, actual)

        stock = self.execute(query.tested, case.settings | OFF)
        report = difference(expected, actual)
        if actual.failed and stock.error == actual.error:
            return Verdict.SKIPPED, f"stock fails alike\n{stock.error}"
        if query.tested == query.reference and agree(stock, actual, query):
            return Verdict.SKIPPED, f"stock's answer depends on the settings\n{report}"
        return Verdict.FAILED, report

    def judge_secrecy(self, case: Case) -> tuple[Verdict, str]:
        """Other hidden rows must not change EXPLAIN ANALYZE, unless they do stock's."""

        def shows_hidden_rows(settings: Settings) -> bool:
            plans = (
                self.execute(case.query.tested, variant | case.explain_settings).plans
                for variant in (settings, settings | OTHER_SECRETS)
            )
            return counters(next(plans)) != counters(next(plans))

        if not shows_hidden_rows(case.settings):
            return Verdict.PASSED, ""
        same = self.settings_for_same_shape(case)
        if not same or shows_hidden_rows(same | OFF) or not shows_hidden_rows(same):
            return Verdict.EXCUSED, "stock may count hidden rows too"
        stock = self.execute(case.query.tested, same | OFF | case.explain_settings)
        if UNREAD_SECRET.search(stock.plans):
            return Verdict.EXCUSED, "stock does not get as far as the hidden rows"
        return Verdict.FAILED, f"hidden rows show\ncompare with {OTHER_SECRETS}"


def deserves_workers(plan: str, case: Case) -> bool:
    """Starting a worker takes longer than most queries do."""
    if loops_above_gather(plan) > int(case.query.is_rescanned):
        return False
    return bool(OUR_NODE.search(plan.partition("Gather")[2])) or case.number % 8 == 0


def is_intended(failure: Reply, query: Query) -> bool:
    # NaN as an integer is not bad data but an unsupported feature.
    is_bad_cast = "cannot convert" in failure.error
    is_known = is_bad_cast or failure.state.startswith(INTENDED_ERRORS)
    return is_known and query.errors is not Errors.NONE


def agree(expected: Reply, actual: Reply, query: Query) -> bool:
    if actual.failed:
        return expected.failed and is_intended(actual, query)
    if expected.failed:
        # A plan may spare itself work, and so an error.
        return query.errors is Errors.BY_PLAN
    return sorted(expected.lines) == sorted(actual.lines)


def differ_in_effects(expected: Reply, actual: Reply, query: Query) -> bool:
    """Is the difference an intended error, or only in the count of volatile calls?"""
    if actual.failed:
        return is_intended(actual, query)
    rows = [
        sorted(line for line in reply.lines if not line.startswith(CALLS_LABEL))
        for reply in (expected, actual)
    ]
    return rows[0] == rows[1]


def difference(expected: Reply, actual: Reply) -> str:
    if actual.failed:
        return f"error\n{actual.error}"
    if expected.failed:
        return f"missing error\n{expected.error}"
    stock, ours = Counter(expected.lines), Counter(actual.lines)
    lines = ["different rows", f"stock gives {stock.total()}, hashrel {ours.total()}"]
    for label, surplus in (("missing", stock - ours), ("extra", ours - stock)):
        lines += [f"{label} x{n}: {row[:200]}" for row, n in surplus.most_common(5)]
    return "\n".join(lines)
