"""Differential fuzzer: random queries must do the same with and without hashrel.

Connects as a superuser through psql and the PG* variables, and works in a
database of its own.  A query depends only on the seed, its number, and whether
the server has citext and ICU.
"""

import argparse
import os
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from churn import changes_before
from datatypes import OPTIONAL_TYPES, DataType
from kinds import KINDS
from plans import Coverage, shares
from psql import ServerError, run_script
from report import describe, reproduction
from runner import Case, Runner, Verdict
from schema import Schema, random_schema

QUERIES_PER_ROUND = 1500
# The first rounds are short, so that a quick run meets every family of types.
SHORT_ROUNDS = 5
QUERIES_PER_SHORT_ROUND = 100
PROGRESS_INTERVAL = 10_000
# Outside these limits a run proves too little to pass.
MIN_REACHED_SHARE = 0.25
MAX_SKIPPED_SHARE = 0.05
MIN_QUERIES_FOR_SHARES = 50
MIN_CHOSEN_SHARE = 0.5
MIN_QUERIES_FOR_CHOICE = 1000
MIN_RUN_SHARES = {"spilled": 0.15, "parallel": 0.15, "8 workers": 0.001, "cached": 0.05}
MIN_QUERIES_FOR_RUN_SHARES = 20_000


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=1, metavar="N", help="default: 1")
    add("--queries", type=int, default=2000, metavar="N", help="default: 2000")
    add("--first", type=int, default=0, metavar="N", help="start at query N")
    add("--seconds", type=float, metavar="N", help="stop early after this long")
    add("--kind", choices=KINDS, action="append", help="leave out the other kinds")
    add("--replay", type=int, metavar="N", help="run only query N, and show it")
    add("--save", type=Path, metavar="DIR", help="write a .sql for each query shown")
    add(
        "--show-skipped",
        action="store_true",
        help="show skipped and excused queries too",
    )
    add("--max-failures", type=int, default=10, metavar="N", help="default: 10")
    add(
        "--timeout",
        type=float,
        default=10,
        metavar="SECONDS",
        help="statement_timeout (default: 10)",
    )
    options = parser.parse_args()
    if options.replay is not None:
        options.first, options.queries = options.replay, 1
    if options.queries < 1 or options.first < 0 or options.timeout <= 0:
        parser.error("need --queries and --timeout above 0, and no negative query")
    return options


def missing_types(database: str) -> list[DataType]:
    missing = []
    for datatype in OPTIONAL_TYPES:
        try:
            run_script(f"BEGIN; {datatype.setup}; ROLLBACK;", database)
        except ServerError:
            print(f"this server lacks {datatype.declaration}; using text instead")
            missing.append(datatype)
    return missing


def round_of(number: int) -> int:
    in_short_rounds = min(number, SHORT_ROUNDS * QUERIES_PER_SHORT_ROUND)
    later_rounds = (number - in_short_rounds) // QUERIES_PER_ROUND
    return in_short_rounds // QUERIES_PER_SHORT_ROUND + later_rounds


def cases(options: argparse.Namespace, database: str) -> Iterator[tuple[Case, Schema]]:
    """Generate the cases, loading each round's tables as it begins."""
    missing, seed = missing_types(database), options.seed
    numbers = range(options.first, options.first + options.queries)
    for number in numbers:
        if number == numbers.start or round_of(number) != round_of(number - 1):
            schema = random_schema(seed, round_of(number), missing)
            run_script(schema.script, database)
        if not options.kind or Case.kind_of(seed, number) in options.kind:
            yield Case.generate(seed, number, schema), schema


class Run:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.verdicts: Counter[Verdict] = Counter()
        self.skip_reasons: Counter[str] = Counter()
        self.kinds: Counter[str] = Counter()
        self.stock_errors = 0
        self.coverage = Coverage()
        self.start = time.monotonic()

    def check_all(self, runner: Runner) -> None:
        options = self.options
        shown = {Verdict.FAILED}
        if options.show_skipped:
            shown |= {Verdict.SKIPPED, Verdict.EXCUSED}
        for case, schema in cases(options, runner.database):
            for change in changes_before(options.seed, case.number, schema):
                runner.session.require(change)
            outcome = runner.check(case)
            self.verdicts[outcome.verdict] += 1
            self.kinds[case.kind] += 1
            self.stock_errors += outcome.stock_failed
            if outcome.verdict is Verdict.SKIPPED:
                self.skip_reasons[outcome.reason.partition("\n")[0]] += 1
            else:
                self.coverage.add(
                    outcome.plan,
                    outcome.verbose_plan,
                    case.query.traits,
                    is_analyzed=case.is_analyzed,
                    is_forced=case.is_forced,
                )
            if outcome.verdict in shown or options.replay is not None:
                print(describe(options.seed, case, outcome), flush=True)
                self.save(case, schema)
            is_late = (
                options.seconds and time.monotonic() - self.start > options.seconds
            )
            has_failed_enough = self.verdicts[Verdict.FAILED] >= options.max_failures
            if outcome.is_hung or is_late or has_failed_enough:
                print(f"stopping after query {case.number}")
                return
            if self.verdicts.total() % PROGRESS_INTERVAL == 0:
                print(f"{self.verdicts.total()} queries run", flush=True)

    def save(self, case: Case, schema: Schema) -> None:
        seed, folder = self.options.seed, self.options.save
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
            path = folder / f"seed-{seed}-query-{case.number}.sql"
            path.write_text(reproduction(seed, case, schema), encoding="utf-8")
            print(f"wrote {path}")

    def shortfalls(self, total: int) -> Iterator[str]:
        coverage = self.coverage
        if total >= MIN_QUERIES_FOR_SHARES:
            if coverage.reached < total * MIN_REACHED_SHARE:
                yield "too few queries reached a node of hashrel's"
            if self.verdicts[Verdict.SKIPPED] > total * MAX_SKIPPED_SHARE:
                yield "too many queries were skipped"
        if total >= MIN_QUERIES_FOR_CHOICE:
            if coverage.chosen < coverage.queries * MIN_CHOSEN_SHARE:
                yield "too few queries were left to the planner's choice"
            if coverage.reached_by_choice < coverage.chosen * MIN_REACHED_SHARE:
                yield "the planner chose too few nodes of hashrel's"
            if not coverage.planned_by_choice["loop replaced"]:
                yield "the planner never chose to replace a loop"
        if total >= MIN_QUERIES_FOR_RUN_SHARES:
            for feature, share in MIN_RUN_SHARES.items():
                if coverage.executed[feature] < coverage.analyzed * share:
                    yield f"too few runs: {feature}"

    def summarize(self, problems: list[str]) -> bool:
        """Each problem with the run as a whole counts as one more failure."""
        total = self.verdicts.total()
        print(f"{total} queries in {time.monotonic() - self.start:.0f} seconds")
        print(shares("kinds", self.kinds, [*KINDS], total))
        print(self.coverage.report())
        print(f"{self.stock_errors} fail on stock by design")
        print(f"{self.verdicts[Verdict.EXCUSED]} excused by the shape of their plan")
        for reason, count in self.skip_reasons.most_common():
            print(f"{count} skipped: {reason}")
        if not self.options.kind:
            problems += self.shortfalls(total)
        for problem in problems:
            print(f"run failed: {problem}")
        failed = self.verdicts[Verdict.FAILED] + len(problems)
        print(f"{self.verdicts[Verdict.PASSED]} passed, {failed} failed")
        return failed == 0


def main() -> int:
    run = Run(parse_arguments())
    database = f"hashrel_fuzz_{os.getpid()}"
    problems = []
    try:
        # The C locale makes text sort here as it does in Python.
        run_script(
            f"CREATE DATABASE {database} TEMPLATE template0 ENCODING 'UTF8' "
            "LOCALE 'C' LOCALE_PROVIDER libc;"
        )
        try:
            with closing(Runner(database, run.options.timeout)) as runner:
                run.check_all(runner)
        finally:
            run_script(f"DROP DATABASE {database} WITH (FORCE);")
    except (ServerError, OSError) as error:
        problems.append(str(error))
    return 0 if run.summarize(problems) else 1


if __name__ == "__main__":
    sys.exit(main())
