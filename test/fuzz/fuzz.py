"""Differential fuzzer: random joins must give the same rows with and without hashrel.

Connects as a superuser through psql and the PG* variables, and works in a
database of its own.  A query depends only on the seed, its number, and whether
the server has citext and ICU.
"""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from datatypes import OPTIONAL_TYPES, DataType
from plans import Coverage
from psql import ServerError, run_script
from report import describe, reproduction
from runner import Case, Runner, Verdict
from schema import Schema, random_schema

QUERIES_PER_ROUND = 500
# The first rounds are short, so that a quick run meets every family of types.
SHORT_ROUNDS = 5
QUERIES_PER_SHORT_ROUND = 60
PROGRESS_INTERVAL = 10_000
# Outside these limits a run proves too little to pass.
MIN_REACHED_SHARE = 0.25
MAX_SKIPPED_SHARE = 0.05
MIN_QUERIES_FOR_SHARES = 50


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=1, metavar="N", help="default: 1")
    add("--queries", type=int, default=2000, metavar="N", help="default: 2000")
    add("--first", type=int, default=0, metavar="N", help="start at query N")
    add("--replay", type=int, metavar="N", help="run only query N, and show it")
    add("--save", type=Path, metavar="DIR", help="write a .sql for each query shown")
    add("--show-skipped", action="store_true", help="show skipped queries too")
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


def cases(seed: int, numbers: range, database: str) -> Iterator[tuple[Case, Schema]]:
    """Generate the cases, loading each round's tables as it begins."""
    missing = missing_types(database)
    for number in numbers:
        if number == numbers.start or round_of(number) != round_of(number - 1):
            schema = random_schema(seed, round_of(number), missing)
            run_script(schema.script, database)
        yield Case.generate(seed, number, schema), schema


class Run:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.verdicts: Counter[Verdict] = Counter()
        self.skip_reasons: Counter[str] = Counter()
        self.coverage = Coverage()

    def check_all(self, runner: Runner) -> None:
        options = self.options
        numbers = range(options.first, options.first + options.queries)
        shown = {Verdict.FAILED, Verdict.SKIPPED if options.show_skipped else None}
        for case, schema in cases(options.seed, numbers, runner.database):
            outcome = runner.check(case)
            self.verdicts[outcome.verdict] += 1
            if outcome.verdict is Verdict.SKIPPED:
                self.skip_reasons[outcome.reason.partition("\n")[0]] += 1
            else:
                self.coverage.add(outcome.plan, case.is_analyzed)
            if outcome.verdict in shown or options.replay is not None:
                print(describe(options.seed, case, outcome), flush=True)
                self.save(case, schema)
            if outcome.is_hung or self.verdicts[Verdict.FAILED] >= options.max_failures:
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

    def summarize(self, problems: list[str]) -> bool:
        """Each problem with the run as a whole counts as one more failure."""
        total = self.verdicts.total()
        print(self.coverage.report(total))
        for reason, count in self.skip_reasons.most_common():
            print(f"{count} skipped: {reason}")
        if total >= MIN_QUERIES_FOR_SHARES:
            if self.coverage.reached < total * MIN_REACHED_SHARE:
                problems.append("too few queries reached the node")
            if self.verdicts[Verdict.SKIPPED] > total * MAX_SKIPPED_SHARE:
                problems.append("too many queries were skipped")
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
