"""Descriptions of one case: for the reader, and as a script for psql."""

from textwrap import indent

from runner import Case, Outcome
from schema import Schema
from settings import COMMON, set_commands, transaction


def script(commands: list[str]) -> str:
    return "".join(f"{command};\n" for command in commands)


def replay_command(seed: int, case: Case) -> str:
    return f"test/fuzz/run --seed {seed} --replay {case.number}"


def describe(seed: int, case: Case, outcome: Outcome) -> str:
    query = case.query
    headline, _, detail = outcome.reason.partition("\n")
    reference = script([*query.reference.before, query.reference.sql])
    sections = {
        "detail": detail,
        "replay": replay_command(seed, case),
        "settings and query": script(transaction(query.tested, case.settings)),
        "query given to stock": reference if query.reference != query.tested else "",
        "plan": outcome.plan,
    }
    lines = [
        f"{case.kind} query {case.number} {outcome.verdict.value}: {headline}".rstrip(
            ": "
        )
    ]
    for title, text in sections.items():
        if text:
            lines += [f"  {title}:", indent(text.rstrip(), "    ")]
    return "\n".join(lines) + "\n"


def reproduction(seed: int, case: Case, schema: Schema) -> str:
    """A psql script that needs nothing but an empty UTF-8 database."""
    stock = transaction(case.query.reference, case.reference_settings)
    ours = transaction(case.query.tested, case.settings)
    return (
        f"-- {replay_command(seed, case)}\n"
        f"\\encoding UTF8\n{schema.script}\nLOAD 'hashrel';\n"
        f"{script(set_commands(COMMON))}\n"
        f"\\echo stock\n{script(stock)}\n\\echo hashrel\n{script(ours)}"
    )
