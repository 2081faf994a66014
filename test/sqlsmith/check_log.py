"""Find hashrel's errors in a verbose server log that has no line prefix."""

import re
import subprocess
import sys
from pathlib import Path

ERROR = re.compile(
    r"^(?:ERROR|FATAL):  (?P<state>\w{5}): (?P<message>.*)\n"
    r"(?:(?!LOCATION:).*\n)*"
    r"LOCATION:  (?P<function>\w+), (?P<file>[^:]+):\d+\n"
    r"(?:STATEMENT:  (?P<statement>.*\n(?:\t.*\n)*))?",
    re.MULTILINE,
)
PLAN = re.compile(r"^\tQuery Text: .*\n(?:\t.*\n)*", re.MULTILINE)
SAMPLED_ATTEMPTS = 200


def functions_defined(source: Path) -> set[tuple[str, str]]:
    """Return (file, function) pairs: core has files with the same names as ours."""
    return {
        (path.name, function)
        for path in source.rglob("*.[ch]")
        for function in re.findall(r"^(\w+)\(", path.read_text(), re.MULTILINE)
    }


def stock_raises_internal_error(statement: str) -> bool:
    # A sample is drawn anew each time, and is often empty.
    attempts = SAMPLED_ATTEMPTS if " tablesample " in statement else 1
    return any(replay_raises_internal_error(statement) for _ in range(attempts))


def replay_raises_internal_error(statement: str) -> bool:
    replay = subprocess.run(
        ["psql", "-X", "-q", "-v", "VERBOSITY=sqlstate"],
        input="SET hashrel.enabled = off; SET statement_timeout = '10s';"
        f"BEGIN; {statement}; ROLLBACK;",
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    return "XX000" in replay.stderr


def main(log_file: Path, source: Path) -> int:
    log = log_file.read_text(errors="replace")
    our_functions = functions_defined(source)
    errors = ours = 0
    for error in ERROR.finditer(log):
        errors += 1
        statement = error["statement"] or ""
        if (error["file"], error["function"]) in our_functions or (
            error["state"] == "XX000" and not stock_raises_internal_error(statement)
        ):
            ours += 1
            print(error[0])

    # sqlsmith's own catalog queries do not count.
    plans = [plan for plan in PLAN.findall(log) if " public." in plan]
    nodes = sum(plan.count("Custom Scan (BroadcastHashJoin)") for plan in plans)
    print(f"{len(plans)} plans sampled, with {nodes} BroadcastHashJoin nodes")
    print(f"{errors} errors, {ours} of them hashrel's")
    return 1 if ours or not nodes else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
