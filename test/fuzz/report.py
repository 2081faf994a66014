"""Descriptions of one case: for the reader, and as a script for psql."""

import sys
from textwrap import indent

from queries import Statement
from runner import Case, Outcome
from schema import Schema
from settings import REFERENCE, Settings, set_commands


def commands(statement: Statement, settings: Settings) -> str:
    steps = set_commands(settings)
    if statement.prepare:
        steps += ["DEALLOCATE ALL", statement.prepare]
    return "".join(f"{step};\n" for step in (*steps, statement.sql))


def replay_command(seed: int, case: Case) -> str:
    return f"python3 {sys.argv[0]} --seed {seed} --replay {case.number}"


def describe(seed: int, case: Case, outcome: Outcome) -> str:
    query = case.query
    headline, _, detail = outcome.reason.partition("\n")
    reference = query.reference.prepare or query.reference.sql
    sections = {
        "detail": detail,
        "replay": replay_command(seed, case),
        "settings and query": commands(query.tested, case.settings),
        "query given to stock": reference if query.reference != query.tested else "",
        "plan": outcome.plan,
    }
    lines = [f"query {case.number} {outcome.verdict.value}: {headline}".rstrip(": ")]
    for title, text in sections.items():
        if text:
            lines += [f"  {title}:", indent(text.rstrip(), "    ")]
    return "\n".join(lines) + "\n"


def reproduction(seed: int, case: Case, schema: Schema) -> str:
    """A psql script that needs nothing but an empty UTF-8 database."""
    return (
        f"-- {replay_command(seed, case)}\n"
        f"\\encoding UTF8\n{schema.script}\nLOAD 'hashrel';\n\n"
        f"\\echo stock\n{commands(case.query.reference, REFERENCE)}\n"
        f"\\echo hashrel\n{commands(case.query.tested, case.settings)}"
    )
